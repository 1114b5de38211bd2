"""Who may do what: agents, their keys, scopes' names, and the log of who read what."""
