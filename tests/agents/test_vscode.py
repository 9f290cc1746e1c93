import json

from tests.support.claude_sessions import exchanges, stored_excerpts
from tests.support.other_agents import copilot_event as event
from tests.support.other_agents import found, read, told, vscode_transcript


def test_a_chat_is_kept_as_vscodes_with_the_files_that_it_edited(box):
    edit = {"filePath": str(box.repo / "orders.py"), "oldString": "1", "newString": "2"}
    path = vscode_transcript(
        box,
        event("user.message", content="Why is the total wrong?", attachments=[]),
        event("tool.execution_start", toolCallId="c1", toolName="replace_string_in_file", arguments=edit),
        event("tool.execution_complete", toolCallId="c1", success=True),
        event("tool.execution_start", toolCallId="c2", toolName="run_in_terminal", arguments={"command": "make"}),
        event("assistant.message", content="Tax was added twice."),
    )
    events = read("vscode", path)
    assert told(events[1:4]) == [("Called", "edit", ""), ("Returned", "ok", ""), ("Called", "command", "make")]
    assert (events[1].files, events[1].new, events[1].at.cwd) == ((edit["filePath"],), "2", str(box.repo))
    assert exchanges(box) == [("Why is the total wrong?", "Tax was added twice.")]
    assert [one.agent for one in stored_excerpts(box)] == ["vscode"]


def test_transcripts_are_found_by_the_folder_that_their_storage_names(box):
    (file := box.root / "all.code-workspace").write_text('{"folders": [{"path": "my shop"},], // mine\n}')
    ours = [
        vscode_transcript(box, storage="a"),
        vscode_transcript(box, storage="b", described={"workspace": file.as_uri()}),
        vscode_transcript(box, storage="c", user="Library/Application Support/Code - Insiders/User"),
    ]
    vscode_transcript(box, storage="d", described={"folder": box.home.as_uri()})
    vscode_transcript(box, storage="e", described={"folder": f"vscode-remote://ssh-remote%2Bbox{box.repo}"})
    broken = vscode_transcript(box, storage="f")
    (broken.parents[2] / "workspace.json").write_text(json.dumps({"folder": box.repo.as_uri()})[:-3])
    assert found("vscode", box) == ours
