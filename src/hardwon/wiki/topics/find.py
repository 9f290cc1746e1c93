"""Finding the topics that recur among claims, and naming them."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

from hardwon.checkout.page_files import is_slug
from hardwon.model import Entry
from hardwon.store.wiki.renderings import Topic
from hardwon.wiki.topics.names import TITLE, Phrase, phrases_of

if TYPE_CHECKING:
    from hardwon.wiki.topics.clusters import Meanings

LEAST_CLAIMS = 3
MOST_TOPICS = 40
_MOST_WEIGHED = 400
_MOST_NAMES = 40
_VERB_ENDINGS = ("ate", "ize", "ise", "ify")
_LEAST_FIT = 0.33
# The same for a word that the claims share, which need only not be beside their point.
_LEAST_FIT_OF_SHARED = 0.15

_Found = tuple[str, set[int]]


def _slug(title: str) -> str:
    name = re.sub(r"[\W_]+", "-", title.casefold().replace("++", "pp").replace("#", "sharp")).strip("-")[:50].strip("-")
    return f"concept/{name}" if is_slug(f"concept/{name}") else f"concept/{name}topic"


def _prominent_in(phrase: Phrase) -> set[int]:
    return {number for number, weight in phrase.weights.items() if weight >= TITLE}


def _strength(phrase: Phrase, members: set[int]) -> float:
    """How good a topic the phrase is. Each further claim adds less, lest a broad word swallow precise ones."""
    prominence = sum(phrase.weights[number] for number in members) / len(members)
    form = 1.0
    if len(phrase.key) > 1:
        form = 1.3
    elif phrase.title.endswith(_VERB_ENDINGS):
        form = 0.7
    return prominence * math.log2(1 + len(members)) * form


def _is_a_name(phrase: Phrase) -> bool:
    if phrase.is_too_broad:
        return False
    return phrase.noun_signs * 2 >= len(phrase.weights) and not re.search(r"[^e]ed$", phrase.title)


def _is_new(members: set[int], found: Sequence[_Found]) -> bool:
    """Whether a page on these claims would tell a reader more than the pages that there are."""
    elsewhere = set[int]().union(*(members & others for _, others in found))
    return len(members - elsewhere) >= max(1, len(members) // 4) and all(
        len(members & others) < 0.6 * len(members) for _, others in found
    )


def _fullest_name(phrase: Phrase, members: set[int], longer: Sequence[Phrase]) -> str:
    """`Rate limits` rather than `Rate`, when most of the claims say so."""
    within = [
        other
        for other in longer
        if set(phrase.key) < set(other.key) and len(members & other.weights.keys()) >= 0.6 * len(members)
    ]
    return max(within, key=lambda other: (len(other.key), len(other.weights)), default=phrase).title


def _is_their_subject(phrase: Phrase, members: set[int], meanings: "Meanings | None") -> bool:
    """Whether these claims are about the phrase, or merely share it. A tag or a proper name is taken on trust."""
    is_proper = not any(spelling.islower() for spelling in phrase.spellings)
    if meanings is None or is_proper or len(phrase.tagged) >= LEAST_CLAIMS:
        return True
    fit = meanings.fit([phrase.title], members)
    return fit is None or fit[0] >= _LEAST_FIT_OF_SHARED


def _by_words(
    phrases: Sequence[Phrase], total: int, meanings: "Meanings | None", known_titles: set[str]
) -> list[_Found]:
    # In all but the smallest wikis, what more than half of the claims mention is the project itself.
    most = total if total < 20 else total // 2
    recurring = [(phrase, _prominent_in(phrase)) for phrase in phrases if _is_a_name(phrase)]
    recurring = [(phrase, members) for phrase, members in recurring if LEAST_CLAIMS <= len(members) <= most]
    recurring.sort(key=lambda pair: (-_strength(*pair), pair[0].key))
    weighed = []
    for phrase, members in recurring[:_MOST_WEIGHED]:
        core, closeness = meanings.core(members) if meanings else (members, None)
        if len(phrase.tagged) >= LEAST_CLAIMS:
            core = phrase.tagged
        if len(core) >= LEAST_CLAIMS:
            score = _strength(phrase, core) * (closeness or 0.35) * (2 if phrase.title in known_titles else 1)
            weighed.append((score, phrase, core))
    longer = [phrase for phrase, _ in recurring[: 5 * _MOST_WEIGHED] if len(phrase.key) > 1]
    found: list[_Found] = []
    # Tags come first: somebody chose them as subjects.
    for _, phrase, core in sorted(weighed, key=lambda row: (len(row[1].tagged) < LEAST_CLAIMS, -row[0])):
        if len(found) < MOST_TOPICS and _is_new(core, found) and _is_their_subject(phrase, core, meanings):
            found.append((_fullest_name(phrase, core, longer), core | (meanings.near(core) if meanings else set())))
    return found


def _name_for(group: Sequence[Entry], meanings: "Meanings") -> str | None:
    """The group's own phrase that best suits all of it. What no phrase describes is no topic."""
    names = [phrase for phrase in phrases_of(group, least=1) if _is_a_name(phrase)]
    names = sorted(names, key=lambda phrase: (-len(phrase.weights), len(phrase.key)))[:_MOST_NAMES]
    fits = meanings.fit([phrase.title for phrase in names], [claim.id for claim in group])
    if fits is None:
        return names[0].title if names and len(names[0].weights) > 1 else None
    suited = [
        (fit + 0.1 * len(phrase.weights) / len(group), phrase.title)
        for fit, phrase in zip(fits, names, strict=True)
        if fit >= _LEAST_FIT
    ]
    return max(suited)[1] if suited else None


def _keeping_names(found: Sequence[_Found], earlier: Sequence[Topic], present: set[int]) -> Iterator[Topic]:
    """The found topics. One that is mostly an earlier one keeps its slug and title, so that links go on working."""
    overlaps = []
    for place, (title, members) in enumerate(found):
        for topic in earlier:
            old = present.intersection(topic.members)
            if topic.slug == _slug(title) or len(old & members) > len(old) / 2:
                overlaps.append(
                    (topic.slug == _slug(title), len(old & members) / len(old | members), -place, topic.slug)
                )
    names = {topic.slug: topic.title for topic in earlier}
    heirs: dict[int, str] = {}
    for _, _, place, slug in sorted(overlaps, reverse=True):
        if -place not in heirs and slug not in heirs.values():
            heirs[-place] = slug
    taken = set(heirs.values())
    for place, (title, members) in enumerate(found):
        if place in heirs:
            yield Topic(heirs[place], names[heirs[place]], tuple(sorted(members)))
        elif _slug(title) not in taken:
            taken.add(_slug(title))
            yield Topic(_slug(title), title, tuple(sorted(members)))
    # Somebody may have linked to an earlier topic, so it stays for as long as it has its claims.
    for topic in earlier:
        old = present.intersection(topic.members)
        if topic.slug not in taken and len(taken) < MOST_TOPICS and len(old) >= LEAST_CLAIMS:
            taken.add(topic.slug)
            yield Topic(topic.slug, topic.title, tuple(sorted(old)))


def find_topics(claims: Sequence[Entry], meanings: "Meanings | None", earlier: Sequence[Topic] = ()) -> list[Topic]:
    by_id, phrases = {claim.id: claim for claim in claims}, phrases_of(claims, LEAST_CLAIMS)
    too_broad = {phrase.title for phrase in phrases if phrase.is_too_broad}
    earlier = [topic for topic in earlier if topic.title not in too_broad]
    found = _by_words(phrases, len(claims), meanings, {topic.title for topic in earlier})
    if meanings and len(found) < MOST_TOPICS:
        # A finding covers many subjects, so its vector is close to everything in the project.
        single = {claim.id for claim in claims if not claim.facts}
        groups = meanings.groups(single.difference(*(members for _, members in found)), LEAST_CLAIMS)
        for group in islice(groups, MOST_TOPICS - len(found)):
            if name := _name_for([by_id[number] for number in group], meanings):
                found.append((name, set(group)))
    return sorted(_keeping_names(found, earlier, set(by_id)), key=lambda topic: topic.slug)
