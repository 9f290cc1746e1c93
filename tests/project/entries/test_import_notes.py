import json

import pytest

from hardwon.errors import NotFound
from hardwon.project.entries.import_export import import_file
from hardwon.project.entries.lifecycle import entry_filter, list_entries

SERENA = """# Billing

- Invoice totals are rounded per line, never on
  the grand total.
- The ledger is exported to the auditors each night.

## Commands

Close a month with:

```sh
# not a heading
make close
```
"""
BASIC_MEMORY = """---
title: Search
tags: [index]
---

## Observations
- [decision] Ranking uses BM25 because vectors missed identifiers #ranking

## Relations
- relates_to [[Billing]]
"""
CURSOR = (
    "---\ndescription: Web rules\nglobs: *.{ts,tsx}, web/**\n---\nComponents take their colours from the theme file.\n"
)
RECORD = "# Use Postgres\n\n## Context\n\nWe need transactions.\n\n## Decision\n\nWe use Postgres 16.\n"


def imported(box, name):
    done = import_file(box.open(), box.repo / name)
    return done, sorted(list_entries(box.open(), entry_filter()), key=lambda entry: entry.id)


@pytest.mark.parametrize(
    "saved", [SERENA.encode(), SERENA.replace("\n", "\r\n").encode("utf-16")], ids=["plain", "utf-16"]
)
def test_each_statement_is_an_entry_and_code_stays_with_its_words(box, saved):
    box.write("billing.md", saved)
    _, (rule, fact, commands) = imported(box, "billing.md")
    assert rule.content == "Billing: Invoice totals are rounded per line, never on the grand total."
    assert (rule.entry_type, fact.entry_type, rule.claim_class) == ("convention", "discovery", "evidence")
    assert (commands.title, commands.content) == ("Commands", SERENA.partition("Commands\n\n")[2].strip())
    assert imported(box, "billing.md")[0].added == {}


def test_a_folder_is_read_as_each_tool_keeps_it_and_a_bad_file_is_named(box):
    files = {"a.md": BASIC_MEMORY, "b/web.mdc": CURSOR, "c/0001.md": RECORD, "old.md": b"caf\xe9", "x.txt": "Not this."}
    for name, text in files.items():
        box.write(f"notes/{name}", text)
    box.write("notes/MEMORY.md", "- [Search](a.md) - how the ranking of results works\n")
    done, (observation, rule, record) = imported(box, "notes")
    assert observation.content == "Search: Ranking uses BM25 because vectors missed identifiers"
    assert (observation.entry_type, set(observation.tags)) == ("decision", {"index", "ranking"})
    assert rule.paths == ("*.{ts,tsx}", "web/**")
    assert (record.title, record.entry_type, record.sources[0].file) == ("Use Postgres", "decision", "notes/c/0001.md")
    assert ["notes/old.md:1: not valid UTF-8" in notice for notice in done.notices] == [True]


def test_an_old_note_is_announced_once(box):
    box.write("old.md", "---\ndate: 2019-03-04\n---\nThe warehouse scanner speaks only the serial protocol.\n")
    assert "1 archived" in imported(box, "old.md")[0].notices[0]
    assert imported(box, "old.md")[0].notices == ()


def test_json_lines_in_a_markdown_file_are_still_entries_and_an_empty_folder_is_an_error(box):
    line = json.dumps({"content": "Store money as integer cents, never as floats.", "entry_type": "decision"})
    box.write("lines.md", f"```json\n{line}\n```\n")
    assert imported(box, "lines.md")[1][0].claim_class == "claim"
    box.write("empty/a.txt", "")
    with pytest.raises(NotFound, match="no Markdown"):
        imported(box, "empty")
