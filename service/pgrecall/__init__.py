"""Long-term memory that a team's AI agents share, living in Postgres."""

__version__ = "0.3.0"
