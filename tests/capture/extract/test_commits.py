import pytest

from hardwon.capture.extract.commits import reason_in
from tests.support.claude_sessions import stored_excerpts, synced

WHY = "The upstream resets its window after 15 seconds, and an eighth try trips it."


def kept(box):
    synced(box)
    return [(excerpt.said, excerpt.branch) for excerpt in stored_excerpts(box)]


@pytest.mark.parametrize(
    ("subject", "body", "reason"),
    [
        ("Cap retries", f"{WHY}\n\nSigned-off-by: Dev <dev@example.com>\nFixes #12", WHY),
        ("Pin urllib3 because 2.0 drops our TLS", "", ""),
        ("Cap retries", "", None),
        ("Cap retries", "Co-authored-by: Somebody With A Long Name <somebody@example.com>", None),
        ("Retries (#4)", "* add the first draft of retries\n\n* fix a typo\n\n* address the comments", None),
        ("fixup! Cap retries", WHY, None),
    ],
)
def test_only_a_message_that_says_why_is_kept(subject, body, reason):
    assert reason_in(subject, body) == reason


def test_commits_are_read_once_with_their_files(box):
    assert kept(box) == []
    box.commit("Start")
    commit = box.commit(f"Cap retries\n\n{WHY}", {"src/retry é.py": "7"})
    assert (synced(box).commits, synced(box).commits) == (1, 0)
    [excerpt] = stored_excerpts(box)
    assert (excerpt.kind, excerpt.reply, excerpt.commit, excerpt.files) == ("commit", WHY, commit, ("src/retry é.py",))


def test_a_rebased_commit_stays_one_excerpt(box):
    box.commit("Start")
    box.git("switch", "-qc", "retry")
    box.commit(f"Cap retries\n\n{WHY}", {"a": "1"})
    box.git("switch", "-q", "main")
    assert kept(box) == [("Cap retries", "retry")]
    box.commit("Other work", {"b": "1"})
    box.git("rebase", "-q", "main", "retry")
    assert kept(box) == [("Cap retries", "retry")]
    assert [(found.id, found.commit) for found in stored_excerpts(box)] == [(1, box.git("rev-parse", "HEAD").strip())]


def test_an_amended_message_replaces_the_first(box):
    box.commit(f"Cap retries at 8\n\n{WHY}", {"a": "1"})
    synced(box)
    box.git("commit", "-q", "--amend", "-m", f"Cap retries at 7\n\n{WHY}")
    assert kept(box) == [("Cap retries at 7", "main")]


def test_the_reasons_of_a_deleted_branch_survive_it(box):
    box.commit("Start")
    box.git("switch", "-qc", "retry")
    box.commit(f"Cap retries\n\n{WHY}")
    synced(box)
    box.git("switch", "-q", "main")
    box.git("branch", "-qD", "retry")
    box.git("reflog", "expire", "--expire=now", "--all")
    box.git("gc", "-q", "--prune=now")
    box.commit(f"Log retries\n\n{WHY}")
    assert kept(box) == [("Cap retries", "retry"), ("Log retries", "main")]


def test_a_commit_of_our_own_files_is_not_learnt_from(box):
    box.commit(f"Publish knowledge\n\n{WHY}", {".ai/knowledge-base/context.md": "Hello"})
    assert kept(box) == []
