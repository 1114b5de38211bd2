"""What a client of `pgrecall mcp` talks to. Some give a server one second to start, so this imports no large library.

It answers the handshake and the first tool list itself, and passes all else to a backend: the SDK's server in this
process, or a service's `/mcp`.
"""
