"""One claim in words: as a line of the context, and in full on a page."""

import re
from collections.abc import Iterator, Sequence
from itertools import dropwhile, groupby, takewhile

from hardwon.model import Entry, Fact
from hardwon.text import fences
from hardwon.text.english.sentence_kinds import DENIES
from hardwon.text.tokens import terms
from hardwon.wiki.caveats import NO_CAVEAT, Caveat

LINE_WORDS = 60
_OPENING_WORDS = 45
_LINE_CHARACTERS = 600
_RESTATED = 0.75
_CODE_OR_STARS = re.compile(r"(`[^`]*`)|\*\*|(\*)")
_CJK = re.compile(r"[\u3040-\u30ff\u3400-\u9fff\uf900-\ufaff]")
_HEADING = re.compile(r"^ {0,3}#{1,6}[ \t]+(.*)$", re.MULTILINE)
_BULLET = re.compile(r"^[ \t]*(?:[-*+>]|\d{1,3}[.)])[ \t]+", re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<!e\.g)(?<!i\.e)(?<!\bvs)[.!?](?= )|[。！？]")
_NOT_WORDS = re.compile(r"[\W_]+")


def word_count(text: str) -> int:
    """The number of words. In scripts that put no spaces between words, two characters count as one."""
    return len(text.split()) + (0 if text.isascii() else len(_CJK.findall(text)) // 2)


def one_line(text: str) -> str:
    # An HTML comment left open would hide the rest of the document, and a whole one could pose as our marker.
    return " ".join(text.split()).replace("<!--", "<!\u200b--")


def shortened(text: str, words: int, characters: int = _LINE_CHARACTERS) -> str:
    """At most so much of a line, ending with a sentence if one ends late enough."""
    head = " ".join(text[: characters + 1].split(" ")[:words])
    if head == text:
        return text
    ends = [found.end() for found in _SENTENCE_END.finditer(head + " ") if head.count("`", 0, found.end()) % 2 == 0]
    if ends and ends[-1] > len(head) // 4:
        return head[: ends[-1]]
    if len(head) > characters:
        head = head.rsplit(" ", 1)[0][:characters]
    return head.rstrip(",;: ") + ("…`" if head.count("`") % 2 else "…")


def _plain(text: str) -> str:
    return _NOT_WORDS.sub(" ", text).strip().casefold()


def _opens_with_title(text: str, title: str) -> bool:
    return _plain(text[: 2 * len(title) + 40]).startswith(_plain(title))


def _restates(text: str, title: str) -> bool:
    """Whether the first sentence says what the title does, in much the same words."""
    if DENIES.search(title) and not DENIES.search(text):
        return False
    end = _SENTENCE_END.search(text)
    own = set(terms(title))
    return len(own) >= 3 and len(own.intersection(terms(text[: end.end() if end else None]))) >= _RESTATED * len(own)


def body(claim: Entry) -> str:
    """The content, less a first heading or line that only repeats the title."""
    content = claim.content.strip()
    first, _, rest = content.partition("\n")
    if rest.strip() and (first.startswith("# ") or (first.startswith("#") and _plain(first) == _plain(claim.title))):
        return rest.strip()
    return content


def _run_together(paragraph: str) -> str:
    """A paragraph or a list as one line, with semicolons between the items."""
    line = ""
    for item in filter(str.strip, _BULLET.split(paragraph)):
        if line and line[-1] not in ".!?:;,。":
            line += ";"
        line = f"{line} {one_line(item)}".lstrip()
    return line


def _ended(text: str) -> str:
    return text if text.endswith((".", "!", "?", "。")) else f"{text}."


def _by_lead(facts: Sequence[Fact]) -> Iterator[tuple[str, list[tuple[int, str]]]]:
    """Runs of facts that begin with the same heading: the heading once, and each fact's number and remaining text."""
    for _, run in groupby(facts, lambda fact: fact.text.partition(": ")[0]):
        texts = [(fact.number, one_line(fact.text)) for fact in run]
        parts = zip(*(text.split(": ")[:-1] for _, text in texts), strict=False) if len(texts) > 1 else ()
        lead = "".join(f"{same[0]}: " for same in takewhile(lambda column: len(set(column)) == 1, parts))
        if lead.count("`") % 2:
            lead = ""
        yield lead, [(number, text.removeprefix(lead)) for number, text in texts]


def _opening(claim: Entry) -> str:
    """The first of the prose, up to any code or table. Words that only introduce one are left off."""
    if claim.facts:
        told = (f"{lead}{' '.join(_ended(text) for _, text in facts)}" for lead, facts in _by_lead(claim.facts[:8]))
        return " ".join(told)
    text = body(claim)[:4000]
    if "\n" not in text:
        return one_line(text)
    parts = [part.strip() for part in re.split(r"\n\s*\n", _HEADING.sub("", fences.BLOCK.sub("\n\n|\n\n", text)))]
    prose = dropwhile(lambda part: part.startswith("|"), filter(None, parts))
    opening = ""
    for paragraph in takewhile(lambda part: not part.startswith("|"), prose):
        if len(text) > _LINE_CHARACTERS and len(opening) > 80 and not opening.endswith(":"):
            break
        opening = f"{opening} {_run_together(paragraph)}".lstrip()
    if opening.endswith(":"):
        ends = [found.end() for found in _SENTENCE_END.finditer(opening)]
        command = fences.BLOCK.search(text)
        rows = command[0].splitlines()[1:-1] if command else []
        if len(rows) == 1 and len(rows[0]) < 100 and "`" not in rows[0]:
            return f"{opening} `{one_line(rows[0])}`"
        return opening[: ends[-1]] if ends else f"{opening[:-1]}…"
    return opening


def _bold(text: str) -> str:
    """In bold as a whole. Outside code, its own bold marks go and a single star is escaped."""

    def without_markup(found: re.Match[str]) -> str:
        code, star = found.groups("")
        return "\\*" if star else code

    return f"**{_CODE_OR_STARS.sub(without_markup, text)}**"


def gist(claim: Entry, words: int = LINE_WORDS) -> str:
    """What the claim says, in one line. The title leads unless the text begins by saying the same."""
    opening, title = _opening(claim), one_line(claim.title)
    if claim.facts or len(claim.content) > _LINE_CHARACTERS:
        words = min(words, _OPENING_WORDS)
    if _opens_with_title(opening, title) or (not claim.facts and _restates(shortened(opening, words), title)):
        return shortened(opening, words)
    if not opening or _plain(opening) == _plain(title):
        return title
    return f"{_bold(title.rstrip('.:'))}: {shortened(opening, words)}"


def citation(claim: Entry, caveat: Caveat = NO_CAVEAT) -> str:
    scope = f"(in {', '.join(f'`{one_line(path)}`' for path in claim.paths[:3])}) " if claim.paths else ""
    unverified = " (unverified)" if claim.confidence < 0.5 else ""
    return f"{scope}({claim.label}){unverified}{caveat.labels}"


def line(claim: Entry, words: int = LINE_WORDS, caveat: Caveat = NO_CAVEAT) -> str:
    return f"- {gist(claim, words)} {citation(claim, caveat)}"


def is_brief(claim: Entry) -> bool:
    """Whether a line can say all of it."""
    text = body(claim)
    return not claim.facts and "\n" not in text and len(text) <= _LINE_CHARACTERS and text.count(" ") < LINE_WORDS


def _nested(text: str, level: int) -> str:
    """The text with its headings pushed below `level`, and a code fence that it left open closed."""
    parts, position = [], 0
    for fence in (*fences.BLOCK.finditer(text), None):
        prose = text[position : fence.start() if fence else None]
        parts.append(_HEADING.sub(lambda heading: f"{'#' * (level + 1)} {heading[1]}", prose))
        if fence:
            closed = "\n" in fence[0] and fence[0].rsplit("\n", 1)[1].strip().startswith(fence[1])
            parts.append(fence[0] if closed else f"{fence[0]}\n{fence[1]}")
            position = fence.end()
    return "".join(parts)


def _fact_lines(claim: Entry) -> Iterator[str]:
    for lead, facts in _by_lead(claim.facts):
        indent = ""
        if lead:
            yield f"- {lead.rstrip()}"
            indent = "  "
        for number, text in facts:
            yield f"{indent}- {text} ({claim.label}.{number})"


def in_full(claim: Entry, level: int, caveat: Caveat = NO_CAVEAT) -> str:
    text = "\n".join(_fact_lines(claim)) or _nested(body(claim), level)
    return f"{'#' * level} {one_line(claim.title)} {citation(claim, caveat)}\n\n{text}"
