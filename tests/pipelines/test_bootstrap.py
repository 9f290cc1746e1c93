import json
import re

import pytest

from hardwon.errors import BadInput, Refused
from hardwon.pipelines.bootstrap_documents import CHUNK_CHARACTERS
from hardwon.project.models.bootstrap import Bootstrap
from hardwon.project.wiki.compile import compile_
from tests.support.pipelines import (
    NOTHING,
    OUTBOX,
    base,
    candidate,
    node_files,
    proposal,
)

NODE = "practice-send-mail-through-the-outbox"


def sent(request):
    return re.findall(r"^=== FILE: (.*) ===$", request.text, re.MULTILINE)


def run(box, start="."):
    return Bootstrap(box.open(), box.repo / start).run()


@pytest.fixture(autouse=True)
def docs(box):
    box.commit(files={"README.md": "# Shop\n", "docs/mail.md": f"# Mail\n\n{OUTBOX}\n", ".gitignore": "build/\n"})


def test_only_new_and_edited_files_are_sent_until_the_state_is_deleted(box, model):
    model.script(proposal(candidate(derived_from=["docs/mail.md", "made-up.md"])), NOTHING, NOTHING)
    assert run(box).nodes_written[0].derived_from == ("docs/mail.md",)
    assert all(part in node_files(box)[NODE] for part in (OUTBOX, "docs/mail.md"))
    box.write("docs/mail.md", f"# Mail\r\n\r\n{OUTBOX}\r\n".encode("utf-16"))
    assert run(box).unchanged == ("README.md", "docs/mail.md")
    box.write("README.md", "# The shop\n")
    run(box)
    (base(box) / ".state/bootstrap-state.json").unlink()
    run(box)
    both = ["README.md", "docs/mail.md"]
    assert [sent(request) for request in model.requests] == [both, ["README.md"], both]


def test_a_dry_run_lists_the_projects_own_documents_and_writes_nothing(box, tmp_path):
    for name in ("build/out.md", "LICENSE.md", "vendor/x/README.md", ".claude/skills/kb-add/SKILL.md", "a.txt"):
        box.write(name, "Words.")
    (tmp_path / "diary.md").write_text("Mine.")
    (box.repo / "link.md").symlink_to(tmp_path / "diary.md")
    box.write("old.md", b"caf\xe9")
    reading = Bootstrap(box.open(), box.repo).estimate()
    assert (reading.files, reading.estimate.calls) == (("README.md", "docs/mail.md"), 1)
    assert reading.unreadable[0].startswith("old.md:1: not valid UTF-8")
    assert Bootstrap(box.open(), box.repo / "build").estimate().files == ("build/out.md",)
    assert not base(box).exists()


def test_a_node_is_never_overwritten_and_a_candidate_must_name_its_source(box, model):
    text = f"---\nid: {NODE}\ntitle: Ours\nkind: practice\n---\n\nOnly billing may write to customers.\n"
    box.write(f".ai/knowledge-base/nodes/practice/{NODE}.md", text)
    invented = candidate("Deploy on Fridays", "Deploys go out each Friday at noon.", derived_from=["nowhere.md"])
    model.script(proposal(candidate(derived_from=["docs/mail.md"]), invented))
    exists, unfounded = run(box).skipped
    assert ("exists already" in exists.reason, "derived_from" in unfounded.reason) == (True, True)
    compile_(box.open())
    assert node_files(box) == {NODE: text}


def test_a_long_file_goes_in_parts_without_a_cut_secret_and_only_a_failed_part_goes_again(box, model):
    key = "AKIA" + "Q7ZM" * 4
    box.write("long.md", "x" * (CHUNK_CHARACTERS - 12) + f"/{key}/ and the end.")
    model.script(NOTHING, "No JSON here.", NOTHING)
    assert run(box, "long.md").failures[0].files == ("long.md",)
    assert run(box, "long.md").remaining == 0
    assert run(box, "long.md").unchanged == ("long.md",)
    assert ["and the end." in request.text for request in model.requests] == [False, True, True]
    assert not any("Q7ZM" in request.text for request in model.requests)


def test_an_answer_is_applied_only_to_the_text_that_was_printed(box):
    docs = box.repo / "docs"
    assert OUTBOX in Bootstrap(box.open(), docs).next_prompt().prompt
    box.write("docs/mail.md", f"{OUTBOX} Always.")
    with pytest.raises(Refused, match="run --print again"):
        Bootstrap(box.open(), docs).apply(proposal(candidate()))
    Bootstrap(box.open(), docs).next_prompt()
    assert Bootstrap(box.open(), docs).apply(proposal(candidate())).nodes_written[0].node_id == NODE
    assert Bootstrap(box.open(), docs).next_prompt().prompt is None


@pytest.mark.parametrize("state", ["", "[]", "[" * 100_000, json.dumps({"schema_version": 2, "docs": {}})], ids=len)
def test_a_damaged_state_is_named_instead_of_sending_everything_again(box, state):
    box.write(".ai/knowledge-base/.state/bootstrap-state.json", state)
    with pytest.raises(BadInput, match="Delete it"):
        Bootstrap(box.open(), box.repo).estimate()


@pytest.mark.parametrize("body", [OUTBOX, "All mail is queued with outbox.enqueue()."])
def test_a_deleted_node_stays_deleted_after_an_edit_but_returns_on_starting_over(box, body):
    def read(text):
        Bootstrap(box.open(), box.repo / "docs").next_prompt()
        Bootstrap(box.open(), box.repo / "docs").apply(proposal(candidate(body=text)))

    read(OUTBOX)
    (base(box) / f"nodes/practice/{NODE}.md").unlink()
    box.write("docs/mail.md", f"{OUTBOX} Always.")
    read(OUTBOX)
    assert node_files(box) == {}
    (base(box) / ".state/bootstrap-state.json").unlink()
    read(body)
    assert body in node_files(box)[NODE]


def test_several_starts_are_all_read_once_and_exclusions_hold(box):
    for name in ("docs/old/plan.md", "docs/mail.draft.md", "notes/release.md"):
        box.write(name, "Words.")
    starts = ("--from", "docs", "--from", "notes", "--from", "docs/mail.md")
    found = box.json("bootstrap-incremental", *starts, "--exclude", "docs/old", "--exclude", "*.draft.md", "--dry-run")
    assert found["files"] == ["docs/mail.md", "notes/release.md"]


@pytest.mark.parametrize(("file", "unverified"), [("mail/old.py", True), ("mail/example.py", False)])
def test_what_a_document_says_of_a_file_that_has_gone_is_unverified(box, file, unverified):
    box.commit(files={"mail/old.py": "SMTP = 1\n"})
    (box.repo / "mail/old.py").unlink()
    box.commit()
    Bootstrap(box.open(), box.repo / "docs").apply(proposal(candidate(body=f"{OUTBOX} It is in `{file}`.")))
    assert ("confidence: low" in node_files(box)[NODE]) == unverified
