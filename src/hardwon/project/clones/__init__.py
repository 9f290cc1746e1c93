"""Splitting and joining projects."""
