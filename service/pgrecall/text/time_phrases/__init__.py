"""Finds English time phrases and resolves them to calendar days."""

from pgrecall.text.time_phrases.finder import TimePhrase, iso_days, query_periods, resolve_phrases

__all__ = ["TimePhrase", "iso_days", "query_periods", "resolve_phrases"]
