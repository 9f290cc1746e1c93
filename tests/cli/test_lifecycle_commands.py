from hardwon.project.entries import lifecycle
from tests.support.drafts import exchange
from tests.support.keys import github_token

THIRTY, SIXTY = (f"The payment gateway timeout is {n}s for every request." for n in (30, 60))
RULE = "Always use pnpm instead of npm for installing packages."


def test_an_entry_goes_through_its_life(run):
    assert "Redacted before storing: github-pat" in run("add", "-", "-t", "bug", stdin=f"Try {github_token()}")
    assert run("add", RULE, "--type", "convention", "--json")["claim_class"] == "claim"
    assert [entry["id"] for entry in run("entries", "--pending", "--json")] == [2]
    assert run("pin", "K2", "--json")["pinned"]
    assert "claim, pinned" in run("entries")
    assert "Refreshed K002" in run("refresh", "2")
    assert "K001 is a claim" in run("promote", "1")
    assert "superseded by K002" in run("supersede", "1", "2", "--reason", "Revoked.")
    assert "No longer injected" in run("feedback", "2", "wrong", "We use bun.")
    assert "We use bun." in run("detail", "K002")
    assert run("dismiss", "2", "--json")["dismissed"]
    assert "Restored K002 (claim)" in run("dismiss", "2", "--undo")
    assert run("dismiss-stale", "--json")["dismissed_count"] == 0
    assert "This erases 1 entry (K002)" in run("forget", "--matching", "pnpm", "--dry-run")
    assert run("forget", "K2", "--json") == {"erased": ["K002"], "still_held_by": [], "dismissed": ["K001"]}


def test_a_conflict_is_shown_and_settled(run):
    run("add", THIRTY, "-t", "decision")
    assert "conflicts with K001" in run("add", SIXTY, "-t", "decision")
    assert "60s against 30s" in run("conflicts")
    assert "K002 supersedes K001" in run("resolve", "C1", "replace")
    assert "C1 is open" in run("resolve", "C1", "undo")
    assert "K002 is dismissed" in run("resolve", "C1", "reject")
    assert "It contradicts K001 (C2)" in run("dismiss", "K2", "--undo")
    assert "That ends the conflict C2." in run("edit", "K2", "--text", RULE)
    assert run("conflicts", "--json") == []


def test_review_asks_about_each_item_and_outlasts_a_wrong_answer(run, ws):
    for text in (THIRTY, SIXTY, RULE):
        run("add", text, "-t", "decision")
    exchange(ws, "Why is login slow?", "DNS.")
    for name, kind in (("K3", "outdated"), ("K3", "wrong"), ("X1", "wrong")):
        run("feedback", name, kind, "Not so.")
    assert "outdated" in run("review")
    answers = "?\no\nr\nK99\nwhy\ne\nAlways use bun for installing packages.\nk\n"
    assert "Nothing left to review." in run("review", "--ask", stdin=answers)
    assert lifecycle.get_entry(ws, 2).dismissed
    assert lifecycle.get_entry(ws, 3).content == "Always use bun for installing packages."


def test_an_export_can_be_piped_into_another_project(box, run, monkeypatch):
    run("add", RULE, "-t", "convention")
    exported = run("export")
    (box.root / "other").mkdir()
    monkeypatch.chdir(box.root / "other")
    assert "Imported 1 entry." in run("import", "-", stdin=exported)
    assert "Wrote" in run("export", "--wiki", "site")
