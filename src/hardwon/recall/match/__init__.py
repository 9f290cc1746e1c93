"""Deciding what a prompt is about, and which items match it."""
