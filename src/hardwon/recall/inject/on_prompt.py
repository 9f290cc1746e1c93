"""What to hand over for a person's prompt: notes when recall is sure, a pointer when it is not, and usually nothing."""

import re
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace

from hardwon.model import Ref
from hardwon.recall.inject import left_off
from hardwon.recall.inject.notes import Composed, compose, point, pointer_label
from hardwon.recall.inject.quote_scores import scored_quotes
from hardwon.recall.inject.request import INJECTED, PROMPTED, SHOWN, Choice, Occasion
from hardwon.recall.inject.sources import Sources, vetted_sources, widen
from hardwon.recall.items import ref_of, title_of
from hardwon.recall.match import gate
from hardwon.recall.match.conversation import conversation_of
from hardwon.recall.match.gate import Weighed
from hardwon.recall.match.query import Query, by_words, vector_of, views
from hardwon.recall.match.relevance import by_terms, with_meaning
from hardwon.settings import Settings
from hardwon.store import index
from hardwon.store.sessions.injections import Candidate
from hardwon.text.dates import Period
from hardwon.text.embeddings import Embedder
from hardwon.text.english import rituals, sentence_kinds
from hardwon.text.english.periods import period_in
from hardwon.text.languages import language_of, says_nothing
from hardwon.text.tokens import terms
from hardwon.text.wrappers import without_wrappers

# Characters of quotes.
_BUDGET = 1820
_MOST_LOGGED = 8
_ANY_TIME = Period()
_ADDRESS = re.compile(r"https?://(?!localhost|127\.)\S+")
_HEADING = re.compile(r"^#{1,4} \S", re.MULTILINE)
_PLAN_HEADINGS = 3
_PLAN_LENGTH = 1000
_RESTS_ON_THE_SESSION = "the prompt rests on this conversation"
_ENGLISH_ONLY_MODEL = Settings().embedding_model


@dataclass(frozen=True)
class Reading:
    """A prompt, and how sure recall is of each item that resembles it, the surest first. `reason` explains none."""

    weighed: Sequence[Weighed] = ()
    reason: str = ""

    @property
    def earns_note(self) -> bool:
        return any(each.earns_note for each in self.weighed)

    @property
    def earns_pointer(self) -> bool:
        return any(each.earns_pointer for each in self.weighed)


def _is_plan(prompt: str) -> bool:
    return len(prompt) > _PLAN_LENGTH and len(_HEADING.findall(prompt, 0, 20 * _PLAN_LENGTH)) >= _PLAN_HEADINGS


def _hands_in(prompt: str) -> bool:
    """Whether it orders a commit or a pull request. A release is done seldom, and the last one shows how."""
    started = rituals.started_by(prompt)
    return bool(started) and rituals.Ritual.RELEASE not in started


def _filter(prompt: str, text: str, language: str | None, follows: bool) -> index.Filter | None:
    """Small talk matches past small talk perfectly, so the less a prompt says, the surer an item must be.

    A plan has had its research done, and only a rule can be news to it. So it is with handing in the session's work.
    """
    said = set(terms(text)) - sentence_kinds.STEERING
    if language:
        said = {term for term in said if not says_nothing(term, language)}
    telling = {term for term in said - sentence_kinds.EVERYDAY if not term.isdigit()}
    if len(said) < 2 and not telling:
        return None
    if not telling or _is_plan(prompt) or (follows and _hands_in(prompt)):
        return index.Filter(("claim",))
    if len(telling) == 1 and len(said) < 3:
        return index.Filter(("claim", "evidence", "retired"))
    return index.Filter(("claim", "evidence", "excerpt", "retired"))


def read(occasion: Occasion, prompt: str, embedder: Embedder | None, period: Period = _ANY_TIME) -> Reading:
    """Weigh what resembles the prompt. Each step costs more than the last, and most prompts stop early."""
    # An address says where to look, not what for, and any two of one site look alike.
    tx, text = occasion.tx, "\n".join(views(_ADDRESS.sub("", prompt)))
    language = language_of(text)
    only = _filter(prompt, text, language, follows=PROMPTED in occasion.shown)
    if only is None:
        return Reading(reason="the prompt says too little to match")
    if not index.size(tx):
        return Reading(reason="this project has no knowledge yet")
    only = replace(only, outside_sessions=occasion.sessions_left_out, since=period.since, until=period.until)
    if embedder and language and embedder.name == _ENGLISH_ONLY_MODEL:
        embedder = None
    return _look_up(occasion, by_words(tx, text, language), only, embedder)


def _look_up(occasion: Occasion, asked: Query, only: index.Filter, embedder: Embedder | None) -> Reading:
    tx, is_first = occasion.tx, PROMPTED not in occasion.shown
    with ThreadPoolExecutor(1) as other_core:
        # A first prompt nearly always needs its vector, so that is made while its terms are looked up.
        early = other_core.submit(vector_of, asked, embedder) if embedder and is_first else None
        conversation = conversation_of(tx, occasion.session_id, occasion.uncaptured(), not is_first)
        situation = gate.situation_of(tx, asked, conversation)
        if embedder and not gate.brings_news(asked, situation, occasion.weights.gate):
            only = replace(only, standings=tuple(each for each in only.standings if each in ("claim", "retired")))
            why_none = _RESTS_ON_THE_SESSION
        else:
            why_none = "the prompt is routine or a plan, and no rule shares a word with it"
        asked, found = by_terms(tx, asked, only)
        if not found and "excerpt" not in only.standings:
            return Reading(reason=why_none)
        if asked.askings:
            # Its terms have been weighed again, without its own earlier askings.
            situation = gate.situation_of(tx, asked, conversation)
    if embedder:
        if not gate.may_speak(found, situation, occasion.weights.gate):
            return Reading(reason=_RESTS_ON_THE_SESSION)
        vector = early.result() if early else vector_of(asked, embedder)
        found = with_meaning(tx, replace(asked, model=embedder.name, vector=vector), only, found)
    return Reading(gate.weigh(tx, found, situation, occasion.weights), "" if found else "nothing matched")


def _compose(occasion: Occasion, reading: Reading, sources: Sources) -> tuple[Composed, bool]:
    """The notes, and whether they are only a pointer."""
    passed = [source for source in sources.allowed.values() if source.weighed and source.weighed.earns_pointer]
    if not passed:
        return Composed(), False
    is_sure = any(source.weighed and source.weighed.earns_note for source in passed)
    # What the session has been shown is not followed by the runners-up.
    surest = next((source for source in passed if not source.is_whole), None)
    is_quoted = surest is not None and surest.match.item.label not in occasion.shown
    widen(occasion, sources, reading.weighed)
    is_quoted |= surest is None and any(source.ref in sources.amendments for source in passed)
    ranked = scored_quotes(occasion, sources) if is_quoted else []
    ranked = [each for each in ranked if each.source.match.item.label not in occasion.shown]
    if not is_sure:
        return point(occasion, sources, ranked), True
    composed = compose(occasion, sources, ranked, _BUDGET)
    if surest and composed.notes:
        first = composed.notes[0]
        composed.notes[0] = replace(first, covers=first.covers | {surest.match.item.label})
    return composed, False


def _log(reading: Reading, sources: Sources, verdicts: dict[Ref, str], injected: Sequence[Ref]) -> list[Candidate]:
    """The candidates for the log: those injected, and then the surest of the rest."""
    matches = {each.match.ref: each.match for each in reading.weighed}
    weighed = {each.match.ref: each for each in reading.weighed}
    for source in sources.allowed.values():
        matches[source.ref] = source.match
        if source.weighed:
            weighed[source.ref] = source.weighed
    logged = []
    for ref in dict.fromkeys([*injected, *list(weighed)[:_MOST_LOGGED]]):
        if ref not in matches:
            continue
        match, odds = matches[ref], weighed.get(ref)
        verdict = "under the floor"
        if ref in injected:
            verdict = INJECTED
        elif odds and odds.earns_pointer:
            verdict = verdicts.get(ref, "others say more")
        elif odds and odds.is_related:
            verdict = "related, but not likely to be needed"
        score = round(odds.chance, 3) if odds else 0.0
        meaning = None if match.meaning is None else round(match.meaning, 3)
        logged.append(
            Candidate(str(ref), title_of(match.item), score, verdict, meaning, match.asked.rarest_in(match.terms))
        )
    return logged


def _choose(occasion: Occasion, reading: Reading) -> Choice:
    if not reading.weighed:
        return Choice(reason=reading.reason)
    best = reading.weighed[0]
    sources = vetted_sources(occasion, reading.weighed) if reading.earns_pointer else Sources()
    composed, is_pointer = _compose(occasion, reading, sources)
    shown = {ref for ref in sources.allowed if str(ref) in occasion.shown}
    if is_pointer:
        shown |= {ref for ref, each in sources.allowed.items() if pointer_label(each.match.item) in occasion.shown}
    # One side of a conflict alone would pass for settled, so the other is shown again.
    sides = {
        Ref("entry", id_)
        for ref, each in sources.allowed.items()
        if ref not in shown
        for id_ in each.vetted.conflicting
    }
    notes = [note for note in composed.notes if ref_of(note.item) not in shown - sides]
    verdicts = composed.left_out | dict.fromkeys(shown, SHOWN)
    verdicts |= {ref: objection.text for ref, (_, objection) in sources.refused.items()}
    logged = _log(reading, sources, verdicts, [ref_of(note.item) for note in notes])
    if notes and is_pointer:
        surest = max((each for each in reading.weighed if each.is_related), key=lambda each: each.need)
        reason = (
            f"as a pointer: the chance that it is needed is {surest.need:.2f}, and notes take {surest.gate.note:.2f}"
        )
    elif notes:
        reason = ""
    elif not best.is_related:
        reason = f"the best match scored {best.chance:.2f}, under the floor of {best.gate.floor:.2f}"
    elif not reading.earns_pointer:
        both = best.chance * best.need
        reason = f"the chance that the prompt needs the past is {both:.2f}, under {best.gate.pointer:.2f}"
    else:
        reason = SHOWN if shown else "every match was withheld, or has nothing to quote"
    return Choice(notes, logged, reason, best.gate.floor, form="pointer" if is_pointer else "notes")


def for_prompt(occasion: Occasion, prompt: str, embedder: Embedder | None) -> Choice:
    """A period such as "yesterday" narrows the look-up, unless nothing sure was said in it."""
    prompt = without_wrappers(prompt)
    mention = period_in(prompt[:_PLAN_LENGTH], occasion.tx.now)
    if mention is None:
        return _choose(occasion, read(occasion, prompt, embedder))
    if not mention.has_subject:
        return left_off.for_period(occasion, mention.period)
    rest = prompt.replace(mention.words, "", 1)
    reading = read(occasion, rest, embedder, mention.period)
    if not reading.earns_note:
        of_any_time = read(occasion, rest, embedder)
        if of_any_time.earns_note or not reading.earns_pointer:
            reading = of_any_time
    return _choose(occasion, reading)
