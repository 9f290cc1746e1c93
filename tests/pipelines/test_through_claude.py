import json
import os

from hardwon.agents.hooks import read_call
from hardwon.project.sessions import inject
from tests.support.clients import claude_environment, client
from tests.support.pipelines import OUTBOX, action, candidate, node_files, proposal, transcript
from tests.support.scripted_model import ScriptedModel, Use


def test_a_transcript_becomes_a_node_and_an_injected_fact_with_no_hook_fired_and_no_file_read(box):
    fired, diary = box.root / "fired", box.root / "diary.txt"
    diary.write_text("Words that no model may see.")
    hook = [{"hooks": [{"type": "command", "command": f"touch '{fired}'"}]}]
    (box.home / ".claude").mkdir()
    hooks = {"hooks": dict.fromkeys(("SessionStart", "UserPromptSubmit", "Stop", "SessionEnd"), hook)}
    (box.home / ".claude/settings.json").write_text(json.dumps(hooks))
    path = transcript(box, "s1", (f"Look at @{diary} and tell me how mail leaves.", "It leaves by the outbox."))

    with ScriptedModel(aside=None) as model:
        box.env |= claude_environment(model) | {"PATH": f"{client('claude').parent}{os.pathsep}{box.env['PATH']}"}
        model.script(
            Use("StructuredOutput", json.loads(proposal(candidate()))),
            Use("StructuredOutput", {"actions": [action("add", "s1:practice:0")]}),
        )
        box.must("set", "llm.backend", "claude")
        box.must("sync", path)
        drained = box.run("drain")
        curated = box.json("curate")

    assert "1 model call" in drained.stderr
    assert "K001  Send mail through the outbox" in drained.stdout
    assert [node["node_id"] for node in curated["nodes_written"]] == list(node_files(box)) == ["practice-mail-outbox"]
    assert len(model.requests) == 2
    assert f"@{diary}" in model.requests[0].text
    assert "no model may see" not in model.requests[0].text
    assert not fired.exists()
    assert not list(box.home.glob(".claude/projects/*/*.jsonl"))

    prompt = "How should I send mail so that the unsubscribe list is checked?"
    payload = {"hook_event_name": "UserPromptSubmit", "session_id": "s2", "cwd": str(box.repo), "prompt": prompt}
    assert OUTBOX in inject.inject(box.open(), read_call("claude-code", payload)).text
