"""The commands that share a project through a team server."""
