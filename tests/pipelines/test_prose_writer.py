import json
import re
from datetime import timedelta

import pytest

from hardwon.errors import Unavailable
from hardwon.project import settings
from hardwon.project.entries import add, lifecycle
from hardwon.project.models import pipelines
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from tests.support.pipelines import OUTBOX, session
from tests.support.scripted_model import Refuse

BOUNCES = "Bounces are recorded in bounces.py and retried twice by the mail worker."


@pytest.fixture
def claims(box):
    for text in (OUTBOX, BOUNCES):
        add.add(box.open(), text, "convention")


def test_a_model_reorganises_the_context(box, model, claims):
    model.script(json.dumps({"text": "## Coding Conventions\n- All mail uses the outbox, which retries. (K001, K002)"}))
    assert "All mail uses the outbox, which retries." in compile_(box.open()).context_after
    assert all(part in model.requests[0].text for part in ("K001", OUTBOX, "Coding Conventions"))


@pytest.mark.parametrize("answer", [Refuse(429, "Slow down."), "Prose.", json.dumps({"text": "- Only one. (K001)"})])
def test_the_rules_write_the_context_when_the_model_fails_or_loses_a_claim(box, model, claims, answer):
    model.script(answer)
    context = compile_(box.open()).context_after
    assert (OUTBOX in context, BOUNCES in context, len(model.requests)) == (True, True, 1)


def test_a_model_summarises_a_session_that_has_just_ended_but_not_an_old_one(box, model):
    settings.change(box.open(), {"auto_narrative": True})
    work = (
        "Find out why the nightly export drops rows, and mend it.",
        "The cursor skipped ties, because it paged by time alone. It now sorts by id as well, and the export is whole.",
    )
    model.script(json.dumps({"text": "The nightly export dropped rows because its cursor skipped ties."}))
    session(
        box, "old", ("Work out why the invoice totals are a cent out.", work[1]), age=timedelta(days=9), finished=True
    )
    session(box, "new", work, finished=True)
    summaries = {found.session_id: found for found in lifecycle.list_entries(box.open()) if found.origin == "narrative"}
    assert "its cursor skipped ties" in summaries["new"].content
    assert (summaries["new"].confidence, len(model.requests)) == (0.4, 1)


def test_a_writer_gives_articles_until_its_first_failure_and_then_spends_nothing(box, model, claims):
    writer, cited = pipelines.writer(box.open()), lifecycle.list_entries(box.open())
    model.script(json.dumps({"text": "Mail is queued (K001, K002)."}), Refuse(500, "Oops."), "Unused.")
    assert writer.article("Mail", cited) == "Mail is queued (K001, K002)."
    for _ in range(2):
        with pytest.raises(Unavailable, match="HTTP 500"):
            writer.article("Mail", cited)
    assert (len(model.requests), BOUNCES in model.requests[0].text) == (2, True)


def test_a_compile_has_a_recurring_topic_written_in_prose_and_pays_for_it_once(box, model):
    def answer(request):
        cited = ", ".join(re.findall(r'"id": "(K\d+)"', request.text))
        is_article = '"topic"' in request.text
        return json.dumps({"text": f"{'All mail waits its turn' if is_article else '- Mail is queued'} ({cited})."})

    for text in (
        "The outbox checks the unsubscribe list before any mail leaves.",
        "The outbox swaps attachments over ten megabytes for a download link.",
        "The outbox is flushed by the mail worker once a minute.",
    ):
        add.add(box.open(), text, "discovery")
    model.script(answer, answer, answer)
    compile_(box.open())
    compile_(box.open())
    [article] = (page for page in pages.list_pages(box.open()) if page.page_type == "concept")
    assert "All mail waits its turn (K00" in pages.get_page(box.open(), article.slug).content
    assert len(model.requests) == 2
