"""Connects coding agents, and answers their hooks. A hook runs at every prompt, so it imports little."""
