from hypothesis import given
from hypothesis import strategies as st

from hardwon.text.phrase_digests import Scrubber, phrase_of, without


def test_a_phrase_is_found_from_its_digest_in_any_case_and_spacing():
    text = "İt is BLUE\n  heron, not heron blue; 蓝鹭计划 too"
    assert (
        without(text, [phrase_of("blue heron"), phrase_of("蓝鹭")])
        == "İt is [FORGOTTEN], not heron blue; [FORGOTTEN]计划 too"
    )


@given(st.text(), st.text(min_size=1).filter(str.strip), st.text())
def test_a_phrase_is_found_wherever_it_stands(before, phrase, after):
    assert "[FORGOTTEN]" in without(before + phrase + after, [phrase_of(phrase)])
    assert "[FORGOTTEN]" in Scrubber([phrase])(before + phrase + after)


def test_scrubbing_leaves_its_own_marks_alone():
    scrubber = Scrubber(["forgot"])
    assert scrubber(scrubber("I Forgot it")) == "I [FORGOTTEN] it"
