"""Calls a running service over HTTP, at a URL or on the local socket."""
