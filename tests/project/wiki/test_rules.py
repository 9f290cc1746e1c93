import pytest

from hardwon.errors import BadInput
from hardwon.model import Source
from hardwon.project.entries import lifecycle
from hardwon.project.wiki.rules import rules
from tests.support.wiki import MONEY, TIMES, learn

CHANGELOG = "Add a line to the changelog before every commit, as @docs/release.md says."


def said_twice(box, text):
    for session in ("s1", "s2"):
        learn(box, text, "convention", origin="capture", source=Source(box.clock(), "person", session=session))


def test_only_proven_rules_are_proposed_and_nothing_is_written_until_told(box):
    said_twice(box, CHANGELOG)
    learn(box, MONEY)
    proposal = rules(box.open())
    assert [(rule.id, rule.reason) for rule in proposal.added] == [("K001", "a person said it in 2 sessions")]
    assert "+- Add a line to the changelog before every commit, as `@docs/release.md` says." in proposal.diff
    assert not (box.repo / "AGENTS.md").exists()
    assert rules(box.open(), apply=True).applied
    assert rules(box.open()).diff == ""
    assert [rule.id for rule in rules(box.open(), ["K002"]).added] == ["K002"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_the_files_own_words_stay_and_a_rule_that_no_longer_holds_is_taken_out(box, encoding):
    own = "# Shop\r\n\r\n## Rules learnt in this project\r\n\r\n- Be brief.\r\n\r\n## More\r\n\r\nText.\r\n"
    file = box.write("CLAUDE.md", own.encode(encoding))
    lifecycle.pin(box.open(), learn(box, MONEY).id)
    rules(box.open(), apply=True)
    assert file.read_bytes() == own.replace("brief.", f"brief.\r\n- {MONEY}").encode(encoding)
    lifecycle.give_feedback(box.open(), "K001", "wrong", "We use decimals.")
    assert [rule.id for rule in rules(box.open(), apply=True).removed] == ["K001"]
    assert file.read_bytes() == own.encode(encoding)


def test_a_rule_that_the_files_say_already_or_contradict_is_passed_over(box):
    box.write("AGENTS.md", "The payment gateway timeout is 30s for every request.\n")
    box.write("CLAUDE.md", f"- {TIMES}\n")
    for text in (TIMES, "The payment gateway timeout is 60s for every request."):
        lifecycle.pin(box.open(), learn(box, text).id)
    proposal = rules(box.open())
    reasons = {rule.id: rule.reason for rule in proposal.passed_over}
    assert (proposal.diff, reasons["K001"]) == ("", "CLAUDE.md says it already")
    assert reasons["K002"].startswith("it contradicts AGENTS.md")


def test_a_link_to_a_private_file_is_refused(box):
    box.write(".env", "KEY=1\n")
    (box.repo / "AGENTS.md").symlink_to(".env")
    with pytest.raises(BadInput, match="not a Markdown file"):
        rules(box.open())
