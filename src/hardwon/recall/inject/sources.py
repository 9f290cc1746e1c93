"""From the items that passed the gate to all that a note may draw on: their topics, and what amended those."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hardwon.model import Entry, Excerpt, Ref
from hardwon.recall.eligibility import Vetted
from hardwon.recall.inject.quote_sentences import sentences_of
from hardwon.recall.inject.request import Objection, Occasion, objection_to
from hardwon.recall.items import Item, distinct_terms, is_research, load
from hardwon.recall.match.amendments import amendment_of
from hardwon.recall.match.gate import Weighed
from hardwon.recall.match.relevance import Match, matches
from hardwon.recall.match.topics import Topic, topic_of
from hardwon.store import index
from hardwon.store.sessions import neighbours, timeline

# An item whose log odds are this far behind the best one's is about something else.
MARGIN = 3.5
# One that is this far behind adds more to read than to know.
TRAILS = 2.5
_MOST_WEIGHED = 12
_MOST_TOPICS = 2
_MOST_AMENDMENTS = 2
_MOST_SUCCESSORS = 8
_LATEST_SESSIONS = 2
_LATEST_EXCHANGES = 8
_MOST_LATEST = 3
_HALF_AS_LIKE = 0.5
_WHOLE = 700
# Feedback multiplies a search score by a few per cent. This turns that into log odds.
_FEEDBACK = 5
# A reply with less to quote than this only acknowledges or hands in, and closes nothing.
_CLOSING_REPLY = 100


@dataclass(frozen=True, eq=False)
class Source:
    """An item that may be shown. `weighed` is None for one that came along with another."""

    match: Match
    vetted: Vetted
    weighed: Weighed | None = None

    @property
    def ref(self) -> Ref:
        return self.match.ref

    @property
    def is_whole(self) -> bool:
        """Whether it is an entry that is shown as it was written, and not quoted from."""
        item = self.vetted.item
        return (
            isinstance(item, Entry)
            and not item.facts
            and (len(item.content) <= _WHOLE or bool(self.vetted.conflicting))
        )


@dataclass
class Sources:
    """`allowed` begins with the surest. An item is quoted only with its verdict and one of its amendments."""

    allowed: dict[Ref, Source] = field(default_factory=dict)
    refused: dict[Ref, tuple[Source, Objection]] = field(default_factory=dict)
    # The exchanges that end a topic.
    closings: set[Ref] = field(default_factory=set)
    verdicts: dict[Ref, Ref] = field(default_factory=dict)
    amendments: dict[Ref, tuple[Ref, ...]] = field(default_factory=dict)

    def __contains__(self, ref: Ref) -> bool:
        return ref in self.allowed or ref in self.refused

    @property
    def amending(self) -> set[Ref]:
        return {ref for refs in self.amendments.values() for ref in refs}

    def leading(self) -> list[Source]:
        """Those that passed the gate, and do not trail the surest."""
        passed = [(each, each.weighed) for each in self.allowed.values() if each.weighed and each.weighed.earns_pointer]
        best = max((weighed.odds for _, weighed in passed), default=0)
        return [each for each, weighed in passed if weighed.odds >= best - TRAILS]


def _successor(occasion: Occasion, found: Weighed) -> Weighed | None:
    """What replaced a superseded entry inherits its odds: the prompt may well be in the old rule's words."""
    item = found.match.item
    for _ in range(_MOST_SUCCESSORS):
        if not isinstance(item, Entry) or item.superseded_by is None:
            break
        ref = Ref("entry", item.superseded_by)
        item = load(occasion.tx, [ref]).get(ref, found.match.item)
    if item is found.match.item:
        return None
    [own] = matches(occasion.tx, found.match.asked, [item])
    return replace(found, match=own)


def _admit(occasion: Occasion, sources: Sources, found: Sequence[tuple[Match, Weighed | None]]) -> None:
    vetted = occasion.vet([match.item for match, _ in found if match.ref not in sources])
    for match, weighed in found:
        if match.ref in sources:
            continue
        seen = vetted[match.ref]
        if seen.item != match.item:
            # This checkout words it differently, and the stored vectors are the nearest thing to its own.
            match = Match(seen.item, match.asked, distinct_terms(index.text_of(seen.item)), match.vectors)
        if weighed:
            weighed = replace(weighed, bonus=_FEEDBACK * math.log(seen.feedback))
        source = Source(match, seen, weighed)
        if objection := objection_to(occasion, seen):
            sources.refused[match.ref] = source, objection
        elif occasion.remembers(seen.item):
            sources.refused[match.ref] = source, Objection("own", "comes from this session")
        else:
            sources.allowed[match.ref] = source


def vetted_sources(occasion: Occasion, weighed: Sequence[Weighed]) -> Sources:
    """The best matches, each allowed or refused. Those far behind the best allowed one are left out."""
    near = [each for each in weighed[:_MOST_WEIGHED] if each.earns_pointer or each.odds >= weighed[0].odds - MARGIN]
    near += filter(None, [_successor(occasion, each) for each in near])
    sources = Sources()
    _admit(occasion, sources, [(each.match, each) for each in sorted(near, key=lambda each: -each.odds)])
    ordered = sorted(sources.allowed.values(), key=lambda source: -source.weighed.odds if source.weighed else 0)
    sources.allowed = {source.ref: source for source in ordered}
    return sources


def _could_close(item: Item) -> bool:
    if not isinstance(item, Excerpt) or len(item.reply) < _CLOSING_REPLY:
        return False
    told = (each.piece.text for each in sentences_of(item) if each.part == "reply" and each.quotable)
    return sum(map(len, told)) >= _CLOSING_REPLY


def _add_topic(occasion: Occasion, sources: Sources, topic: Topic, known: Sequence[Match], depth: int = 0) -> None:
    """Add the topic's exchanges, and those of whatever amended it. An amendment may itself have been amended."""
    _admit(occasion, sources, [(member, None) for member in topic.members])
    sources.verdicts |= topic.verdicts
    for member in reversed(topic.members):
        if _could_close(member.item):
            sources.closings.add(member.ref)
            break
    seed = sources.allowed.get(topic.seed.ref)
    if depth == _MOST_AMENDMENTS or seed is None or seed.vetted.conflicting:
        return
    later = amendment_of(occasion.tx, topic, known, index.Filter(outside_sessions=occasion.sessions_left_out))
    if later is None:
        return
    _admit(occasion, sources, [(later.match, None)])
    if later.match.ref in sources.allowed:
        amending = topic_of(occasion.tx, later.match, later.along)
        sources.amendments |= {member.ref: tuple(each.ref for each in amending.members) for member in topic.members}
        _add_topic(occasion, sources, amending, known, depth + 1)


def _add_latest(occasion: Occasion, sources: Sources, surest: Match) -> None:
    """Add the exchanges of the latest sessions that match best. "Fix the new option" names little of what it means."""
    history = timeline.of(occasion.tx)
    others = (span for name, span in history.spans.items() if name != occasion.session_id and name not in history.jobs)
    exchanges, least = [], surest.likeness * _HALF_AS_LIKE
    for span in heapq.nlargest(_LATEST_SESSIONS, others, key=lambda span: span.ended):
        first = span.last_position - _LATEST_EXCHANGES
        exchanges += neighbours.between(occasion.tx, span.session_id, first, span.last_position)
    found = [match for match in matches(occasion.tx, surest.asked, exchanges) if match.likeness >= least]
    best = heapq.nlargest(_MOST_LATEST, found, key=lambda match: match.likeness)
    _admit(occasion, sources, [(match, None) for match in best])


def widen(occasion: Occasion, sources: Sources, weighed: Sequence[Weighed]) -> None:
    """Add the topics of the surest sources: a prompt resembles the start of a talk, and the answer is at its end."""
    known = [each.match for each in weighed]
    seeds = [source.match for source in sources.leading()]
    covered: set[Ref] = set()
    topics = 0
    for seed in seeds:
        if seed.ref in covered or topics == _MOST_TOPICS:
            continue
        topic = topic_of(occasion.tx, seed, seeds)
        covered.update(member.ref for member in topic.members)
        topics += 1
        _add_topic(occasion, sources, topic, known)
        if is_research(seed.item) and seed.item.session_id:
            # Research tells how things stood before the work, so what its session went on to do comes with it.
            sequels = [
                each for each in known if each.ref.kind == "excerpt" and each.item.session_id == seed.item.session_id
            ]
            _admit(occasion, sources, [(each, None) for each in sequels[:1]])
    _add_latest(occasion, sources, weighed[0].match)
