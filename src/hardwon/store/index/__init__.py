"""The search index, kept in step with entries and excerpts inside their own transaction."""

from hardwon.store.index.filters import Filter, Hit, latest
from hardwon.store.index.keywords import frequencies, matching, size, terms_of_items, which_terms
from hardwon.store.index.upkeep import FORMAT, damage, drop, is_outdated, put, reset, scrub, start_afresh, text_of

__all__ = [
    "FORMAT",
    "Filter",
    "Hit",
    "damage",
    "drop",
    "frequencies",
    "is_outdated",
    "latest",
    "matching",
    "put",
    "reset",
    "scrub",
    "size",
    "start_afresh",
    "terms_of_items",
    "text_of",
    "which_terms",
]
