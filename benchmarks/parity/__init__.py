"""Checks local models against sentence-transformers, and measures what each costs."""
