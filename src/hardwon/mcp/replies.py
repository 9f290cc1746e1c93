"""Results as compact text."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from hardwon.model import Entry
from hardwon.text.dates import local_day
from hardwon.text.plain import counted

if TYPE_CHECKING:
    from hardwon.project.wiki.compile import Compiled
    from hardwon.project.wiki.health import Health
    from hardwon.project.wiki.pages import Context, PageSummary, Saved

MOST_PENDING = 20
_MOST_PAGES = 100

_CONTRIBUTING = (
    "## Contributing\n"
    "Record a decision, convention or fix with `add_knowledge`, and longer writing with `update_wiki_page`. "
    "Correct what is wrong with `feedback`. Compile only when the user agrees."
)


def _result(result: Mapping[str, Any]) -> str:
    about = (result["project"], result["source"], str(local_day(result["time"])), *result["marks"])
    heading = "" if result["title"].rstrip("….") in result["text"] else f" {result['title']}"
    return f"[{result['id']}]{heading} ({', '.join(filter(None, about))})\n{result['text']}"


def found(reply: Mapping[str, Any], offset: int) -> str:
    results = [_result(result) for result in reply["results"]]
    more = [f"More with offset={offset + len(results)}."] if reply["more"] else []
    return "\n\n".join([*(results or ["No results."]), " ".join([*reply["notes"], *more])]).strip()


def page_list(pages: Sequence["PageSummary"]) -> str:
    lines = [f"{page.slug}: {page.title} ({page.page_type}, {counted(page.word_count, 'word')})" for page in pages]
    return (
        "\n".join(lines) or "There are no pages yet. A compile makes them from claims, and `update_wiki_page` by hand."
    )


def context(document: "Context", pages: Sequence["PageSummary"], pending: Sequence[Entry], count: int) -> str:
    parts = [document.context_document.strip() or "Nothing has been compiled yet.", *document.problems]
    if pages:
        rest = f"\n{len(pages) - _MOST_PAGES} more: `list_wiki_pages`." if len(pages) > _MOST_PAGES else ""
        parts.append(f"## Pages\n{page_list(pages[:_MOST_PAGES])}{rest}")
    if pending:
        lines = [f"- [{claim.label}] {claim.title}{'' if claim.reviewed else ' (unreviewed)'}" for claim in pending]
        parts.append("\n".join([f"## Pending claims ({count})", *lines]))
    return "\n\n".join([*parts, _CONTRIBUTING])


def saved(result: "Saved") -> str:
    page = result.page
    return " ".join(
        [
            f"{'Created' if result.created else 'Updated'} {page.slug} ({counted(page.word_count, 'word')}).",
            *result.notices,
        ]
    )


def health(state: "Health") -> str:
    summary = (
        f"Score {state.score}/100. {state.total_entries} entries: {state.compiled_entries} compiled, "
        f"{state.pending_entries} pending, {state.stale_entry_count} stale, {state.dismissed_entries} dismissed."
    )
    consent = ["Tell the user what is pending, and compile only if they agree."] if state.pending_entries else []
    gaps = [f"- {gap.kind.capitalize()}: {gap.text}" for gap in state.gaps]
    return "\n".join([summary, *(f"- {advice}" for advice in state.recommendations), *gaps, *consent])


def compiled(result: "Compiled") -> str:
    if result.id is None:
        return " ".join(["Nothing was pending, so nothing changed.", *result.notices])
    done = f"Compiled {result.entries_compiled} entries. The user can review and commit .ai/knowledge-base/."
    return " ".join([done, *result.notices])
