"""Keeps what is derived in step with what is stored: passages, vectors and similar pairs."""
