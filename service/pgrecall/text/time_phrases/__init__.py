"""Finds English time phrases and resolves them to calendar days."""

from pgrecall.text.time_phrases.finder import TimePhrase, query_periods, resolve_phrases

__all__ = ["TimePhrase", "query_periods", "resolve_phrases"]
