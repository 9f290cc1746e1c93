"""A person's save of a page or of the context: into the store, its history and the checkout's file."""

from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from hardwon.checkout import links, page_files
from hardwon.checkout.repository import Checkout
from hardwon.errors import Refused
from hardwon.store import project_state
from hardwon.store.engine.database import Tx
from hardwon.store.wiki import texts
from hardwon.store.wiki.text_history import Action
from hardwon.store.wiki.texts import ABSENT, Text
from hardwon.wiki import handwritten_texts, text_changes
from hardwon.wiki.handwritten_texts import redacted


class EditConflict(Refused):
    """Somebody else changed the same lines, or the title, since the writer read the text; or deleted it.

    `marked` is the merged text, with both sides of each conflict between markers like git's.
    """

    def __init__(self, ours: Text, theirs: Text, version: str, merged: text_changes.MergedText) -> None:
        what = f"The page {ours.slug}" if ours.slug else "The context's hand-written part"
        super().__init__(
            f"{what} has changed since you read it, and the two edits cannot be merged.",
            "Nothing was saved. Read it again, and apply your change to that.",
            version=version,
            theirs=vars(theirs),
            yours=vars(ours),
        )
        self.ours, self.theirs, self.version = ours, theirs, version
        self.marked, self.title_conflict = merged.text.content, merged.title_conflict


def text_as_read(tx: Tx, checkout: Checkout | None, slug: str, version: str) -> Text | None:
    """The text that a writer started from, if the history or the branch's commits have it."""
    found = text_changes.earlier_text(tx, slug, version)
    if found is None and checkout:
        committed = page_files.committed_texts(checkout, slug)
        found = next((text for text in committed if text.version == version), None)
    return found


def _as_if_saved(tx: Tx, text: Text) -> Text:
    """So that what a save does to any text is not taken for the writer's edit."""
    safe = redacted(tx, text)
    return replace(safe, content=links.portable(tx, safe.content))


def with_changes_since(tx: Tx, base: Text | None, ours: Text, current: Text, version: str) -> Text:
    """An edit of `base`, merged with what has made that `current`, of `version`. May raise `EditConflict`."""
    theirs = _as_if_saved(tx, current)
    merged = text_changes.merge(_as_if_saved(tx, base or Text(ours.slug, deleted=True)), ours, theirs)
    if not merged.clean or (base is None and ours.version != theirs.version):
        raise EditConflict(ours, theirs, version, merged)
    return merged.text


def _written_key(checkout: Checkout) -> str:
    return f"wiki.written:{checkout.root}"


def note_written(tx: Tx, checkout: Checkout, text: Text) -> None:
    """Note which version this checkout's file was last given, as an edit by hand will start from that."""
    written = project_state.get(tx, _written_key(checkout), {})
    project_state.put(tx, _written_key(checkout), written | {text.slug: text.version})


def ancestor(tx: Tx, checkout: Checkout, file: Text) -> Text:
    """The team's version that a file's own words were added to: the most alike of those that the file has held."""
    known = handwritten_texts.team_versions(tx, file.slug)
    held = []
    written = project_state.get(tx, _written_key(checkout), {}).get(file.slug, ABSENT)
    last_written = text_changes.earlier_text(tx, file.slug, written)
    if last_written and not last_written.deleted:
        held.append(last_written)
    for text in page_files.committed_texts(checkout, file.slug):
        forms = handwritten_texts.kept_forms(tx, checkout, text)
        if not known.isdisjoint(form.version for form in (text, *forms)):
            held.append(forms[0])
            break
    lines = redacted(tx, file).content.splitlines()

    def likeness(text: Text) -> float:
        return SequenceMatcher(None, text.content.splitlines(), lines).quick_ratio()

    return max(held, key=likeness, default=Text(file.slug, deleted=True))


def keeping_unshown_lines(tx: Tx, file: Text, text: Text) -> Text | None:
    """`text` with the lines that only the file has as they are, such as a private span. None if it changes those."""
    if file.deleted or text.deleted:
        return text if redacted(tx, file) == file else None
    merged = text_changes.merge(redacted(tx, file), text, file)
    return merged.text if merged.clean else None


@dataclass(frozen=True)
class Outcome:
    """`kept_as` is the page that holds the text if it conflicts with a teammate's.

    `dropped_unshown` says that the file had words that are redacted when shown, and has them no longer.
    """

    kept_as: str | None = None
    dropped_unshown: bool = False


def save(tx: Tx, checkout: Checkout | None, text: Text, action: Action) -> Outcome:
    """Keep a prepared text, or a deletion. The file goes last, so that a failure to write it undoes the rest."""
    stored = texts.get(tx, text.slug)
    if checkout is None:
        if text.version != stored.version:
            text_changes.put(tx, text, action)
        return Outcome()
    file = handwritten_texts.in_file(checkout, text.slug)
    if text.version == file.version == stored.version:
        return Outcome()
    text_changes.remember(tx, redacted(tx, file), file.version)
    kept_as = None
    is_edit_of_file = action != "restored" and text_changes.is_shared(tx) and text.version != stored.version
    if is_edit_of_file and handwritten_texts.has_own_words(tx, checkout, file):
        # The writer was shown the file, which may lack what teammates have saved since.
        base = ancestor(tx, checkout, file)
        text_changes.remember(tx, base)
        kept_as = text_changes.take_in(tx, text_changes.record_of(tx, text, action, base.version), base)
        if not (kept_as or text.deleted):
            text = texts.get(tx, text.slug)
    else:
        text_changes.put(tx, text, action)
    note_written(tx, checkout, text)
    whole = keeping_unshown_lines(tx, file, text)
    if (whole or text).version != file.version:
        page_files.write(checkout, whole or text)
    return Outcome(kept_as, dropped_unshown=whole is None)
