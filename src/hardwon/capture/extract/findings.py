"""A research subagent's report as a title and facts that each make sense alone."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import accumulate

from hardwon.capture.clean_prose import is_narration
from hardwon.capture.extract import finding_titles
from hardwon.capture.extract.rules import gives_orders
from hardwon.model import MAX_ENTRY_BYTES
from hardwon.text import fences
from hardwon.text.sentences import clip, sentences

MOST_FACTS = 80
_FACT = 360
_LONGEST_REPORT = 200_000

_RESEARCHER = re.compile(r"explor|research|investigat|analy[sz]|locat|finder|search|scout|librarian|^plan$", re.I)
_RESEARCH = re.compile(
    r"\b(?:explor|research|investigat|analy[sz]|locat|find|search|survey|trace|map|understand|study|audit|look)", re.I
)
# Most reviews are of one change, and are out of date once that change is mended.
_REVIEW = re.compile(r"\breview\b(?!(?: \S+){0,3} (?:repo|repository|codebase|architecture|module)\b)", re.I)

_HEADING = re.compile(r"(#{1,6})\s+(.*)|(?:\d+\. )?\*\*([^*]{1,120})\*\*:?")
_ITEM = re.compile(r"(\s*)(?:[-*+•]|\d{1,3}[.)])\s+(.*)")
_TABLE_RULE = re.compile(r"[\s|:-]+")
_LINK = re.compile(r"\[([^\[\]]{1,200})\]\([^()\s]{1,500}\)")
_EMOJI = re.compile(r"[\u2600-\u27bf\U0001f300-\U0001faff\ufe0f]")
_NUMBERING = re.compile(r"^(?:(?:finding|step|part|section|question|q) ?)?#?\d{1,2}[.):] *", re.I)
_LOCATION = re.compile(
    r"(?:code )?(?:file|location|path|source)s?(?: path)?: *(`?[\w./~-]{1,200}\.\w\S{0,40})(?: \(.{0,40}\))?$", re.I
)
_PATH = re.compile(r"[\w-]/[\w.-]+|\w\.[a-z]{1,5}\b")
_GENERIC = re.compile(
    r"(?:summary of )?"
    r"(?:(?:key|main|final|executive|detailed|complete|comprehensive|overall|my|research|exploration) )*"
    r"(?:findings?|summary|overview|results?|report|analysis|answer|conclusions?|details|notes|observations|insights)",
    re.I,
)
# The report's own title, which would only lengthen every fact.
_OVERALL = re.compile(r"\b(?:summary|report|analysis|exploration|overview|findings|results|locations)\b", re.I)
_ADVICE = re.compile(r"next steps|recommend|suggest|^sources$|^references$|open questions|would need|proposed", re.I)
_FILLER = re.compile(
    r"(?:\w+, )?(?:here(?:['’]s| is| are)|below (?:is|are)|based on (?:my|the) .{0,60}(?:here|:$)|the following"
    r"|i(?:'ve| have)? (?:now |\w+ly )?(?:completed|finished|explored|reviewed|gathered|read|examined|analy[sz]ed|sent)"
    r"|i(?:'ve| have) (?:\w+ly )?(?:verified|checked) all|i can now|(?:\w+ ){1,3}(?:is )?complete[.!]"
    r"|(?:status|verdict|result): \w+\W*$|location: lines? [\d\W]+$"
    r"|(?:this|that) (?:should )?(?:gives?|covers|completes|report)|let me|would you"
    r"|if you(?:'d)? (?:want|need|like)|hope this|feel free|done\b|task complete)",
    re.I,
)
# A subagent thinking aloud before its report, or telling how it went about it.
_CHATTER = re.compile(
    r"(?:(?:good|great|perfect|excellent|ok(?:ay)?|alright|interesting|hmm|wait)\b[,.!—]|now,? (?:i|let)\b"
    r"|(?:based on|after) (?:my|an?|\w+ing)\b.{0,100}\bI(?:'ve| have| can)\b|\(.*\)$"
    r"|i(?:'ve| have)? (?:now |\w+ly )?(?:traced|compared|mapped|searched|looked|investigated|checked|identified why)"
    r"|i(?:'ve| have)? (?:now )?(?:found|have|got|identified) (?!that )[^`:]*[.!:]$)",
    re.IGNORECASE,
)
# What a subagent says of its own conduct, or of how well a job was done, holds for that moment only.
_VERDICT = re.compile(
    r"i (?:have not|haven't|did not|didn't) (?:create|modif|change|edit|touch)|production-ready|no discrepancies"
    r"|been successfully implemented|ready for (?:round|review|the next|your)|relative paths are"
    r"|\bpaths\b.{0,40} are (?:absolute|relative)|^api error\b"
)


@dataclass(frozen=True)
class Finding:
    """`summary` is the fact that best answers the task."""

    title: str
    summary: str
    facts: tuple[str, ...]


@dataclass
class _Point:
    """A paragraph, or a list item with what is nested in it, under the headings that say what it is about."""

    about: str
    text: str
    listed: bool = False
    details: list[str] = field(default_factory=list)


def is_research(role: str, task: str) -> bool:
    if _REVIEW.search(task):
        return False
    return bool(_RESEARCHER.search(role) or _RESEARCH.search(task)) or not (role or task)


def finding_in(report: str, task: str) -> Finding | None:
    report = report[:_LONGEST_REPORT]
    facts = list(dict.fromkeys(fact for fact in _facts(_Outline(report).points) if not gives_orders(fact)))
    if not facts:
        return None
    ranked = sorted(facts, key=_concreteness, reverse=True)[:MOST_FACTS]
    sizes = accumulate(len(fact.encode()) for fact in ranked)
    best = {fact for fact, size in zip(ranked, sizes, strict=True) if size <= MAX_ENTRY_BYTES // 2}
    facts = [fact for fact in facts if fact in best]
    subject = finding_titles.subject_of(task) or _first_heading(report)
    summary = finding_titles.best_answer(facts, subject)
    return Finding(finding_titles.title_of(subject, summary), summary, tuple(facts))


def _concreteness(fact: str) -> int:
    concreteness = min(4, fact.count("`") // 2) + min(4, len(fact) // 50)
    if _PATH.search(fact):
        concreteness += 2
    return concreteness


def _first_heading(report: str) -> str:
    matches = map(_HEADING.fullmatch, report.splitlines()[:20])
    headings = (_tidy(found[2]) for found in matches if found and found[2])
    return next((heading for heading in headings if not _GENERIC.fullmatch(heading)), "")


def _tidy(text: str) -> str:
    text = _LINK.sub(r"\1", text).replace("**", "")
    return " ".join((text if text.isascii() else _EMOJI.sub("", text)).split())


class _Outline:
    """A report's Markdown, line by line, as points."""

    def __init__(self, report: str) -> None:
        self.points: list[_Point] = []
        self._headings: dict[int, str] = {}
        self._file = ""
        self._columns: list[str] = []
        self._item_depth: int | None = None
        self._in_paragraph = self._titled = False
        code: list[str] | None = None
        for line in report.splitlines():
            if fences.is_fence(line):
                if code is not None:
                    self._code(code)
                code = [] if code is None else None
            elif code is not None:
                code.append(line)
            else:
                self._line(line)

    def _line(self, line: str) -> None:
        bare, continues, self._in_paragraph = line.strip(), self._in_paragraph, False
        if bare.startswith("|"):
            self._row(bare)
            return
        self._columns = []
        if not any(map(str.isalnum, bare)):
            return
        if heading := _HEADING.fullmatch(bare):
            self._heading(len(heading[1] or "#######"), heading[2] or heading[3] or "")
            return
        item = _ITEM.fullmatch(line)
        text = _tidy(item[2] if item else bare.lstrip("> "))
        if location := _LOCATION.match(text):
            self._file = location[1]
        elif item:
            self._item(len(item[1]), text)
        elif line[0].isspace() and self._item_depth is not None and self.points:
            self.points[-1].details.append(text)
        elif continues and self.points and text[:1].islower():
            self.points[-1].text += f" {text}"
            self._in_paragraph = True
        else:
            self._item_depth, self._in_paragraph = None, True
            self._add(text)

    def _heading(self, level: int, text: str) -> None:
        self._headings = {depth: above for depth, above in self._headings.items() if depth < level}
        text = _NUMBERING.sub("", _tidy(text)).rstrip(":")
        is_first, self._titled = not self._titled, True
        if level <= 6:
            self._file = ""
        if location := _LOCATION.match(text):
            self._file = location[1]
        elif not _GENERIC.fullmatch(text) and not (is_first and _OVERALL.search(text)):
            self._headings[level] = clip(text, 110)
        self._item_depth = None

    def _item(self, depth: int, text: str) -> None:
        last = self.points[-1] if self.points else None
        if last and self._item_depth is None and last.text.endswith(":") and last.about == self._about():
            self._item_depth = -1
        if last and self._item_depth is not None and depth > self._item_depth:
            last.details.append(text)
        else:
            self._item_depth = depth
            self._add(text, listed=True)

    def _row(self, line: str) -> None:
        cells = [_tidy(cell) for cell in line.strip("|").split("|")]
        if not self._columns:
            self._columns = cells
        elif not _TABLE_RULE.fullmatch(line):
            filled = zip(self._columns[1:], cells[1:], strict=False)
            named = [f"{name} {cell}" for name, cell in filled if cell.strip("-–—")]
            self._add(f"{cells[0]}: {cells[1] if len(cells) == 2 else ', '.join(named)}", listed=True)

    def _code(self, lines: list[str]) -> None:
        """A short snippet is often the answer itself; a long one is a copy of what the repository holds."""
        snippet = " ".join(" ".join(lines).split())
        if 0 < len(snippet) <= 200:
            if self.points and self.points[-1].text.endswith(":") and self.points[-1].about == self._about():
                self.points[-1].details.append(f"`{snippet}`")
            elif self._about():
                self._add(f"`{snippet}`", listed=True)

    def _about(self) -> str:
        nearest = list(self._headings.values())[-2:]
        if len(nearest) == 2 and (_PATH.search(nearest[1]) or len(nearest[0]) + len(nearest[1]) > 90):
            del nearest[0 if len(nearest[1]) > 25 or _PATH.search(nearest[1]) else 1]
        about = ", ".join(nearest)
        return f"{about} ({self._file})".strip() if self._file and self._file not in about else about

    def _add(self, text: str, listed: bool = False) -> None:
        advice = any(_ADVICE.search(heading) for heading in self._headings.values())
        self.points.append(_Point(self._about(), "" if advice else text, listed))


def _is_filler(sentence: str) -> bool:
    return bool(
        is_narration(sentence)
        or _CHATTER.match(sentence)
        or _FILLER.match(sentence)
        or _VERDICT.search(sentence.lower())
    )


def _facts(points: list[_Point]) -> Iterator[str]:
    """Short items of one list are gathered into one fact, because alone each would say nothing."""
    run: list[str] = []
    about = ""
    for point in (point for point in points if point.text and not _ADVICE.fullmatch(point.text.rstrip(":"))):
        short = point.listed and not point.details and len(point.text) < 70 and not point.text.endswith((".", ":"))
        if run and (not short or point.about != about):
            yield from _packed(about, run, "; ")
            run = []
        if short:
            about = point.about
            run += [] if _is_filler(point.text) else [point.text]
        else:
            yield from _facts_of(point)
    yield from _packed(about, run, "; ")


def _facts_of(point: _Point) -> Iterator[str]:
    said = [part for part in sentences(point.text) if not _is_filler(part)]
    lead = said.pop().rstrip(":.") if said and (point.details or said[-1].endswith(":")) else ""
    if lead and not point.details and len(lead) > 80:
        said.append(f"{lead}.")
    yield from _packed(point.about, said, " ")
    details = [detail.rstrip(".:") for detail in point.details if not detail.endswith(":") or len(detail) > 25]
    if len(lead) > _FACT // 2 and details:
        yield from _packed(point.about, [f"{lead}."], " ")
        lead = clip(lead, 80)
    yield from _packed(": ".join(filter(None, (point.about, lead))), details, "; ")


def _packed(about: str, parts: list[str], joint: str) -> Iterator[str]:
    groups: list[str] = []
    for part in parts:
        if groups and len(groups[-1]) + len(part) <= _FACT:
            groups[-1] += joint + part
        else:
            groups.append(clip(part, 2 * _FACT))
    for group in groups:
        fact = f"{about}: {group}" if about else group
        if len(fact) >= 20 and not group.endswith("?"):
            yield fact
