"""The web console: a module for each page, which calls operations as the signed-in key."""
