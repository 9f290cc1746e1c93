"""Queries on accounts, and on what was agreed with a team server."""
