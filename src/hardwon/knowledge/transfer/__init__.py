"""The export format, and importing it."""
