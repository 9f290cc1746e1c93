"""Node files: compiled claims as Markdown in the repository."""
