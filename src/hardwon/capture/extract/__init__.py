"""Making entries from sessions, commits and memory notes, with no language model."""
