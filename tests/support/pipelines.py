"""Sessions for the model pipelines to read, and answers for a scripted model to give."""

import json
import re
import uuid
from datetime import timedelta

from hardwon.project.models.drain import Drain
from hardwon.project.sessions import sync
from hardwon.store import entries

NOTHING = json.dumps({"practice": [], "map": []})
OUTBOX = "Send mail through outbox.enqueue(), which checks the unsubscribe list before anything leaves."


def transcript(box, session, *exchanges, age=timedelta(0), records=()):
    """Write, or go on with, a Claude Code transcript. An exchange is what the person said and the agent's reply."""
    path = box.root / "transcripts" / f"{session}.jsonl"
    path.parent.mkdir(exist_ok=True)
    earlier = path.read_text("utf-8").splitlines() if path.exists() else []
    parent = json.loads(earlier[-1])["uuid"] if earlier else None
    turns = [turn for said, reply in exchanges for turn in (("user", said), ("assistant", [_text(reply)]))]
    with path.open("a", encoding="utf-8") as file:
        for role, content in (*turns, *records):
            record = {
                "type": role,
                "uuid": str(uuid.uuid4()),
                "parentUuid": parent,
                "sessionId": session,
                "cwd": str(box.repo),
                "timestamp": (box.clock() - age).isoformat(),
                "message": {"role": role, "content": content},
            }
            parent = record["uuid"]
            file.write(json.dumps(record) + "\n")
    return path


def _text(words):
    return {"type": "text", "text": words}


def session(box, name, *exchanges, age=timedelta(0), finished=False):
    """A session as a hook would report it."""
    path = transcript(box, name, *(exchanges or [(f"How does {name} send mail?", "Through the outbox.")]), age=age)
    sync.capture_transcript(box.open(), "claude-code", path, finished=finished)


def candidate(title="Send mail through the outbox", body=OUTBOX, kind="practice", **more):
    return {
        "kind": kind,
        "tags": ["mail"],
        "title": title,
        "summary": f"{title}.",
        "body": body,
        "confidence": "high",
    } | more


def proposal(*candidates):
    return json.dumps({kind: [one for one in candidates if one["kind"] == kind] for kind in ("practice", "map")})


def propose(box, name, *candidates):
    """A session whose candidates wait for the curator."""
    session(box, name)
    Drain(box.open(), session=name).next_prompt()
    return Drain(box.open()).apply(proposal(*candidates))


def action(verb, origin, node_id="practice-mail-outbox", target=None, **node):
    return {
        "action": verb,
        "candidate_origin": origin,
        "target_node_id": target,
        "proposed_node": None if verb == "drop" else candidate(**node) | {"id": node_id},
        "rationale": f"The reason to {verb}.",
        "suggested_resolution": None,
    }


def batch_in(prompt):
    return json.loads(re.search(r"<batch>(.*)</batch>", prompt, re.DOTALL)[1])


def base(box):
    return box.repo / ".ai/knowledge-base"


def log_path(box, name):
    return base(box) / "_sessions" / f"session-{name}.md"


def log_values(box, name):
    head = log_path(box, name).read_text("utf-8").split("---")[1]
    return {key: value.strip('"') for key, value in re.findall(r"^(\w+): (.*)$", head, re.MULTILINE)}


def edit_log(box, name, **values):
    path = log_path(box, name)
    text = path.read_text("utf-8")
    for key, value in values.items():
        text = re.sub(rf"^{key}:.*$", f"{key}: {value}", text, count=1, flags=re.MULTILINE)
    path.write_text(text, "utf-8")


def node_files(box):
    return {path.stem: path.read_text("utf-8") for path in base(box).glob("nodes/*/*.md")}


def entry(box, number):
    with box.open().db.read() as tx:
        return entries.get(tx, number)
