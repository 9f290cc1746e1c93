"""Queries on compiled claims, compilations and pages."""
