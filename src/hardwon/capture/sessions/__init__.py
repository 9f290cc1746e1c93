"""Reading transcripts, and storing what was said as excerpts."""
