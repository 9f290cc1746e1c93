"""Word lists and cues that hold for English only."""
