from hardwon.project.entries import add
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_, rebuild
from hardwon.project.wiki.health import health
from tests.support.sandbox import Sandbox
from tests.support.wiki import MONEY, SAFARI, STRIPE, TIMES, learn, node, shown, slugs


def test_a_fresh_clone_has_the_whole_wiki_with_no_set_up_and_stays_clean(box, tmp_path):
    first, *_ = (learn(box, text) for text in STRIPE)
    compile_(box.open())
    pages.save_context(box.open(), "We sell socks.")
    pages.save_page(box.open(), "payments", f"Start with {first.label}.")
    box.commit()

    mate = Sandbox(tmp_path / "mate", clone_of=box)
    assert shown(mate).startswith("We sell socks.") and all(text in shown(mate) for text in STRIPE)
    assert slugs(mate) == slugs(box) == ["key-decisions", "concept/stripe", "payments"]
    assert pages.get_page(mate.open(), "payments").entry_count == 1
    assert health(mate.open()).score == 100
    assert compile_(mate.open()).id is None and rebuild(mate.open()).entries_compiled == 3
    assert mate.git("status", "--porcelain") == ""


def test_a_node_takes_effect_as_it_is_added_edited_and_deleted(box):
    path = node(box, "cents", MONEY)
    box.commit()
    assert MONEY in shown(box)
    node(box, "cents", TIMES)
    assert TIMES in shown(box) and MONEY not in shown(box)
    path.unlink()
    assert (shown(box), slugs(box)) == ("", [])


def test_each_worktree_sees_its_own_claims_and_pages(box, tmp_path):
    node(box, "cents", MONEY)
    box.commit()
    box.git("worktree", "add", "-q", "-b", "old", str(tmp_path / "old"))
    node(box, "cents", TIMES)
    node(box, "safari", SAFARI)
    pages.save_page(box.open(), "notes", "Only on main.")
    box.commit()
    for _ in range(2):
        assert TIMES in shown(box) and SAFARI in shown(box) and MONEY not in shown(box)
        there = pages.get_context(box.open(tmp_path / "old")).context_document
        assert MONEY in there and TIMES not in there and SAFARI not in there
    assert [page.slug for page in pages.list_pages(box.open(tmp_path / "old"))] == ["coding-conventions"]


def test_a_claim_superseded_on_another_branch_still_holds_on_this_one(box):
    node(box, "cents", MONEY)
    box.commit()
    box.git("checkout", "-q", "-b", "next")
    node(box, "cents", MONEY, superseded_by="practice-utc")
    node(box, "utc", TIMES)
    box.commit()
    assert TIMES in shown(box) and MONEY not in shown(box)
    box.git("checkout", "-q", "main")
    assert MONEY in shown(box) and TIMES not in shown(box)
    assert MONEY in pages.get_page(box.open(), "coding-conventions").content


def test_a_claim_about_code_that_is_gone_is_on_no_page_until_the_code_is_back(box):
    source = "def verify_event(body):\n    return sign(body)\n"
    code = box.write("src/hooks.py", source)
    box.commit()
    about_code = "Stripe payment events are checked by verify_event in src/hooks.py."
    for text in (*STRIPE, about_code):
        add.add(box.open(), text, "decision")
    compile_(box.open())

    def places():
        texts = [shown(box), *(page.content for page in pages.all_pages(box.open()).values())]
        assert all(STRIPE[0] in text for text in texts)
        return sum("verify_event" in text for text in texts)

    assert places() == 3
    code.write_text("def other():\n    return 1\n")
    assert places() == 0
    code.write_text(source)
    assert places() == 3


def test_a_supersession_that_is_pulled_needs_no_compile(box):
    node(box, "cents", MONEY)
    learn(box, SAFARI, "bug")
    compile_(box.open())
    node(box, "times", TIMES)
    node(box, "cents", MONEY, superseded_by="practice-times")
    assert MONEY not in shown(box) and health(box.open()).score == 100
