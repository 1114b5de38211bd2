"""Moves memory between files and the database."""
