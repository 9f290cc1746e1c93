import json
import re

from tests.support.nodes import RULE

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
