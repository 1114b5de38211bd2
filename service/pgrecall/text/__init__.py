"""Pure functions that turn text into passages and dates."""
