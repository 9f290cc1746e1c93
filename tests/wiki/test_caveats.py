"""A claim in doubt is held back or labelled wherever the wiki shows it."""

import pytest

from hardwon.project.entries import add, lifecycle
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.project.wiki.health import health
from hardwon.project.wiki.publish import export_wiki, publish
from hardwon.wiki.session_brief import briefing
from tests.support.wiki import MONEY, SAFARI, STRIPE, ScriptedWriter, learn, shown, without_vectors

REFUNDS = "Stripe refunds are issued only by `pay/refunds.py`, after the ledger row is written."


@pytest.fixture(autouse=True)
def project(box):
    without_vectors(box)
    box.commit(files={"pay/refunds.py": "LIMIT = 1\n"})
    for text in STRIPE:
        learn(box, text)


def lines_citing(box, words):
    """The lines with these words, in the context, the pages and both copies."""
    ws = box.open()
    publish(ws)
    files = [*export_wiki(ws, box.root / "site"), *(box.repo / "docs/wiki").rglob("*.md")]
    texts = [shown(box), *(page.content for page in pages.all_pages(ws).values()), *(f.read_text() for f in files)]
    return [line for text in texts for line in text.splitlines() if words in line]


def brief(box):
    ws = box.open()
    with ws.db.read() as tx:
        return briefing(tx, ws.checkout, ws.settings).text


def gaps(box, kind):
    return " ".join(gap.text for gap in health(box.open()).gaps if gap.kind == kind)


@pytest.mark.parametrize("writer", [None, ScriptedWriter()])
def test_a_claim_called_wrong_is_held_back_until_it_is_confirmed(box, writer):
    compile_(box.open(), writer=writer)
    assert len(lines_citing(box, "pinned to version 9")) >= 9
    lifecycle.give_feedback(box.open(), "K003", "wrong", "It is on 10.")
    assert lines_citing(box, "pinned to version 9") == []
    assert "version 9" not in brief(box)
    assert "held back as wrong or outdated (K003)" in gaps(box, "unverified")
    lifecycle.refresh(box.open(), 3)
    assert "version 9" in shown(box)


def test_a_claim_called_wrong_before_a_compile_gets_no_node(box):
    lifecycle.give_feedback(box.open(), "K003", "outdated", "It is on 10.")
    assert compile_(box.open()).entries_compiled == 2


def test_a_claim_whose_code_has_gone_gets_no_node_that_check_would_refuse(box):
    add.add(box.open(), REFUNDS, "decision")
    box.git("rm", "-q", "pay/refunds.py")
    box.commit()
    done = compile_(box.open())
    assert (done.entries_compiled, "K004 waits because pay/refunds.py is gone" in done.notices[0]) == (3, True)
    lifecycle.refresh(box.open(), 4)
    assert compile_(box.open()).entries_compiled == 1
    box.must("check")


@pytest.mark.parametrize("writer", [None, ScriptedWriter()])
def test_a_claim_whose_code_has_changed_says_so_in_every_place(box, writer):
    add.add(box.open(), REFUNDS, "decision")
    compile_(box.open(), writer=writer)
    assert "changed since" not in shown(box)
    box.write("pay/refunds.py", "LIMIT = 2\n")
    lines = lines_citing(box, "refunds are issued")
    assert len(lines) >= 9
    assert all(line.endswith("(code changed since: `pay/refunds.py`)") for line in lines)
    assert "K004" in gaps(box, "unverified")
    assert pages.save_context(box.open(), shown(box)).context.hand_written == ""


def test_what_was_learnt_on_another_branch_waits_for_the_merge(box):
    box.git("checkout", "-qb", "cents")
    box.commit(files={"money.py": "CENTS = True\n"})
    add.add(box.open(), MONEY, "decision")
    box.git("checkout", "-q", "main")
    done = compile_(box.open())
    assert (done.entries_compiled, "K004 waits until the branch cents" in done.notices[0]) == (3, True)
    box.git("checkout", "-q", "cents")
    compile_(box.open())
    box.git("checkout", "-q", "main")
    lines = lines_citing(box, "integer cents")
    assert lines
    assert all(line.endswith("(from the unmerged branch `cents`)") for line in lines)
    box.git("merge", "-q", "cents")
    assert "unmerged" not in shown(box)


def test_a_fixed_bug_is_never_a_current_issue(box):
    learn(box, SAFARI, "bug", tags=("fixed",))
    compile_(box.open())
    assert lines_citing(box, "Known Issues") == []
    assert f"## Fixed Bugs & Their Causes\n\n- {SAFARI}" in shown(box)
    assert "- Fixed: Safari" in shown(box)
    assert "Safari" not in brief(box)


def test_health_names_what_is_unreviewed_or_missing_and_keeps_its_score(box):
    learn(box, MONEY, origin="capture", claim_class="evidence")
    compile_(box.open())
    assert health(box.open()).score == 100
    assert "(K004)" in gaps(box, "unreviewed")
    assert all(words in gaps(box, "missing") for words in ("Nobody has written an overview", "no coding conventions"))
    lifecycle.refresh(box.open(), 4)
    pages.save_context(box.open(), "A shop. Build it with make, and test it with make check. `pay/` has payments.")
    assert gaps(box, "unreviewed") == ""
    assert "does not say how to release it." in gaps(box, "missing")
