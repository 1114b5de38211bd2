"""Long-term memory that a team's AI agents share, living in Postgres."""
