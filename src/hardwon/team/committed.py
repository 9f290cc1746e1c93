"""Taking what has newly reached the default branch into the team's knowledge.

Each commit counts once for the whole team, whoever sees it first. Most only repeat what was done through hardwon
before, and such a commit must not undo what a teammate has done since.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from hardwon.checkout import default_branch, page_files
from hardwon.checkout.default_branch import Arrival
from hardwon.checkout.repository import Checkout
from hardwon.knowledge.forgotten import forgotten
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import text_history, texts
from hardwon.store.wiki.texts import Text
from hardwon.wiki import handwritten_texts, text_changes


@dataclass(frozen=True)
class Tip:
    """A commit of the default branch, its files' blobs by path, and the contents of the blobs that are needed."""

    checkout: Checkout
    commit: str
    files: Mapping[str, str]
    blobs: Mapping[str, bytes]

    def is_return(self, arrival: Arrival) -> bool:
        return default_branch.is_return(self.checkout, self.commit, arrival)


def is_news(before: object, after: object, line: Sequence[object], is_return: Callable[[], bool]) -> bool:
    """Whether a commit's change of a value is one that the team has not made. `line` is its values, oldest first."""
    if after in (before, line[-1]):
        return False
    if after not in line:
        return True
    places = [place for place, value in enumerate(line) if value == before]
    if places and after not in line[places[0] :]:
        return True
    # The team has been this way. Only a commit that itself goes back means to go there again.
    return (not places or after not in line[places[-1] :]) and is_return()


def _text_of(tx: Tx, tip: Tip, slug: str, blob: str | None) -> Text | None:
    """None if the blob is missing or cannot be read."""
    if blob is None:
        return Text(slug, deleted=True)
    file = page_files.from_blob(slug, tip.blobs[blob], slug) if blob in tip.blobs else None
    if file is None:
        return None
    barred = forgotten(tx)
    return handwritten_texts.redacted(tx, Text(slug, barred.scrub(file.title), barred.scrub(file.content)))


def _name_in(known: Sequence[str] | set[str], tip: Tip, text: Text) -> str:
    """The version under which the team knows a text, which may be that of its form without this machine's paths."""
    there = handwritten_texts.without_local_paths(tip.checkout, text).version
    return there if there in known and text.version not in known else text.version


def take_text(tx: Tx, tip: Tip, arrival: Arrival, slug: str) -> str | None:
    """Take in a page or the context. If it conflicts with what the team has, returns the page that holds it."""
    new = _text_of(tx, tip, slug, arrival.blob)
    found = (_text_of(tx, tip, slug, blob) for blob in arrival.earlier)
    earlier = [text for text in found if text is not None]
    if new is None or not (new.deleted or new.content):
        return None
    known = handwritten_texts.team_versions(tx, slug)
    bases = [text for text in earlier if not text.deleted and _name_in(known, tip, text) in known]
    base = bases[0] if bases else next(reversed(earlier), Text(slug, deleted=True))
    if earlier and earlier[0].deleted:
        base = earlier[0]
    line = [*texts.earlier_versions(tx, slug), texts.get(tx, slug).version]
    for blob in arrival.amended:
        # The team still has what this commit said before it was amended, so the new form takes its place.
        amended = _text_of(tx, tip, slug, blob)
        if amended and _name_in(known, tip, amended) == line[-1]:
            base = amended
    after = _name_in(known, tip, new)
    if after in known and after not in line and not tip.is_return(arrival):
        # It was merged with a teammate's edit, or set aside, when it was saved.
        return None
    if not is_news(_name_in(known, tip, base), after, line, lambda: tip.is_return(arrival)):
        return None
    if _name_in(known, tip, base) == line[-1]:
        base = texts.get(tx, slug)
    text_changes.remember(tx, base)
    record = text_changes.record_of(tx, new, "committed", base.version)
    return text_changes.take_in(tx, record, base)


def note_text(tx: Tx, tip: Tip, arrival: Arrival, slug: str) -> None:
    """Note a text that the team has heard, perhaps only on the way to a later one, so that its file says nothing."""
    text = _text_of(tx, tip, slug, arrival.blob)
    if text and not text.deleted and handwritten_texts.has_own_words(tx, tip.checkout, text):
        record = text_changes.record_of(tx, text, "committed")
        text_history.add(tx, replace(record, author="", time=arrival.time, aside=True, state="local"))
