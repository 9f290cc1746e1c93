import inspect
from importlib import import_module

import pytest
import typer.main
from hypothesis import example, given
from hypothesis import strategies as st

from hardwon.cli import app
from hardwon.cli.commands import detail, entries, search, status
from hardwon.cli.shortcut import QUICK_COMMANDS, plain_arguments
from hardwon.project.entries import add
from hardwon.project.wiki.compile import compile_

WORDS = ["tax", "a b", "", "7", "007", "-3", "٣", "--", "--limit", "--limit=2", "--json", "--as-json", "--type", "-t"]
WORDS += ["--entry-type", "--class", "--scope", "--section", "--personal", "--pending"]
TYPERS = typer.main.get_command(app.build(set(QUICK_COMMANDS))).commands
CALLS = [["search", "refunds"], ["status"], ["entries"], ["show"], ["detail", "K001"]]
RULE = "Refunds are issued in integer cents, never as floats."


@given(st.sampled_from(QUICK_COMMANDS), st.lists(st.sampled_from(WORDS), max_size=4))
@example("search", ["tax", "--limit", "7", "rates", "--type", "bug", "--json"])
@example("entries", ["-t", "bug", "--class", "note", "--pending"])
@example("detail", ["--section", "facts", "K001"])
def test_the_shortcut_reads_a_command_as_typer_does_or_leaves_it_to_typer(name, words):
    command = import_module(f"hardwon.cli.commands.{name}").command
    plain = plain_arguments(command, words)
    if plain is not None:
        defaults = {key: parameter.default for key, parameter in inspect.signature(command).parameters.items()}
        read = TYPERS[name].make_context(name, list(words)).params
        assert defaults | plain == {key: list(value) if key == "query" else value for key, value in read.items()}


def test_it_takes_the_usual_and_leaves_the_rest():
    assert plain_arguments(search.command, ["tax", "--limit", "7"]) == {"query": ["tax"], "limit": 7}
    assert plain_arguments(entries.command, ["--type", "bug"]) == {"entry_type": "bug"}
    assert plain_arguments(status.command, []) == {}
    for words in ([], ["--help"], ["tax", "--limit"], ["tax", "--limit", "many"]):
        assert plain_arguments(search.command, words) is None
    assert plain_arguments(status.command, ["now"]) is plain_arguments(detail.command, ["K001", "K002"]) is None


@pytest.fixture
def stocked(box):
    add.add(box.open(), RULE, "convention")
    compile_(box.open())
    box.write(".ai/knowledge-base/config.yaml", "not: [closed")
    return box


def printed(box, *arguments, **options):
    done = box.run(*arguments, **options)
    return done.returncode, done.stdout, done.stderr


def test_a_quick_command_prints_the_same_with_the_worker_as_without(stocked):
    calls = [["entries"], ["show"], ["detail", "K001", "--json"]]
    alone = [printed(stocked, *call) for call in calls]
    assert all("integer cents" in out and "config.yaml" in warnings for _, out, warnings in alone)
    stocked.must("start")
    assert [printed(stocked, *call) for call in calls] == alone
    code, _, error = printed(stocked, "detail", "K999")
    assert code == 1 and "K999" in error


def test_times_are_the_callers_whatever_zone_the_worker_was_started_in(stocked):
    stocked.must("start", env={"TZ": "AAA+12"})
    texts = {stocked.must("detail", "K001", env={"TZ": zone}) for zone in ("AAA+12", "BBB-12")}
    assert len(texts) == 2


def test_with_the_worker_warm_a_quick_command_loads_no_heavy_library(stocked):
    stocked.must("start")
    for call in CALLS:
        code, _, imports = printed(stocked, *call, env={"PYTHONPROFILEIMPORTTIME": "1"})
        loaded = {line.rpartition("|")[2].strip() for line in imports.splitlines()}
        assert code == 0 and "hardwon.worker.client" in loaded
        assert not loaded & {"typer", "sqlalchemy", "numpy", "hardwon.model"}, call


@pytest.mark.parametrize("words", [["--help"], ["search", "--help"], ["token", "create", "--help"]])
def test_help_shows_no_type_beside_a_flag(words, capsys):
    with pytest.raises(SystemExit):
        app.run(words)
    shown = capsys.readouterr().out
    assert "--help" in shown and "<bool>" not in shown
