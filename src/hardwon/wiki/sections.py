"""The sections of the wiki: one for each type of entry, and one for the bugs that have been fixed."""

from dataclasses import dataclass

from hardwon.model import ENTRY_TYPES, Entry, EntryType


@dataclass(frozen=True)
class Section:
    """A heading of the context document, with the page that holds all its claims."""

    heading: str
    page: str
    entry_type: EntryType


BY_TYPE = {entry_type: Section(traits.heading, traits.page, entry_type) for entry_type, traits in ENTRY_TYPES.items()}
FIXED = Section("Fixed Bugs & Their Causes", "fixed-bugs", "bug")
SECTIONS = (*BY_TYPE.values(), FIXED)


def section_of(claim: Entry) -> Section:
    return FIXED if claim.fixed else BY_TYPE[claim.entry_type]
