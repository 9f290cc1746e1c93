"""The curator: a model decides which candidates become nodes."""
