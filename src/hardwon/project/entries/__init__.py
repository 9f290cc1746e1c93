"""The commands that add, change, show and forget entries."""
