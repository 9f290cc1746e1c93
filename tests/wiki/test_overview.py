import json

from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from tests.support.wiki import MONEY, learn, shown

README = '# Shop\n\n[![CI](ci.svg)](ci) <img src="logo.png">\n\nA web shop that sells [tea](tea.md) in tins.\n\nMore.\n'
FILES = {
    "README.md": README,
    "Makefile": "test:\n\tpytest\n",
    "package.json": json.dumps({"scripts": {"build": "tsc", "test": "jest"}}),
    "pnpm-lock.yaml": "",
    ".github/workflows/release.yml": "",
    "packages/cart/package.json": json.dumps({"description": "The basket."}),
    "docs/a.md": "",
}


def compiled(box):
    learn(box, MONEY)
    compile_(box.open())
    return shown(box)


def test_the_wiki_opens_with_what_the_files_say_until_somebody_writes_it(box):
    box.commit(files=FILES)
    assert compiled(box).partition("-->\n\n")[2].partition("\n\n## Key")[0].splitlines() == [
        "## Overview",
        "",
        "A web shop that sells tea in tins.",
        "",
        "- **Build**: `pnpm run build`",
        "- **Test**: `make test`",
        "- **Release**: see `.github/workflows/release.yml`",
        "- **Folders**:",
        "  - `packages/cart/`: The basket.",
        "  - also `docs/`",
    ]
    assert pages.save_context(box.open(), shown(box)).context.hand_written == ""
    pages.save_context(box.open(), "We sell tea. Run the tests with tox.")
    assert [words in shown(box) for words in ("in tins", "make test", "pnpm run build")] == [False, False, True]


def test_a_linked_or_broken_file_tells_nothing(box):
    box.write(".env", "The launch code is in here.")
    (box.repo / "README.md").symlink_to(".env")
    box.commit(files={"package.json": "[", "pyproject.toml": "tool = 3", "Makefile": b"\xff\xfe\xfa"})
    assert "Overview" not in compiled(box)
