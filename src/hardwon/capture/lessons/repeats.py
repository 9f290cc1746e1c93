"""What a person has had to say in several sessions, however it was worded, as a rule."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass, replace

from hardwon.capture.extract.rules import typed_sentences
from hardwon.capture.lessons.told import as_statement
from hardwon.knowledge import lifecycle
from hardwon.model import Draft, Entry, Source
from hardwon.store import entries
from hardwon.store.engine.database import Tx
from hardwon.store.entry_lists import MIN_LENGTH
from hardwon.store.sessions.history import Said
from hardwon.text.english import asides, rituals
from hardwon.text.english.asides import AsideForm, Force
from hardwon.text.english.rituals import Ritual
from hardwon.text.english.sentence_kinds import EVERYDAY, STEERING
from hardwon.text.plain import fair_length
from hardwon.text.shortcuts import takes_a_shortcut
from hardwon.text.tokens import terms

CONFIDENCE = 0.6
_MENTION = re.compile(r"(?<!\S)@(?=\S+\.\w)")
_FILE = re.compile(r"(?:the )?`?[\w./-]+\.[a-z]{1,4}\b")
_FURTHER_ORDER = re.compile(r" and (?=(?:then |also )?(?:make|run|add|create|update|push|open|fix|write|get|do) )")
_LONGEST_CLAUSE = 140
# Two asides are about one thing if they share this much of the shorter one's subject, and of the longer one's.
_OF_THE_SHORTER = 0.66
_OF_THE_LONGER = 0.33
_SESSIONS_WITH_A_COMPLAINT = 2
_SESSIONS_WITHOUT = 3
_ROUTINE = (EVERYDAY | STEERING | frozenset(terms("entry ensure also include remember forget everything"))) - frozenset(
    terms("test build plan branch")
)


@dataclass(frozen=True)
class Aside:
    """`after` are the rituals that were under way when it was said."""

    said: Said
    sentence: str
    about: str
    form: AsideForm
    subject: frozenset[str]
    after: tuple[Ritual, ...]

    def is_like(self, other: "Aside") -> bool:
        shared = len(self.subject & other.subject)
        shorter, longer = sorted((len(self.subject), len(other.subject)))
        agree = self.form.forbids == other.form.forbids
        return agree and shared >= _OF_THE_SHORTER * shorter and shared >= _OF_THE_LONGER * longer


@dataclass(frozen=True)
class Repeat:
    """One aside from each session, the oldest first."""

    asides: tuple[Aside, ...]

    @property
    def core(self) -> frozenset[str]:
        """The terms that most of them hold."""
        counts = Counter(term for aside in self.asides for term in aside.subject)
        return frozenset(term for term, count in counts.items() if 2 * count > len(self.asides))


def asides_in(said: Said, before: str = "") -> Iterator[Aside]:
    """`before` is what the person said last in the same session."""
    for sentence in typed_sentences(said.text):
        for whole in asides.CLAUSE_END.split(sentence):
            opening = asides.OPENING.match(whole)
            clause = whole[opening.end() if opening else 0 :].rstrip(" .?")
            if len(clause) <= _LONGEST_CLAUSE:
                yield from _aside(said, sentence, clause, before)


def _aside(said: Said, sentence: str, clause: str, before: str) -> Iterator[Aside]:
    for form in asides.FORMS:
        found = form.pattern.match(clause)
        if not found:
            continue
        about = asides.CLOSING.sub("", found[1])
        subject = frozenset(terms(about)) - _ROUTINE
        harmful = not form.forbids and takes_a_shortcut(about)
        if subject and not harmful and not asides.OF_THE_MOMENT.search(about):
            under_way = (*rituals.started_by(said.text), *rituals.named_in(sentence)) or rituals.started_by(before)
            # "Again: ..." makes a complaint of anything.
            if sentence.lower().startswith("again"):
                form = replace(form, force=Force.COMPLAINT)
            yield Aside(said, sentence, about, form, subject, tuple(under_way))
        return


def repeats_in(history: Iterable[Said], subjects: Set[str]) -> Iterator[Repeat]:
    """Those about any of these terms. `history` is in the order in which it was said."""
    every: list[Aside] = []
    last: dict[str, str] = {}
    for said in history:
        if not subjects.isdisjoint(terms(said.text)):
            every += asides_in(said, last.get(said.session_id, ""))
        last[said.session_id] = said.text
    holders: dict[str, set[int]] = defaultdict(set)
    for number, aside in enumerate(every):
        for term in aside.subject:
            holders[term].add(number)
    used: set[int] = set()
    for seed in sorted(every, key=lambda aside: (-aside.form.force, len(aside.subject))):
        if seed.form.force == Force.REQUEST:
            return
        if seed.subject.isdisjoint(subjects):
            continue
        near = set().union(*(holders[term] for term in seed.subject)) - used
        alike = [number for number in sorted(near) if seed.is_like(every[number])]
        repeat = Repeat(_one_a_session([every[number] for number in alike]))
        if _had_to_be_said(repeat):
            used.update(alike)
            yield repeat


def _one_a_session(alike: Sequence[Aside]) -> tuple[Aside, ...]:
    strongest: dict[str, Aside] = {}
    for aside in alike:
        kept = strongest.setdefault(aside.said.session_id, aside)
        if aside.form.force > kept.form.force:
            strongest[aside.said.session_id] = aside
    return tuple(strongest.values())


def _had_to_be_said(repeat: Repeat) -> bool:
    """Asking for the same thing often is routine. It takes a complaint, or insisting again and again."""
    forces = [aside.form.force for aside in repeat.asides]
    pressing = sum(force >= Force.INSISTENCE for force in forces)
    if not repeat.core or not any(aside.form.as_rule for aside in repeat.asides):
        return False
    if len(forces) < _SESSIONS_WITH_A_COMPLAINT:
        return False
    if Force.COMPLAINT not in forces:
        return pressing >= _SESSIONS_WITHOUT
    says_again = any(asides.AGAIN.search(aside.sentence) for aside in repeat.asides)
    return says_again or pressing >= _SESSIONS_WITH_A_COMPLAINT or len(forces) >= _SESSIONS_WITHOUT


def rituals_of(repeat: Repeat) -> tuple[str, ...]:
    """The tags of the rituals during which it was said, or else of those that its subject is a part of."""
    found = {ritual for aside in repeat.asides for ritual in aside.after}
    found = found or {ritual for aside in repeat.asides for ritual in rituals.usual_for(aside.about)}
    return tuple(sorted(ritual.value for ritual in found))


def known_rule(repeat: Repeat, rules: Iterable[Entry]) -> Entry | None:
    """The entry that one of these asides went into before, or that was made from its sentence."""
    sentences = {(aside.said.session_id, aside.said.time) for aside in repeat.asides}
    for rule in rules:
        said_then = any((source.session, source.time) in sentences for source in rule.sources)
        if said_then and 2 * len(repeat.core.intersection(terms(rule.content))) >= len(repeat.core):
            return rule
    return None


def drafts_of(repeat: Repeat, known: Entry | None) -> list[Draft]:
    """The rule, once for each session that it does not have as a source yet."""
    rule = _wording(repeat)
    content = known.content if known else f"{rule} {asides.SAID_OFTEN}"
    heard = {source.session for source in known.sources} if known else set()
    paths = known.paths if known else ()
    title, tags = rule.rstrip("."), rituals_of(repeat)
    draft = Draft(content, "convention", "capture", title, tags=tags, confidence=CONFIDENCE, paths=paths)
    return [replace(draft, source=_source_of(aside)) for aside in repeat.asides if aside.said.session_id not in heard]


def _source_of(aside: Aside) -> Source:
    said = aside.said
    return Source(said.time, "person", said.agent, said.session_id, branch=said.branch, quote=aside.sentence)


def strengthen(tx: Tx, rule: Entry, repeat: Repeat) -> None:
    """Tag a rule with its rituals, and word one that is too short to be published in full. A claim is left as it is."""
    tags = tuple(dict.fromkeys((*rule.tags, *rituals_of(repeat))))
    content = rule.content
    if fair_length(content) < MIN_LENGTH:
        content = f"{as_statement(content)} {asides.SAID_OFTEN}"
    if rule.claim_class == "evidence" and (tags, content) != (rule.tags, rule.content):
        entries.save(tx, lifecycle.changed(tx, rule, tags=tags, content=content))


def _wording(repeat: Repeat) -> str:
    """The aside that holds most of what they share and least besides, put as a rule."""

    def fit(aside: Aside) -> tuple[int, bool, int, int]:
        says_when = bool(rituals.named_in(aside.about))
        return len(aside.subject & repeat.core), says_when, -len(aside.subject - repeat.core), len(aside.about)

    best = max((aside for aside in repeat.asides if aside.form.as_rule), key=fit)
    about = _shared_part(best.about, repeat.core)
    if about.split()[0].istitle():
        about = about[0].lower() + about[1:]
    about = _MENTION.sub("", about)
    if best.form.wants_verb and _FILE.match(about):
        about = f"to update {about}"
    return as_statement(best.form.as_rule.format(about))


def _shared_part(about: str, core: frozenset[str]) -> str:
    """Without the further orders that were given in the same breath only that once."""
    parts = _FURTHER_ORDER.split(about)
    while len(parts) > 1 and core.isdisjoint(set(terms(parts[-1])) - set(terms(" ".join(parts[:-1])))):
        parts.pop()
    return " and ".join(parts)
