"""Rules that a person lays down for all of their projects, such as "In every project, I want short commit subjects"."""

import re

from hardwon.capture.extract.rules import Statement, from_person, plain_quotes
from hardwon.text.english.cues import BEYOND_THIS_PROJECT, PERSONAL_CUES

# What stands in the project's record of the conversation where such a rule was said.
LEFT_OUT = "(A personal rule.)"
_BEYOND_THIS_PROJECT = re.compile(BEYOND_THIS_PROJECT, re.IGNORECASE)


def split_off(message: str) -> tuple[str, list[Statement]]:
    """The message without its personal rules, and those rules.

    They are taken out so that nothing made from the project's sessions, by a rule or by a model, can publish them.
    """
    if not _BEYOND_THIS_PROJECT.search(message.replace("**", "")):
        return message, []
    found = list(from_person(message, PERSONAL_CUES))
    for rule in found:
        # A statement has lost its bold marks and line breaks.
        as_typed = r"[\s*]*".join(re.escape(part) for part in re.findall(r"\w+|[^\w\s*]", rule.text))
        place = re.search(as_typed, plain_quotes(message), re.IGNORECASE)
        if place:
            message = message[: place.start()] + LEFT_OUT + message[place.end() :]
    return message, found
