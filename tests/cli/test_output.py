import json
import re

from markdown_it import MarkdownIt

from tests.support.nodes import RULE, publish

CODES = "\x1b]0;title\x07 \x1b[2J \x9b31m"


def test_no_terminal_code_in_a_file_reaches_a_pipe(box):
    box.write(".ai/knowledge-base/nodes/practice/practice-x.md", f"{RULE} Print {CODES} to clear.\n")
    box.write(".ai/knowledge-base/pages/notes.md", f"# Notes\n\nA page with {CODES} in it.\n")
    box.write(".ai/knowledge-base/nodes/map/bad\x1b[2J.md", "---\nid: [\n---\n")
    commands = ["show", "page notes", "detail K1", "entries --json", "export", "check", "import gone\x1b[2J"]
    printed = {command: box.run(*command.split()) for command in commands}
    for command, done in printed.items():
        assert "2J" in done.stdout + done.stderr, command
        assert not re.search("[\x07\x1b\x9b]", done.stdout + done.stderr), command
    assert CODES in json.loads(printed["entries --json"].stdout)[0]["content"]


def test_html_in_a_claim_is_text_in_a_pipe_and_exact_in_json(box, run):
    claim = "Avatars such as <img src=x onerror=alert(1)> or ![a](https://a.example/b) are refused by `<Avatar>`."
    own = '<p align="center">Our shop</p>'
    publish(box, claim)
    run("edit", "--text", own)
    for command in (["show"], ["page", "coding-conventions"]):
        rendered = MarkdownIt().render(run(*command))
        assert "<img" not in rendered and "&lt;img src=x" in rendered and "<code>&lt;Avatar&gt;</code>" in rendered
    assert claim in run("show", "--json")["context_document"]
    run("edit", "--text", "-", stdin=run("show"))
    assert run("show", "--json")["hand_written"] == own
