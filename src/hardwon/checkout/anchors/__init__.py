"""The files and symbols that an entry is tied to."""
