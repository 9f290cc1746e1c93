import shutil

from hypothesis import given
from hypothesis import strategies as st

from hardwon.capture.sessions.excerpts import LONGEST_PART, parts_of
from tests.support.claude_sessions import ClaudeSession, exchanges, learnt, stored_excerpts, synced


def test_an_excerpt_holds_the_prompt_the_agents_prose_and_the_files_it_edited(box):
    session = ClaudeSession(box, branch="retry").user("Why do uploads stall?").agent("Let me look at the code.")
    session.agent(f"Perfect! The pool in {box.repo}/src/pool.py has one slot. Now let me run the tests:")
    session.edit("src/pool.py").passes("make", "TOOL OUTPUT").agent("\x1b[1mIt has four now.\x1b[0m\x00")
    synced(box)
    [excerpt] = stored_excerpts(box)
    assert (excerpt.said, excerpt.reply) == (
        "Why do uploads stall?",
        "The pool in src/pool.py has one slot.\n\n\nIt has four now.",
    )
    assert (excerpt.files, excerpt.branch, excerpt.session_id) == (("src/pool.py",), "retry", session.id)


def test_an_excerpt_grows_under_its_id(box):
    session = ClaudeSession(box).user("Why do uploads stall?").agent("The pool is small.")
    synced(box)
    session.agent("It has four slots now.").user("Thanks")
    assert exchanges(box) == [
        ("Why do uploads stall?", "The pool is small.\n\n\nIt has four slots now."),
        ("Thanks", ""),
    ]
    assert [(excerpt.id, excerpt.position) for excerpt in stored_excerpts(box)] == [(1, 0), (2, 1)]


def test_a_long_exchange_is_split_and_loses_nothing(box):
    session, replies = ClaudeSession(box).user("Explain."), [f"Part {n} is {'long ' * 900}end." for n in range(7)]
    for reply in replies:
        session.agent(reply)
    found = exchanges(box)
    assert len(found) > 2
    assert "\n\n\n".join(reply for _, reply in found) == "\n\n\n".join(replies)


@given(st.lists(st.sampled_from(["word ", "\n", "\n\n", "x" * 7000, "部" * 300]), max_size=14).map("".join))
def test_parts_are_bounded_and_keep_every_character(text):
    parts = list(parts_of(text))
    assert max(map(len, parts)) <= LONGEST_PART
    assert "".join("".join(parts).split()) == "".join(text.split())


def test_a_session_that_copies_another_adds_only_its_own_turns(box):
    first, second = ClaudeSession(box).user("Why is it slow?").agent("The index is missing."), ClaudeSession(box)
    synced(box)
    second.raw(first.path.read_text().replace(first.id, second.id)).user("Add it.")
    assert exchanges(box) == [("Why is it slow?", "The index is missing."), ("Add it.", "")]
    assert [excerpt.session_id for excerpt in stored_excerpts(box)] == [first.id, second.id]


def test_the_same_file_under_another_name_adds_nothing(box, tmp_path):
    session = ClaudeSession(box).user("Never commit the lock file by hand.").agent("Understood.")
    synced(box)
    report = synced(box, shutil.copy(session.path, tmp_path / "copy.txt"))
    assert (report.excerpts, report.evidence) == (0, 0)


def test_a_rewound_turn_is_taken_back_whether_or_not_it_was_stored(box):
    for stored in (False, True):
        session = ClaudeSession(box).user("Set it up.").agent("Which tool?")
        fork = session.last
        session.user("Always use npm for installing packages.").agent("npm it is.")
        if stored:
            synced(box)
        session.last = fork
        session.user("Always use pnpm for installing packages.").agent("pnpm it is.")
        assert [entry.content for entry in learnt(box)] == ["Always use pnpm for installing packages."]
        assert "npm it is." not in [excerpt.reply for excerpt in stored_excerpts(box)]


def test_a_rule_said_again_after_a_rewind_is_kept(box):
    session = ClaudeSession(box).user("Set it up.").agent("Which tool?")
    fork = session.last
    session.user("Always use pnpm for installing packages. Add lodahs.")
    synced(box)
    session.last = fork
    session.user("Always use pnpm for installing packages. Add lodash.")
    assert [len(entry.sources) for entry in learnt(box)] == [1]
