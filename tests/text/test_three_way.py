import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.text.three_way import merge

texts = st.lists(st.sampled_from(["a", "b", "c", "", "d e"]), max_size=8).map("\n".join)


def lines(letters):
    return "\n".join(letters)


@pytest.mark.parametrize(
    ("base", "ours", "theirs", "merged"),
    [
        ("abc", "Abc", "abC", "AbC"),
        ("abc", "Abc", "aBc", "ABc"),
        ("abc", "ABc", "aBc", "ABc"),
        ("abc", "xabc", "abcy", "xabcy"),
        ("abc", "ac", "abcy", "acy"),
        ("abc", "abcx", "abcxy", "abcxy"),
        ("abc", "abcx", "abCx", "abCx"),
        ("abc", "abxc", "aBc", "aBxc"),
    ],
)
def test_edits_to_different_lines_merge_and_the_same_edit_counts_once(base, ours, theirs, merged):
    for one, other in ((ours, theirs), (theirs, ours)):
        result = merge(lines(base), lines(one), lines(other))
        assert (result.text, result.clean) == (lines(merged), True)


@pytest.mark.parametrize(("ours", "theirs"), [("aXc", "aYc"), ("ac", "aYc"), ("abcX", "abcY"), ("a", "abYc")])
def test_edits_to_one_place_conflict_and_both_are_shown(ours, theirs):
    result = merge(lines("abc"), lines(ours), lines(theirs))
    assert not result.clean and set(ours + theirs) - {"b", "c"} <= set(result.text.split("\n"))


@given(texts, texts)
def test_an_edit_merged_with_no_edit_or_with_itself_is_that_edit(base, edited):
    for ours, theirs in ((base, edited), (edited, base), (edited, edited)):
        result = merge(base, ours, theirs)
        assert (result.text, result.clean) == (edited, True)


@given(texts, texts, texts)
def test_no_line_that_either_side_added_is_dropped(base, ours, theirs):
    added = set(f"{ours}\n{theirs}".split("\n")) - set(base.split("\n")) - {""}
    assert added <= set(merge(base, ours, theirs).text.split("\n"))
