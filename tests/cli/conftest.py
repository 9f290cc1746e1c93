import json

import pytest
from typer.testing import CliRunner

from hardwon.cli.app import build


@pytest.fixture
def run(box, monkeypatch):
    """The command line, in this process."""
    monkeypatch.chdir(box.repo)

    def call(*arguments, stdin=""):
        done = CliRunner().invoke(build({arguments[0]}), arguments, input=stdin, catch_exceptions=False)
        assert done.exit_code == 0, done.output
        return json.loads(done.stdout) if "--json" in arguments else done.output

    return call
