import json
import random
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from hardwon.agents import records
from hardwon.capture.sessions import parallel
from hardwon.capture.sessions.excerpts import LONGEST_PART
from hardwon.errors import BadInput, NotFound, Unavailable
from hardwon.project.entries import forget
from hardwon.project.models import pipelines
from hardwon.project.sessions import missed, sync
from hardwon.store.sessions import transcripts
from hardwon.text.redaction.redactor import Redactor
from tests.support.claude_sessions import ClaudeSession, exchanges, learnt, stored_entries, stored_excerpts, synced
from tests.support.sandbox import Sandbox

RULE = "Never edit the generated client by hand."
KEY = "AKIA" + "Q7ZL4XN2R5TB3WJM"


def busy_session(box, turns=6):
    session = ClaudeSession(box)
    for turn in range(turns):
        session.user(f"Never import module_{turn} from the web layer.").agent(f"Module {turn} is private.")
        session.fails(f"make part{turn}", f"error: no lib{turn}").passes(f"get lib{turn}").passes(f"make part{turn}")
        session.explores(f"Find queue {turn}", f"The queue_{turn} is drained by worker_{turn}.").agent(f"Built {turn}.")
    return session


def contents(box):
    return (
        [(one.position, one.said, one.reply) for one in stored_excerpts(box)],
        sorted((entry.content, len(entry.sources)) for entry in stored_entries(box)),
    )


def all_bytes(box):
    return b"".join(path.read_bytes() for path in box.data.rglob("*") if path.is_file())


@pytest.fixture
def reference(tmp_path):
    """A transcript, and what one undisturbed sync makes of it."""
    other = Sandbox(tmp_path / "other")
    session = busy_session(other)
    synced(other)
    return session.path, contents(other)


@pytest.fixture
def small_steps(monkeypatch):
    monkeypatch.setattr(records, "BATCH_BYTES", 2048)
    monkeypatch.setattr(sync, "_TRANSACTION_WEIGHT", 1)


@pytest.mark.both_engines
def test_a_second_sync_changes_nothing(box):
    busy_session(box, turns=2)
    first, before = synced(box), contents(box)
    assert (first.sessions, first.excerpts, first.findings, first.evidence) == (1, 2, 2, 4)
    assert synced(box) == sync.SyncReport(0, 0, 0, 0, 0, 0, (), ())
    assert contents(box) == before


def test_reading_as_the_file_grows_gives_what_one_reading_gives(box, tmp_path, reference):
    data, growing = reference[0].read_bytes(), tmp_path / "growing.jsonl"
    for cut in [*sorted(random.Random(1).sample(range(600, len(data)), 25)), len(data)]:
        growing.write_bytes(data[:cut])
        assert synced(box, growing).skipped == 0
    assert contents(box) == reference[1]


def test_a_sync_that_dies_at_any_point_loses_and_doubles_nothing(box, reference, small_steps):
    def die(step, done, total):
        if chance.random() < 0.4:
            raise KeyboardInterrupt

    chance, deaths = random.Random(2), 0
    while True:
        try:
            sync.sync(box.open(), [reference[0]], die)
            break
        except KeyboardInterrupt:
            deaths += 1
    assert deaths > 3
    assert contents(box) == reference[1]


@pytest.mark.both_engines
def test_syncs_at_once_double_nothing(box, reference, small_steps):
    with ThreadPoolExecutor(3) as pool:
        reports = list(pool.map(lambda ws: sync.sync(ws, [reference[0]]), [box.open() for _ in range(3)]))
    assert contents(box) == reference[1]
    assert sum(report.findings for report in reports) == 6


def test_a_backlog_read_by_helpers_gives_the_same(box, tmp_path, monkeypatch):
    paths, serial = [busy_session(box, turns=turns).path for turns in (1, 2, 3)], Sandbox(tmp_path / "serial")
    synced(serial, *paths)
    monkeypatch.setattr(parallel, "_SMALLEST_BACKLOG", 0)
    monkeypatch.setattr(parallel.os, "cpu_count", lambda: 2)
    monkeypatch.setattr(parallel, "stretches", lambda *_: pytest.fail("read by this process"))
    sync.sync(box.open(), parallel=True)
    assert contents(box) == contents(serial)


def test_a_rewritten_transcript_doubles_nothing(box):
    session = busy_session(box, turns=2)
    synced(box)
    before = contents(box)
    session.path.write_bytes(session.path.read_text().replace("\n", "\r\n").encode("utf-16"))
    synced(box)
    assert contents(box) == before


def test_catching_up_reads_only_what_is_new(box, monkeypatch):
    session, lines = busy_session(box), []
    synced(box)
    session.user("And the docs?")
    monkeypatch.setattr(records, "decoded", lambda line, decode: lines.append(line) or decode(line))
    assert sync.capture_transcript(box.open(), "claude-code", session.path).excerpts == 1
    assert len(lines) == 1


def test_another_worktrees_sessions_count_and_another_projects_do_not(box, tmp_path):
    box.commit()
    box.git("worktree", "add", "-q", str(tmp_path / "second"))
    ClaudeSession(box, cwd=tmp_path / "second/src").user("Ours.")
    stranger = ClaudeSession(box, cwd="/Users/zoe/other").user("Theirs.").agent("See /Users/zoe/other/src/a.py.")
    assert exchanges(box) == [("Ours.", "")]
    assert exchanges(box, stranger.folder)[1] == ("Theirs.", "See src/a.py.")


def test_a_session_that_was_off_is_never_caught_up(box):
    session = busy_session(box, turns=1).fails("make", "error: the merger is secret")
    sync.turn_off(box.open(), session.id)
    synced(box)
    session.user(RULE)
    sync.capture_transcript(box.open(), "claude-code", session.path, finished=True)
    assert contents(box) == ([], [])
    assert b"merger" not in all_bytes(box)


def test_secrets_reach_no_file_from_a_prompt_a_tool_a_commit_or_across_a_cut(box):
    commit = box.commit(f"Rotate the key because {KEY} leaked")
    session = ClaudeSession(box).user(f"Never log the key {KEY} of {commit}. <private>Zoë is leaving</private>")
    session.agent("x" * (LONGEST_PART - 10) + f"={KEY} and more")
    session.fails(f"deploy --key {KEY}", f"error: {'y' * 222} {KEY} denied").edit("a.env", "", f"KEY={KEY}")
    session.explores(f"Find {KEY}", f"The deploy script holds the key {KEY} in plain text.")
    session.call("Bash", command=f"login {KEY}")
    assert "private" in synced(box).redacted
    session.result().passes(f"deploy --key {KEY}")
    assert {entry.origin for entry in learnt(box)} == {"capture", "finding", "fix"}
    for secret in (KEY[:8], KEY[-8:], "is leaving"):
        assert secret.lower().encode() not in all_bytes(box).lower()
    assert commit in stored_excerpts(box)[0].said


def test_nothing_is_written_or_passed_over_when_the_scanner_fails(box, monkeypatch):
    def fail(self, text):
        raise Unavailable("The secret scanner failed.")

    ClaudeSession(box).user(RULE)
    with monkeypatch.context() as broken, pytest.raises(Unavailable):
        broken.setattr(Redactor, "redact", fail)
        broken.setattr(Redactor, "redact_many", fail)
        synced(box)
    assert contents(box) == ([], [])
    assert [entry.content for entry in learnt(box)] == [RULE]


def test_what_was_forgotten_stays_gone_when_the_transcript_is_read_again(box):
    session = (
        ClaudeSession(box).user("Never mention Project Falcon in a commit.").fails("make", "error: Project Falcon")
    )
    whole = ClaudeSession(box).user(RULE)
    synced(box)
    forget.forget(box.open(), matching="Project Falcon")
    forget.forget(box.open(), session_id=whole.id)
    assert b"falcon" not in all_bytes(box).lower()
    for one in (session, whole):
        one.path.write_text("\n" + one.path.read_text())
    assert learnt(box) == []
    assert b"falcon" not in all_bytes(box).lower()
    assert RULE.encode() not in all_bytes(box)


@pytest.mark.parametrize(
    "record",
    [
        {"kind": "utterance", "words": "Hello"},
        {"type": "utterance", "words": "Hello"},
        {"type": "user", "message": {"parts": ["Hello"]}},
        {"type": "user", "message": {"content": [{"type": "words", "words": "Hello"}]}},
    ],
)
def test_a_format_that_yields_nothing_is_reported_until_it_does(box, record):
    session = ClaudeSession(box).raw(2 * f"{json.dumps(record)}\n")
    report = synced(box)
    assert report.skipped == 2
    assert missed.unreadable(box.open()) == list(report.problems)
    assert f"{session.path}: yields no messages" in report.problems[0]
    session.user("Hello")
    synced(box)
    assert missed.unreadable(box.open()) == []


def test_a_path_that_is_no_transcript_is_refused_by_name(box, tmp_path):
    (tmp_path / "notes.jsonl").write_text('{"a": 1}\n')
    with pytest.raises(BadInput, match=r"notes\.jsonl is not a transcript"):
        synced(box, tmp_path / "notes.jsonl")
    with pytest.raises(NotFound, match="does not exist"):
        synced(box, tmp_path / "missing")


def narrating(box):
    ws = box.open()
    return replace(ws, settings=replace(ws.settings, auto_narrative=True))


def worked(box, days_ago):
    session = ClaudeSession(box, days_ago=days_ago).user("hi").user("Make the uploads stop stalling under load.")
    return session.edit("pool.py").agent("The pool has four slots now. Shall I commit?")


def test_a_session_is_summarised_once_it_has_finished(box):
    session = worked(box, days_ago=0.001)
    ClaudeSession(box).user("hi").agent("Hello!")
    assert sync.sync(narrating(box)).evidence == 0
    for _ in range(2):
        sync.capture_transcript(narrating(box), "claude-code", session.path, finished=True)
    [entry] = stored_entries(box)
    assert (entry.entry_type, entry.confidence, entry.claim_class) == ("discovery", 0.4, "evidence")
    assert entry.content.splitlines() == [
        "Goal: Make the uploads stop stalling under load.",
        "Outcome: The pool has four slots now.",
        "Files changed: pool.py",
    ]
    with box.open().db.read() as tx:
        assert [found.id for found in transcripts.every_session(tx) if found.finished] == [session.id]


def test_the_model_narrates_recent_sessions_but_no_backlog(box, monkeypatch):
    asked = []
    monkeypatch.setattr(pipelines, "narrator", lambda ws: lambda words: asked.append(words) or "The pool was widened.")
    worked(box, days_ago=30)
    worked(box, days_ago=0.2)
    sync.sync(narrating(box))
    assert [entry.sources[0].speaker for entry in stored_entries(box)] == ["agent", "model"]
    assert len(asked) == 1


def test_the_sync_command_says_what_it_kept(box):
    ClaudeSession(box).user(RULE).raw("{broken\n")
    assert box.must("sync").splitlines()[:2] == [
        "Read 1 session. Kept 1 excerpt, 1 piece of evidence.",
        "Skipped 1 record: broken, too long or unknown.",
    ]
    assert json.loads(box.must("sync", "--json"))["excerpts"] == 0
