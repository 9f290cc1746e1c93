"""The manual stays true: its commands run, its output is real, and its links lead somewhere."""

import re
import subprocess
from pathlib import Path

import pytest

from tests.support.claude_sessions import ClaudeSession
from tests.support.recall import prompt
from tests.surface import declared

ROOT = Path(__file__).parents[1]
PAGES = {page.name: page for page in (ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")))}
# These wait for a person, a model or a network. Here they are only checked against the program's options.
NOT_RUN = re.compile(
    r"hardwon (init|serve|login|drain|curate|bootstrap-incremental|calibrate)\b(?!.*--dry-run)|hardwon pull|--team"
)


def text_of(name):
    return PAGES[name].read_text(encoding="utf-8")


def steps(name):
    """Each command of a page's shell examples, with the output that is shown for it."""
    for kind, block in re.findall(r"(?ms)^```(console|sh)\n(.*?)^```", text_of(name)):
        if kind == "console":
            yield from re.findall(r"(?m)^\$ (.*)\n((?:(?!\$ ).*\n)*)", block)
        else:
            yield from ((line, "") for line in block.splitlines() if line.startswith("hardwon "))


def undated(text):
    return [re.sub(r"\d{4}-\d\d-\d\d", "DATE", " ".join(line.split())) for line in text.splitlines() if line.strip()]


@pytest.mark.parametrize("name", [name for name in PAGES if any(steps(name))])
def test_a_pages_commands_run_in_order(box, name):
    for command, shown in steps(name):
        if NOT_RUN.search(command):
            continue
        done = subprocess.run(command, shell=True, cwd=box.repo, env=box.env, input="", capture_output=True, text=True)
        assert done.returncode == 0, f"{command}\n{done.stderr}"
        # The examples of the other pages show a project that has a past.
        if name in ("getting-started.md", "concepts.md", "wiki.md") and shown:
            assert undated(done.stdout) == undated(shown), command


def test_every_command_and_option_that_is_named_exists():
    commands, checked = declared.commands(), 0
    sources = [*PAGES.values(), *(ROOT / "src").rglob("*.md"), *(ROOT / "src").rglob("*.py")]
    for source in sources:
        text = source.read_text(encoding="utf-8")
        in_blocks = re.findall(
            r"(?m)^(?:\$ )?hardwon ([a-z].*)", "\n".join(re.findall(r"(?ms)^```(?:console|sh)\n(.*?)^```", text))
        )
        for line in (*re.findall(r"`hardwon (?:project )?(?!project)([a-z][^`\n]*)`", text), *in_blocks):
            words = re.sub(r"\"[^\"]*\"", "", line).split()
            command = commands.get(" ".join(words[:2])) or commands.get(words[0])
            assert command, f"{source}: hardwon {line}"
            known = {"--help", *(flag for option in command.params for flag in (*option.opts, *option.secondary_opts))}
            assert set(re.findall(r"(?<!\S)--[a-z-]+", " ".join(words))) <= known, f"{source}: hardwon {line}"
            checked += 1
    assert checked > 100


def anchors_of(page):
    headings = re.findall(r"(?m)^#+ (.*)", page.read_text(encoding="utf-8"))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("name", PAGES)
def test_links_lead_somewhere(name):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", text_of(name))
    for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        page = PAGES[name].parent / (target or name)
        assert page.exists(), target
        assert not anchor or anchor in anchors_of(page), f"{target}#{anchor}"
    assert name == "README.md" or f"(docs/{name}" in text_of("README.md")


@pytest.mark.parametrize("name", ["architecture.md", "contributing.md"])
def test_the_source_files_that_are_named_exist(name):
    present = [path.as_posix() for folder in ("src", "tests") for path in (ROOT / folder).rglob("*.py")]
    named = re.findall(r"`([\w/]+\.py)`", text_of(name))
    assert named
    assert [file for file in named if not any(path.endswith(f"/{file}") for path in present)] == []


def test_the_readmes_example_is_what_the_program_prints(box):
    asked, shown = re.findall(r"(?ms)^```text\n(.*?)\n```", text_of("README.md"))
    past = ClaudeSession(box, days_ago=12.5).user("The nightly vendor import hangs. Find out why.")
    past.agent("Let me look at the parser.").agent(
        "The import hangs because the vendor's feed starts with a byte order mark, so the parser never finds its "
        "header row. Open the feed with `utf-8-sig`, never plain `utf-8`."
    )
    box.must("sync")
    assert prompt(box.open(), asked) == shown
