import subprocess
import sys

from hardwon.project.entries import lifecycle
from hardwon.store import index
from hardwon.text.tokens import terms

WRITER = """
import pathlib, sys
from hardwon.project.entries.add import add
from hardwon.project.workspace import open_workspace

ws = open_workspace(pathlib.Path.cwd())
for n in range(100):
    name = f"w{sys.argv[1]}n{n}"
    print(add(ws, f"The handler called {name} must stay idempotent.", "pattern").entry.id, name, flush=True)
"""


def test_every_acknowledged_write_of_eight_processes_survives_one_being_killed(box, ws):
    command = [sys.executable, "-c", WRITER]
    writers = [
        subprocess.Popen([*command, str(n)], cwd=box.repo, env=box.env, stdout=subprocess.PIPE, text=True)
        for n in range(8)
    ]
    lines = [writers[0].stdout.readline() for _ in range(40)]
    writers[0].kill()
    for writer in writers:
        lines += [line for line in writer.communicate()[0].splitlines(keepends=True) if line.endswith("\n")]
    assert [writer.returncode for writer in writers[1:]] == [0] * 7
    acknowledged = {int(number): name for number, name in map(str.split, lines)}
    assert len(acknowledged) == len(lines) >= 740
    stored = {entry.id: entry.content for entry in lifecycle.list_entries(ws, limit=None)}
    with ws.db.read() as tx:
        for number, name in acknowledged.items():
            assert f" {name} " in stored[number]
            assert [hit.ref.id for hit in index.matching(tx, terms(name), index.Filter(), 5)] == [number]
