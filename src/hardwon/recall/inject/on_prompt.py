"""What to hand over for a person's prompt: whatever clears the floor, which is usually nothing."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from hardwon.model import Entry, Ref
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject.already_said import Statements
from hardwon.recall.inject.notes import Pick, compose
from hardwon.recall.inject.request import INJECTED, SHOWN, Choice, Occasion, objection
from hardwon.recall.items import load, title_of
from hardwon.recall.match.amendments import amendment_of
from hardwon.recall.match.floor import floor
from hardwon.recall.match.query import question, views
from hardwon.recall.match.relevance import Match, candidates, matches
from hardwon.recall.match.topics import topic_of
from hardwon.store import index
from hardwon.store.sessions.injections import Candidate
from hardwon.text.embeddings import Embedder
from hardwon.text.english import sentence_kinds
from hardwon.text.tokens import terms

# An item this far behind the best adds more to read than to know.
MARGIN = 0.17
_CERTAIN = 1.1
# Each further view of a long prompt is another chance of a chance match.
_PER_VIEW = 0.04
# A prompt that points back at the conversation means something that its words alone do not say.
_FOLLOW_UP = 0.1
# Feedback can lift an item over the floor, so those just under it are weighed too.
_NEAR = 0.85
_SEQUEL = 0.72
_MOST_WEIGHED = 8
_MOST_LOGGED = 8
_MOST_SUCCESSORS = 8
# How many of the best matches are checked for amendments, and through how many of them.
_REVISED = 2
_MOST_AMENDMENTS = 2
_ADDRESS = re.compile(r"https?://(?!localhost|127\.)\S+")
_OWN = "comes from this session"


@dataclass(frozen=True, eq=False)
class _Weighed:
    match: Match
    vetted: Vetted
    score: float
    objection: str | None


def _filter(occasion: Occasion, prompt_views: Sequence[str]) -> index.Filter | None:
    """Small talk matches past small talk perfectly, so the less a prompt says, the surer an item must be."""
    said = set(terms(" ".join(prompt_views))) - sentence_kinds.STEERING
    telling = {term for term in said - sentence_kinds.EVERYDAY if not term.isdigit()}
    only = index.Filter(outside_sessions=(occasion.session_id,))
    if len(telling) >= 2 or (telling and len(said) >= 3):
        return replace(only, standings=("claim", "evidence", "excerpt", "retired"))
    if telling:
        return replace(only, standings=("claim", "evidence", "retired"))
    return replace(only, standings=("claim",)) if len(said) >= 2 else None


def _successor(occasion: Occasion, found: Match) -> Match | None:
    """What replaced a superseded entry inherits its match: the prompt may well be in the old rule's words."""
    item = found.item
    for _ in range(_MOST_SUCCESSORS):
        if not isinstance(item, Entry) or item.superseded_by is None:
            break
        ref = Ref("entry", item.superseded_by)
        item = load(occasion.tx, [ref]).get(ref, found.item)
    if item is found.item:
        return None
    [own] = matches(occasion.tx, found.asked, [item])
    return replace(own, context=own.context + max(0, found.score - own.score))


def _best_first(found: Sequence[Match]) -> list[Match]:
    best: dict[Ref, Match] = {}
    for each in sorted(found, key=lambda each: -each.score):
        best.setdefault(each.ref, each)
    return list(best.values())


def _weigh(occasion: Occasion, found: Sequence[Match]) -> list[_Weighed]:
    vetted = occasion.vet([each.item for each in found])
    weighed = []
    for each in found:
        seen = vetted[each.ref]
        if seen.item != each.item:
            # This checkout words it differently, and the stored vectors are the nearest thing to its own.
            [each] = matches(occasion.tx, each.asked, [seen.item])
        kept = [-1 if p.fact in seen.lost_facts else score for p, score in zip(each.passages, each.scores, strict=True)]
        each = replace(each, scores=kept)
        own = occasion.remembers(seen.item)
        weight = math.prod(value for name, value in seen.weights.items() if name == "feedback")
        weighed.append(_Weighed(each, seen, each.score * weight, objection(occasion, seen) or (_OWN if own else None)))
    return sorted(weighed, key=lambda each: -each.score * math.prod(each.vetted.weights.values()))


def _taken_back(occasion: Occasion, weighed: Sequence[_Weighed]) -> Statements:
    """A rule that is no longer served must not come back through the conversation that it was learnt from."""
    found = Statements()
    for each in weighed:
        item = each.vetted.item
        if isinstance(item, Entry) and not item.facts and each.objection and each.objection != _OWN:
            rejected = item.dismissed or item.superseded_by or each.vetted.doubted
            if rejected or item.id in occasion.contradictions or each.objection.startswith("confined"):
                quotes = [source.quote for source in item.sources[:3] if source.quote]
                found += Statements.of("\n\n".join([item.content, *quotes]), f"{item.label}, {each.objection}")
    return found


def _outcome(occasion: Occasion, research: Match, known: Sequence[Match], least: float) -> list[Pick]:
    """Research tells how things stood before the work. What its session went on to do need not clear the floor."""
    for each in known:
        sequel = research.item.session_id and each.item.session_id == research.item.session_id
        if each.ref.kind == "excerpt" and each.score >= (_SEQUEL if sequel else _NEAR) * least:
            [weighed] = _weigh(occasion, [each])
            if not weighed.objection and weighed.score >= _SEQUEL * least:
                return [Pick(topic_of(occasion.tx, each), weighed.vetted)]
    return []


def _trails(each: _Weighed, allowed: Sequence[_Weighed]) -> bool:
    """A claim is short and was vouched for, so it may trail further, and only another entry can crowd it out."""
    is_rule = isinstance(each.match.item, Entry) and not each.match.item.facts
    # The same thing asked before scores highest of all, yet the answer may lie elsewhere.
    rivals = (other for other in allowed if not other.match.repeats_prompt)
    best = max((other.score for other in rivals if not is_rule or other.match.ref.kind == "entry"), default=0)
    if each.match.ref.kind == "excerpt":
        best = min(best, _CERTAIN)
    return each.score < best - MARGIN * (1 if "unreviewed" in each.vetted.marks else 2)


def _with_amendments(
    occasion: Occasion, pick: Pick, others: Sequence[Pick], known: Sequence[Match], most: int
) -> list[Pick]:
    """The pick, after whatever changed it since. An amendment may itself have been amended."""
    only = index.Filter(outside_sessions=(occasion.session_id,))
    later = amendment_of(occasion.tx, pick.topic, known, only) if most and not pick.vetted.rivals else None
    if later is None:
        return [pick]
    if holder := next((other for other in others if other.holds(later.match.ref)), None):
        return [replace(pick, revised_by=holder.topic.seed.ref)]
    [weighed] = _weigh(occasion, [later.match])
    if weighed.objection:
        return [pick]
    revision = Pick(topic_of(occasion.tx, weighed.match, later.along), weighed.vetted, amends=True)
    return [*_with_amendments(occasion, revision, others, known, most - 1), replace(pick, revised_by=later.match.ref)]


def _picks(
    occasion: Occasion, allowed: Sequence[_Weighed], known: Sequence[Match], least: float, verdicts: dict[Ref, str]
) -> list[Pick]:
    picks: list[Pick] = []
    # Once a conversation has cleared the floor, its other exchanges need not do so by themselves.
    passed = [each for each in known if each.score >= _NEAR * least]
    revised = 0
    for each in allowed:
        if holder := next((pick for pick in picks if pick.holds(each.match.ref)), None):
            verdicts[each.match.ref] = f"part of the topic of {holder.topic.seed.ref}"
            continue
        if _trails(each, allowed):
            verdicts[each.match.ref] = "well behind the best match"
            continue
        if len(picks) >= occasion.settings.max_injected_entries + 2:
            break
        pick = Pick(topic_of(occasion.tx, each.match, passed), each.vetted)
        picks += _with_amendments(occasion, pick, picks, known, _MOST_AMENDMENTS if revised < _REVISED else 0)
        revised += 1
    if picks and all(pick.topic.seed.is_research for pick in picks):
        picks += _outcome(occasion, picks[0].topic.seed, known, least)
    return picks


def _logged(found: Match, score: float, verdict: str) -> Candidate:
    meaning = None if found.meaning is None else round(found.meaning, 3)
    return Candidate(
        str(found.ref), title_of(found.item), round(score, 3), verdict, meaning, found.asked.rarest_in(found.terms)
    )


def _why_nothing(logged: Sequence[Candidate], least: float) -> str:
    if not logged:
        return "nothing matched"
    if all(each.score < least for each in logged):
        return f"the best match scored {max(each.score for each in logged):.2f}, under the floor of {least:.2f}"
    return SHOWN if any(each.verdict == SHOWN for each in logged) else "every match was held back"


def for_prompt(occasion: Occasion, prompt: str, embedder: Embedder | None) -> Choice:
    # An address says where to look, not what for, and any two of one site look alike.
    tx, texts = occasion.tx, views(_ADDRESS.sub("", prompt))
    if not (only := _filter(occasion, texts)):
        return Choice(reason="the prompt says too little to match")
    if not index.size(tx):
        return Choice(reason="this project has no knowledge yet")
    least = floor(tx) + _PER_VIEW * (len(texts) - 1) + _FOLLOW_UP * bool(sentence_kinds.FOLLOWS_UP.match(prompt))
    found = _best_first([each for text in texts for each in candidates(tx, question(tx, text, embedder), only)])
    near = [each for each in found[:_MOST_WEIGHED] if each.score >= _NEAR * least]
    weighed = _weigh(occasion, _best_first(near + [new for each in near if (new := _successor(occasion, each))]))
    verdicts = {each.match.ref: each.objection for each in weighed if each.objection and each.score >= least}
    allowed = [each for each in weighed if not each.objection and each.score >= least]
    picks = _picks(occasion, allowed, found, least, verdicts)
    notes, outcomes = compose(occasion, picks, _taken_back(occasion, weighed))
    verdicts |= outcomes
    scores = {each.match.ref: each.score for each in weighed}
    everything = _best_first([*(pick.topic.seed for pick in picks), *(each.match for each in weighed), *found])
    logged = []
    for at, each in enumerate(everything):
        score = scores.get(each.ref, each.score)
        verdict = verdicts.get(each.ref, "under the floor" if score < least else "no room left")
        if at < _MOST_LOGGED or verdict.startswith(INJECTED):
            logged.append(_logged(each, score, verdict))
    logged.sort(key=lambda each: (not each.verdict.startswith(INJECTED), -each.score))
    return Choice(notes, logged, "" if notes else _why_nothing(logged, least), round(least, 3))
