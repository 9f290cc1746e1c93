"""Queries on model calls, and on what models proposed."""
