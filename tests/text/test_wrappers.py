import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.text.wrappers import without_wrappers
from tests.support.claude_sessions import ClaudeSession, stored_entries, stored_excerpts, synced

BLOCK = "<system_instruction>\nYou are inside a workspace. Never use the global stash.\n</system_instruction>"


@pytest.mark.parametrize(
    "prompt",
    [
        f"{BLOCK}\n\nFix the build",
        f"{BLOCK}\n\n<system-instruction>Rename the branch.</system-instruction>\nFix the build",
        f"Fix the build\n{BLOCK}",
        '<workspace_context id="3">Three files are open.</workspace_context>Fix the build',
    ],
)
def test_a_hosts_blocks_are_taken_off(prompt):
    assert without_wrappers(prompt) == "Fix the build"


@pytest.mark.parametrize(
    "prompt",
    [
        "Why is <system_instruction> closed by </system_instruction> twice?",
        "<system_instruction> is a tag that we should parse, like </b>",
        f"Parse this:\n```\n{BLOCK}\n```",
        f"Parse this:\n~~~xml\n{BLOCK}\n~~~",
        "<user_story>As a buyer I want refunds.</user_story>",
    ],
)
def test_a_persons_own_tags_stay(prompt):
    assert without_wrappers(prompt) == prompt


def test_the_underlining_in_a_traceback_opens_no_code_block():
    pasted = "Why?\n    total(cart)\n    ~~~~~^^^^^^"
    assert without_wrappers(f"{pasted}\n{BLOCK}") == pasted


@given(st.text(st.characters(exclude_characters="<`")))
def test_whatever_the_person_wrote_is_kept(words):
    assert without_wrappers(f"{BLOCK}\n{words}") == words.strip()


def test_a_wrapper_is_neither_an_excerpt_nor_a_rule(box):
    ClaudeSession(box).user(f"{BLOCK}\n\nWhy is the build slow?").agent("The linker runs twice.")
    synced(box)
    assert [each.said for each in stored_excerpts(box)] == ["Why is the build slow?"]
    assert stored_entries(box) == []
