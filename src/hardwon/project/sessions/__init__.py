"""The commands and hooks that read sessions and answer them."""
