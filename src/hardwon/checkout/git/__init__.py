"""Asking git about a repository."""
