from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from hardwon.checkout import yaml_text
from hardwon.checkout.nodes.format import Node, parse, render, rewritten
from hardwon.checkout.nodes.ids import is_node_id, node_id_for
from hardwon.errors import BadInput
from hardwon.files import decode
from hardwon.model import Anchor, Fact

PATH = "nodes/practice/practice-cents.md"
CLEAN = """\
---
schema_version: 1
id: practice-cents
title: "Money is cents"
kind: practice
tags: [money, storage]
confidence: high
last_relevant_at: 2026-03-04
---

Store money as whole cents.
"""

SAVED = {
    "bom": CLEAN.encode("utf-8-sig"),
    "crlf": CLEAN.replace("\n", "\r\n").encode(),
    "utf-16": CLEAN.encode("utf-16"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
}
TYPED = [
    ("kind: practice", "Kind: Practice"),
    ("[money, storage]", "money, storage"),
    ("[money, storage]", "money storage"),
    ("[money, storage]", '\n- money\n- "#storage"'),
    ("high", "HIGH  # sure"),
    ("high", "90%"),
    ("2026-03-04", "2026/3/4"),
    ("2026-03-04", "March 4, 2026"),
    ("2026-03-04", "'2026-03-04T00:00:00Z'"),
    ("last_relevant_at", "Last-Relevant-At"),
    ("---\nschema_version: 1\n", "\n--- \n"),
    ("id: practice-cents\n", ""),
    ("kind: practice\n", "superseded_by: null\n"),
    ("kind: practice", "kind:\tpractice"),
    ("kind: practice", "kind:practice"),
    ("kind: practice", "kind:\xa0practice"),
    ("Store money", "# Money is `cents`\n\nStore money"),
]


@pytest.mark.parametrize("data", [*SAVED.values(), *(CLEAN.replace(*swap).encode() for swap in TYPED)])
def test_a_node_as_people_save_it_reads_like_a_clean_one(data):
    assert data != CLEAN.encode()
    assert parse(decode(data, PATH), PATH) == parse(CLEAN, PATH)


def test_without_front_matter_the_path_and_heading_tell_the_rest():
    node = parse("# The tax service\n\nIt lives in tax/.\n", "nodes/map/Tax Service.md")
    assert node == Node("map-tax-service", "The tax service", "discovery", "It lives in tax/.")


@pytest.mark.parametrize("title", ["1.10", "no", "2026-01-01", "Money: cents", "`cents` only"])
def test_a_title_stays_as_typed(title):
    assert parse(CLEAN.replace('"Money is cents"', title), PATH).title == title


BOMB = "a: &a [x, x, x, x, x, x, x, x]\n" + "".join(
    f"{b}: &{b} [{f'*{a}, ' * 9}]\n" for a, b in zip("abcdefgh", "bcdefghi", strict=True)
)


@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("Store money", "<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> other\nStore", ":11: holds an unresolved merge"),
        ("schema_version: 1", "schema_version: 2", ":2: schema_version is 2"),
        ("practice-cents", "../x", ":3: id must be"),
        ("practice-cents", "nul", ":3: id must be"),
        ('"Money is cents"', '"Money" is cents', ":4: not valid YAML"),
        ("kind: practice", "kind: recipe", ":5: kind must be"),
        ("kind: practice", "kind: map\nkind: practice", ":6: not valid YAML"),
        ("high", "nan", ":7: confidence must be"),
        ("2026-03-04", "03/04/2026", ":8: last_relevant_at must be a date"),
        ("kind: practice", "anchors: [../../etc/passwd]", ":5: anchors must"),
        ("04\n---", "04", ":1: the front matter is never closed"),
        ("kind: practice\n", BOMB, "too many values"),
        ("kind: practice", "x: &x [*x]", "bad `\\*alias`"),
        ("kind: practice", "x: " + "[" * 20_000, "nested too deeply"),
        ("kind: practice", "x:\n" + "- " * 5_000 + "y", "nested too deeply"),
        ("kind: practice", "x: " + "y" * 70_000, "larger than 64 KB"),
        ("Store money", "y" * 70_000, "larger than 64 KB"),
        (CLEAN, "", "says nothing"),
    ],
    ids=lambda value: value[:20],
)
def test_what_cannot_be_read_is_named_with_its_line(old, new, said):
    with pytest.raises(BadInput, match=f"^{PATH}.*{said}"):
        parse(CLEAN.replace(old, new), PATH)


PIECES = [
    *"\n\n\n :-[]{},\"'#&*!|>?%\\\t",
    ": ",
    "  - ",
    "    ",
    "id",
    "tags",
    "anchors",
    "path",
    "é",
    "---\n",
    "1",
    "<<",
]
yamlish = st.lists(st.sampled_from(PIECES), max_size=25).map("".join)


@settings(max_examples=150)
@given(yamlish)
def test_any_front_matter_is_read_or_refused_cleanly(yaml):
    with suppress(BadInput):
        assert parse(f"---\n{yaml}\n---\nBody\n", PATH).content


LINES = [
    "a:",
    "a: 10:30 it's [so], x",
    "b: x: y",
    "b: x #y",
    "c: 'it''s: #1'",
    "c: >-\n  one: two\n  # three",
    "  four",
    "b:",
    "a: x",
    'b: [x, "y, z"]',
    "c: []",
    "  - x",
    "  - k: v",
    "    j: w",
    "    k: 1",
    "  - [x]",
    'c: "\\n\\""',
    "",
]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(LINES), max_size=6).map(lambda lines: "\n".join([*lines, ""])))
def test_the_quick_reader_agrees_with_the_library(text):
    if (simple := yaml_text.load_simple(text)) is not None:
        assert simple == yaml_text.load_fully(text, PATH, as_text=True)


line = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=30).map(
    lambda text: " ".join(f"x{text}".split())
)


@given(title=line, tags=st.lists(line, max_size=3, unique=True), fact=line, symbol=st.sampled_from([None, "A.b", "no"]))
def test_what_is_rendered_reads_back_the_same(title, tags, fact, symbol):
    day = datetime(2026, 3, 4, tzinfo=UTC)
    node = Node(
        "map-x", title, "dependency", "Body\n\n---\n\nMore", f"{title}.", 0.4, tuple(tags), uid="0123", pinned=True
    )
    node = replace(node, created_at=day, last_relevant_at=day, facts=(Fact(2, fact), Fact(10, "Two\nlines")))
    node = replace(node, anchors=(Anchor("a b/c.py", symbol, "1e5", 2),), paths=("web/**/*.{ts,tsx}",))
    text = render(node)
    assert parse(text, PATH) == node
    assert parse(text.replace("Facts\n\n", "Facts \n \n"), PATH).facts == node.facts
    assert yaml_text.load_simple(text.split("---\n")[1]) or "\\" in text
    assert yaml_text.load_fully(text.split("---\n")[1], PATH)["title"] == title


def test_a_rewrite_touches_only_what_changed():
    text = CLEAN.replace("kind:", "# reviewed by ops\nOwner:   {team: billing}\nKind:").replace("04\n", "04 # audit\n")
    node = parse(text, PATH)
    assert rewritten(text, PATH, node) == text
    changed = replace(node, pinned=True, last_relevant_at=datetime(2026, 5, 6, tzinfo=UTC))
    assert rewritten(text, PATH, changed) == text.replace("03-04 # audit\n", "05-06  # audit\npinned: true\n")


@pytest.mark.parametrize(
    "text", ["Store cents.\n", "---\n{title: T, mine: 1}\n---\nStore cents.", "---\n  title: T\n---\nX"]
)
def test_a_node_in_any_layout_can_be_rewritten(text):
    pinned = replace(parse(text, PATH), pinned=True)
    after = rewritten(text, PATH, pinned)
    assert parse(after, PATH) == pinned
    assert ("mine" in after) == ("mine" in text)


def test_ids_are_readable_slugs():
    assert node_id_for("practice", "Don't use Zoë's `C++` API!") == "practice-dont-use-zoes-c-api"
    assert node_id_for("map", "部署方案") == "map-部署方案"


@given(st.text(max_size=200))
def test_any_title_gives_a_short_legal_file_name(title):
    node_id = node_id_for("practice", title)
    assert is_node_id(node_id) and len(node_id.encode()) <= 70
    assert not set(node_id) & set('<>:"/\\|?* .')
