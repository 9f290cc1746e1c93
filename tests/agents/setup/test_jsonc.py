import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.agents.setup import jsonc

scalars = st.none() | st.booleans() | st.integers() | st.text(max_size=8) | st.sampled_from(["// no", "/* no */", "},"])
values = st.recursive(scalars, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text("ab"), inner))
documents = st.dictionaries(st.text("abc", max_size=3), values, max_size=4)


@given(documents, values, st.sampled_from([None, 2, 4, "\t"]), st.sampled_from(["\n", "\r\n"]))
def test_removing_what_was_put_gives_back_every_byte(document, value, indent, newline):
    text = (json.dumps(document, indent=indent) + "\n").replace("\n", newline)
    changed = jsonc.put(text, ("ours",), value)
    assert json.loads(changed) == document | {"ours": value}
    assert jsonc.remove(changed, ("ours",)) == text


@given(documents.filter(bool), st.data())
def test_any_member_can_be_removed(document, data):
    key = data.draw(st.sampled_from(sorted(document)))
    text = jsonc.remove(json.dumps(document, indent=2), (key,))
    assert json.loads(text) == {name: value for name, value in document.items() if name != key}


@pytest.mark.parametrize(
    "text",
    [
        '{\n  "a": 1 // why\n}\n',
        '{\n  "a": 1, // why\n}\n',
        '// top\n{\n  /* first */ "a": 1\n  // last\n}\n// end',
        "{\n  // nothing yet\n}",
        "{ /* nothing yet */ }",
        '{"a": "http://x", /* , */}',
        '{"a": 1 // why\n}',
    ],
)
def test_comments_and_trailing_commas_survive(text):
    changed = jsonc.put(text, ("ours", "list", 0), "x")
    assert jsonc.loads(changed) == jsonc.loads(text) | {"ours": {"list": ["x"]}}
    assert jsonc.remove(changed, ("ours",)).split() == text.split()


def test_a_comment_before_a_removed_value_does_not_swallow_the_next():
    assert jsonc.loads(jsonc.remove('{ // note\n "ours": 1, "a": 2}', ("ours",))) == {"a": 2}


@given(st.text('{}[]",:/*\n 1a\\', max_size=30) | st.sampled_from(["[" * 100_000, "/*" * 100_000, "9" * 100_000]))
def test_any_text_is_read_as_json_would_or_is_refused(text):
    try:
        value = jsonc.loads(text)
    except json.JSONDecodeError:
        with pytest.raises((ValueError, RecursionError)):
            json.loads(text)
    else:
        assert "/" in text or "," in text or value == json.loads(text)
