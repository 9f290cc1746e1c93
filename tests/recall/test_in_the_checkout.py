import pytest

from hardwon.project.entries.review import review_queue
from hardwon.project.sessions.search import search
from tests.support.recall import ABOUT_CENTS, CENTS, chat, fire, prompt, teach, verdicts

CODE = "def line_total(price, count):\n    subtotal = price * count\n    return subtotal + shipping(count)\n"
RULE = "`line_total` in shop/totals.py must add shipping after the subtotal is multiplied out."
ABOUT_RULE = "Why does line_total add the shipping after the subtotal?"


@pytest.fixture
def anchored(box):
    box.commit(files={"shop/totals.py": CODE, "shop/other.py": "LIMIT = 1\n"})
    assert teach(box.open(), RULE).anchors


def settled_prompt(box, text):
    """A search waits for git's answers, where a hook does not."""
    search(box.open(), text)
    return prompt(box.open(), text)


@pytest.mark.usefixtures("anchored")
class TestCodeFacts:
    def test_a_fact_about_deleted_code_is_withheld(self, box):
        box.commit(files={"shop/totals.py": "TAX = 0.2\n"})
        assert settled_prompt(box, ABOUT_RULE) == ""
        assert "gone" in verdicts(box.open())["K001"]

    def test_it_survives_a_move(self, box):
        box.git("mv", "shop/totals.py", "shop/sums.py")
        box.commit()
        assert RULE in settled_prompt(box, ABOUT_RULE)

    def test_it_survives_reformatting_without_a_warning(self, box):
        box.write("shop/totals.py", CODE.replace("(price, count)", "(\n    price,\n    count\n)"))
        text = settled_prompt(box, ABOUT_RULE)
        assert RULE in text
        assert "changed" not in text

    def test_changed_code_is_warned_of(self, box):
        box.write("shop/totals.py", CODE.replace("price * count", "round(price) * count"))
        assert "shop/totals.py changed since" in settled_prompt(box, ABOUT_RULE)

    def test_a_file_gets_two_of_its_rules_on_first_touch_only(self, box):
        teach(box.open(), "Nothing in shop/totals.py may import the database layer.")
        teach(box.open(), "Every function of shop/totals.py needs a doctest with a refund example.")

        def touch(name, **fields):
            box.clock.advance(minutes=1)
            return fire(box.open(), "file_touched", "one", files=(str(box.repo / name),), **fields).text

        assert touch("shop/other.py") == touch("../outside.py") == ""
        assert touch("shop/totals.py").count("\n[K") == 2
        assert touch("shop/totals.py") == ""
        assert touch("shop/totals.py", subagent="explorer")


def test_what_was_learnt_on_an_unmerged_branch_says_so(box):
    box.commit(files={"a.txt": "a"})
    box.git("switch", "-qc", "spike")
    box.commit(files={"b.txt": "b"})
    teach(box.open(), CENTS, branch="spike")
    assert "branch" not in settled_prompt(box, ABOUT_CENTS)
    box.git("switch", "-q", "main")
    assert "learnt on unmerged branch spike" in settled_prompt(box, ABOUT_CENTS)


def test_a_confined_rule_stays_in_its_part_of_a_monorepo(box):
    box.commit(files={"apps/api/main.py": "", "apps/web/main.ts": ""})
    teach(ws := box.open(), CENTS, paths=("apps/api/**",))
    assert "only for apps/api/**" in prompt(ws, ABOUT_CENTS)
    assert CENTS in prompt(ws, ABOUT_CENTS, cwd=box.repo / "apps/api")
    assert prompt(ws, ABOUT_CENTS, cwd=box.repo / "apps/web") == ""
    assert CENTS in fire(ws, "file_touched", files=(str(box.repo / "apps/api/main.py"),)).text
    assert fire(ws, "file_touched", files=(str(box.repo / "apps/web/main.ts"),)).text == ""


@pytest.mark.parametrize(
    ("name", "encoding", "newline"),
    [("CLAUDE.md", "utf-8", "\n"), ("AGENTS.md", "utf-8-sig", "\r\n"), ("docs/rules.md", "utf-16", "\r\n")],
)
def test_what_the_agent_already_loads_is_not_repeated(box, ws, name, encoding, newline):
    teach(ws, CENTS)
    chat(ws, CENTS, "Understood.")
    box.write("CLAUDE.md", "See @docs/rules.md\n")
    box.write(name, f"# Rules{newline}{newline}- {CENTS}{newline}".encode(encoding))
    assert prompt(ws, ABOUT_CENTS) == ""
    assert verdicts(ws)["K001"] == f"already in {name}"


def test_an_entry_that_contradicts_the_instructions_is_withheld_and_queued(box, ws):
    teach(ws, "The payment gateway timeout is 30s for every checkout request.")
    box.write("AGENTS.md", "The payment gateway timeout is 60s for every checkout request.\n")
    assert prompt(ws, "Checkout requests hit the payment gateway timeout") == ""
    [queued] = review_queue(ws)
    assert (str(queued.id), queued.reason) == ("K001", "contradicts_instructions")
    assert "AGENTS.md" in queued.detail
