"""Keeps the vector index in step with what is stored."""
