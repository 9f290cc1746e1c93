"""What a host puts round a prompt. A host is a program that runs an agent for a person, such as an IDE."""

import re

from hardwon.text import fences

# A tag such as <system_instruction> or <workspace-context> that opens a line. People name tags in mid-sentence.
_OPENING = re.compile(
    r"^[ \t]*<(system[_-][a-z_-]{1,30}|[a-z_-]{1,30}[_-](?:instructions?|context|reminder))(?: [^<>\n]{0,200})?>",
    re.IGNORECASE | re.MULTILINE,
)


def without_wrappers(prompt: str) -> str:
    """The person's own words. A block that is never closed, or that stands in a code fence, is theirs."""
    if "</" not in prompt:
        return prompt
    kept = []
    done = 0
    unclosed = set()
    fences_before, counted_to = 0, 0
    for tag in _OPENING.finditer(prompt):
        if tag.start() < done or tag[1] in unclosed:
            continue
        fences_before += fences.count(prompt[counted_to : tag.start()])
        counted_to = tag.start()
        if fences_before % 2:
            continue
        closing = f"</{tag[1]}>"
        end = prompt.find(closing, tag.end())
        if end < 0:
            unclosed.add(tag[1])
            continue
        kept.append(prompt[done : tag.start()])
        done = counted_to = end + len(closing)
    if not kept:
        return prompt
    return "".join([*kept, prompt[done:]]).strip()


def is_scheduled(prompt: str) -> bool:
    """Whether a scheduler has wrapped the whole prompt as its own."""
    return prompt.lstrip().startswith("<scheduled-task")
