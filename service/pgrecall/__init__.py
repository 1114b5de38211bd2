"""Long-term memory that a team's AI agents share, living in Postgres."""

from pgrecall import released_names

__version__ = "0.2.0"

released_names.install()
