"""`pgrecall mcp`: passes a client's messages from standard input to a service's `/mcp`.

Some clients give a server one second to start, and each session has a proxy of its own, so it imports no large library.
"""
