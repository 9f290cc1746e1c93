"""Later beats earlier: finding what was said afterwards, in any session or commit, that changed a matched topic.

The prompt resembles the first conversation on its subject. The one that amended it may look nothing like the
prompt, so it is looked for from the first one's conclusion.
"""

import math
from collections.abc import Sequence, Set
from dataclasses import dataclass, replace
from datetime import timedelta

from hardwon.model import Entry, Excerpt
from hardwon.recall.items import Item, is_research, load, said_at, terms_of
from hardwon.recall.match.relevance import Match, matches, nearest
from hardwon.recall.match.topics import Subject, Topic
from hardwon.store import index
from hardwon.store.engine.database import Tx
from hardwon.store.sessions import neighbours
from hardwon.text.english.sentence_kinds import EVERYDAY, NOW, STEERING, SUMS_UP, TAKES_BACK

SAME_SUBJECT = 0.5
# However differently it is worded, an amendment has something to do with the prompt.
_LEAST_LIKENESS = 0.45
_LOOKED_AT = 4
# A term in at most this many items, or in this share of them, ties two statements together.
_RARE = 10
_RARE_SHARE = 0.02
_MOST_TERMS = 150
# A conversation of no more distinct terms than this is about one thing.
_BRIEF = 120
# Of closeness in meaning and in terms, added up. Naming the same identifier as the prompt counts toward it.
_REVISITS = 0.64
_NAMED = 0.2
_AROUND = 3
# Of a long exchange, only this many characters at the start of the request and at the end of the reply can amend.
_AN_END = 800
_ONE_LINE = 16
_SAME_REMARK = 0.4
_SAME_BREATH = timedelta(minutes=10)


@dataclass(frozen=True)
class Amendment:
    """`along` are the exchanges around it that are on the same subject."""

    match: Match
    closeness: float
    along: tuple[Match, ...] = ()


def _concluded(topic: Topic) -> Subject:
    last = topic.members[-1]
    terms = topic.subject.terms | (last.passages[-1].terms - EVERYDAY if last.passages else frozenset())
    if topic.subject.vector is None or last.vectors is None:
        return Subject(None, terms)
    blend = topic.subject.vector + 0.6 * last.vectors[-1]
    return Subject(blend / math.sqrt(blend @ blend), terms)


def _could_amend(item: Item) -> bool:
    """A quick look at the text, which spares most items from being cut into passages."""
    if is_research(item):
        return False
    if isinstance(item, Entry):
        return bool(TAKES_BACK.search(item.content) or NOW.search(item.content))
    if item.kind == "commit" or len(item.said) + len(item.reply) <= 2 * _AN_END:
        return True
    closing = item.reply[-_AN_END:]
    return bool(TAKES_BACK.search(item.said, 0, _AN_END) or (TAKES_BACK.search(closing) and SUMS_UP.search(closing)))


def _takes_back(later: Match, subject: Subject, ties: Set[str]) -> bool:
    """The words of change must be on the subject, and the person's or a summing-up: an agent changes things all day."""
    item = later.item
    if len(later.passages) <= 3:
        return any(TAKES_BACK.search(passage.text) for passage in later.passages)
    for at, passage in enumerate(later.passages):
        vector = None if later.passage_vectors is None else later.passage_vectors[at : at + 1]
        settles = isinstance(item, Entry) or item.kind == "commit" or SUMS_UP.search(passage.text)
        changes = (settles or (passage.part == "said" and at < 2)) and TAKES_BACK.search(passage.text)
        if changes and len(ties & passage.terms) > 1 and subject.closeness(vector, passage.terms) >= SAME_SUBJECT:
            return True
    return False


def _is_remark(said: Sequence[Match]) -> bool:
    """A line that a person said or taught. Commits of one line are too many, and all change something."""
    is_commit = any(isinstance(each.item, Excerpt) and each.item.kind == "commit" for each in said)
    return not is_commit and sum(len(each.terms) for each in said) <= _ONE_LINE


def _announced(later: Match, topic: Topic, subject: Subject, rare: Set[str]) -> Amendment | None:
    """It is on the subject, and says that something changes."""
    closeness = subject.closeness(later.vectors, later.terms)
    if _is_remark(topic.members) and _is_remark([later]):
        # Two one-line rules have few words to share, and the new choice is just what the prompt does not name.
        changes = any(TAKES_BACK.search(each.text) or NOW.search(each.text) for each in later.passages)
        on_subject = closeness >= _SAME_REMARK and bool(subject.terms & later.terms)
        return Amendment(later, closeness) if changes and on_subject else None
    if later.likeness < _LEAST_LIKENESS or closeness < SAME_SUBJECT:
        return None
    asked = topic.seed.asked
    asked_about = {term for member in topic.members for term in member.terms & asked.weights.keys()}
    ties = rare & later.terms & (subject.terms | asked_about)
    tied = len(ties) + bool(ties & asked.names) > 1
    return Amendment(later, closeness) if tied and _takes_back(later, subject, ties) else None


def _revisited(tx: Tx, later: Match, subject: Subject, told: Set[str], rare: Set[str]) -> Amendment | None:
    """People seldom say that they are amending a rule. A brief return to a settled subject is its latest word."""
    if not isinstance(later.item, Excerpt) or len(later.terms) > _BRIEF or not rare & later.terms:
        return None
    window = neighbours.around(tx, later.item, _AROUND, _AROUND)
    terms = frozenset[str]().union(*terms_of(tx, window).values()) - EVERYDAY - STEERING
    ties, named = rare & terms, bool(rare & terms & later.asked.names)
    if len(terms) > _BRIEF or len(ties) + named < 3:
        return None
    found = [(subject.closeness(each.vectors, each.terms), each) for each in matches(tx, later.asked, window)]
    closeness, best = max(found, key=lambda pair: pair[0])
    if closeness + len(ties) / math.sqrt(len(told) * len(terms)) + _NAMED * named < _REVISITS:
        return None
    return Amendment(best, closeness, tuple(each for _, each in found if rare & each.terms))


def _comes_after(later: Item, topic: Topic) -> bool:
    session, gap = topic.seed.item.session_id, said_at(later) - topic.time
    return gap > (_SAME_BREATH if session and later.session_id == session else timedelta(0))


def amendment_of(tx: Tx, topic: Topic, known: Sequence[Match], only: index.Filter) -> Amendment | None:
    """What is most likely to amend or reverse the topic. `known` are the prompt's other candidates."""
    if is_research(topic.seed.item):
        return None
    asked, subject = topic.seed.asked, _concluded(topic)
    told = frozenset[str]().union(*(member.terms for member in topic.members)) - EVERYDAY - STEERING
    # Of a long conversation, only the conclusion and what the prompt asks about.
    telling = told if len(told) <= _MOST_TERMS else told & asked.weights.keys()
    counts, size = index.frequencies(tx, subject.terms | telling), index.size(tx)
    most = max(min(_RARE, 4 + size / 20), _RARE_SHARE * size)
    rare = {term: count for term, count in counts.items() if count <= most}
    later = replace(only, since=topic.time + timedelta(seconds=1), standings=index.Filter.standings)
    hits = nearest(tx, asked, subject.vector, later, _LOOKED_AT, SAME_SUBJECT)
    if subject.vector is None:
        hits += index.matching(tx, counts, later, _LOOKED_AT, postings=1000)
    elif isinstance(topic.seed.item, Excerpt):
        # An entry states one thing, which its vector stands for. A conversation also goes by the names in it.
        hits += index.matching(tx, rare, later, _LOOKED_AT, postings=1000)
    unseen = load(tx, {hit.ref for hit in hits} - {each.ref for each in known}).values()

    def is_candidate(item: Item) -> bool:
        return _comes_after(item, topic) and _could_amend(item)

    candidates = [each for each in known if is_candidate(each.item)] + matches(tx, asked, filter(is_candidate, unseen))
    found = []
    for each in candidates:
        amendment = _revisited(tx, each, subject, told or subject.terms, rare.keys())
        if amendment is None:
            amendment = _announced(each, topic, subject, rare.keys())
        if amendment and _comes_after(amendment.match.item, topic):
            found.append(amendment)
    return max(found, key=lambda amendment: amendment.closeness, default=None)
