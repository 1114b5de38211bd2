"""The operations: each declared once, and served over REST and the command line."""
