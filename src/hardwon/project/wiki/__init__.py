"""The commands that compile, read and edit the wiki."""
