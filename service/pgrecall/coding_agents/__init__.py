"""Answers coding agents' hooks. A hook runs at every prompt, so it imports little."""
