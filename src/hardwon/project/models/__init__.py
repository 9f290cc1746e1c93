"""The commands that need a language model."""
