"""Queries on transcripts, and on what was injected into sessions."""
