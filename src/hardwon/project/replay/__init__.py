"""Replaying past sessions, to see what would have been injected."""
