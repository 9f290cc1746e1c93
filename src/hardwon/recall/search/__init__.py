"""Explicit search."""
