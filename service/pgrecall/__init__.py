"""Long-term memory that a team's AI agents share, living in Postgres."""

from pgrecall import released_names

released_names.install()
