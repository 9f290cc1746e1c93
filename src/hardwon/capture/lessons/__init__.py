"""Finding what is worth keeping in stored excerpts: the digest, whole lessons, and the moments for a reminder."""
