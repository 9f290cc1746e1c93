import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.checkout import frontmatter
from hardwon.errors import BadInput, NotFound, Refused
from hardwon.pipelines import prompts
from hardwon.pipelines.chunks import cut, packed
from hardwon.pipelines.schemas import BadAnswer, CuratorOutputSchema, ProposalOutputSchema, read_answer
from hardwon.project.models import calibrate, pipelines
from hardwon.project.models.calibrate import Calibrate
from hardwon.project.models.drain import Drain
from tests.support.pipelines import NOTHING, candidate, proposal, session

FIXTURES = Path(__file__).parents[1] / "fixtures/transcripts"
ASKS_FOR_ID = "\n\nBegin the JSON object with"
OVERRIDE = ".ai/knowledge-base/.config/prompts/proposal-extract.md"


@pytest.mark.parametrize("name", prompts.PROMPTS)
def test_a_bundled_prompt_has_a_version_and_one_placeholder(name):
    prompt = prompts.bundled(name)
    filled = prompt.filled(r"\1 the input")
    assert prompt.version >= 1
    assert "PLACEHOLDER" not in filled
    assert not filled.endswith("the input\n")
    assert filled.count(r"\1 the input") == 1


@pytest.mark.parametrize(
    ("name", "schema"),
    [
        ("proposal-extract", ProposalOutputSchema),
        ("bootstrap-incremental", ProposalOutputSchema),
        ("backlog-extract", ProposalOutputSchema),
        ("curator", CuratorOutputSchema),
    ],
)
def test_a_prompts_own_example_meets_its_schema(name, schema):
    example = re.search(r"```json\n.*?```", prompts.bundled(name).text, re.DOTALL)[0]
    assert any(read_answer(example, schema, str).model_dump().values())


def test_an_override_is_used_until_it_is_deleted(box):
    session(box, "s1", ("Why?", "Because."))
    assert calibrate.eject(box.open(), "proposal-extract.md").override == OVERRIDE
    with pytest.raises(Refused, match="already exists"):
        calibrate.eject(box.open(), "proposal-extract")
    said = "[PERSON] Why?\n\n[AGENT] Because."
    box.write(OVERRIDE, "<!--\r\n  Version: 7\r\n-->\r\nA [TRANSCRIPT PLACEHOLDER\r\nany words] B".encode("utf-16"))
    assert Drain(box.open()).next_prompt().prompt.partition(ASKS_FOR_ID)[0].endswith(f"A {said} B")
    assert calibrate.list_prompts(box.open())[0].version == 7
    box.write(OVERRIDE, "No placeholder.")
    assert Drain(box.open()).next_prompt().prompt.startswith(f"No placeholder.\n\n{said}{ASKS_FOR_ID}")
    (box.repo / OVERRIDE).unlink()
    assert Drain(box.open()).next_prompt().prompt.startswith(prompts.bundled("proposal-extract").filled(said))


def test_an_override_cannot_link_out_of_the_repository_and_only_known_names_eject(box, tmp_path):
    (tmp_path / "diary").write_text("Mine.")
    (box.repo / OVERRIDE).parent.mkdir(parents=True)
    (box.repo / OVERRIDE).symlink_to(tmp_path / "diary")
    with pytest.raises(BadInput, match="out of the repository"):
        calibrate.list_prompts(box.open())
    with pytest.raises(NotFound, match="curator"):
        calibrate.eject(box.open(), "../x")


def test_an_override_may_link_to_markdown_but_not_to_a_private_file(box):
    (box.repo / OVERRIDE).parent.mkdir(parents=True)
    (box.repo / OVERRIDE).symlink_to(box.write("docs/prompt.md", "Keep only rules."))
    assert prompts.load(box.open().checkout, "proposal-extract").text == "Keep only rules."
    (box.repo / OVERRIDE).unlink()
    (box.repo / OVERRIDE).symlink_to(box.write(".env", "HOST=internal.example"))
    with pytest.raises(BadInput, match="not Markdown"):
        prompts.load(box.open().checkout, "proposal-extract")


def test_each_skill_is_named_for_its_folder_and_says_when_to_use_it():
    skills = {name: frontmatter.parse(text, name).values for name, text in pipelines.skills().items()}
    assert [values["name"] for values in skills.values()] == ["kb-add", "kb-bootstrap", "kb-curate", "assist-logs"]
    assert all(name == values["name"] and "Use when" in values["description"] for name, values in skills.items())


@pytest.mark.parametrize("form", ["{}", "```json\n{}\n```", "Here:\n```\n{}\n```\nDone.", "<think>```\n</think>\n{}"])
def test_a_fence_is_tolerated_even_round_an_answer_that_holds_one(form):
    body = "Run:\n```sh\nmake\n```"
    answer = form.replace("{}", proposal(candidate(body=body, confidence="High", extra=1)))
    [found] = read_answer(answer, ProposalOutputSchema, str).candidates
    assert (found.body, found.confidence) == (body, "high")


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "[" * 200_000,
        "```\n" * 200_000,
        "9" * 10_000,
        proposal(candidate(body="x" * 70_000)),
        json.dumps({"practice": [candidate(kind="map")], "map": []}),
    ],
    ids=len,
)
def test_absurd_answers_are_refused(answer):
    with pytest.raises(BadAnswer):
        read_answer(answer, ProposalOutputSchema, str)


def test_terminal_codes_in_an_answer_are_taken_out():
    answer = proposal(candidate(body="\x1b[31mFAILED\x1b[0m means\r\na stale cache."))
    assert read_answer(answer, ProposalOutputSchema, str).candidates[0].body == "FAILED means\na stale cache."


KEYS = st.sampled_from(["practice", "map", "actions", *candidate()])
JSON = st.recursive(st.none() | st.floats() | st.text(), lambda inner: st.lists(inner) | st.dictionaries(KEYS, inner))


@given(st.text() | JSON.map(json.dumps), st.sampled_from([ProposalOutputSchema, CuratorOutputSchema]))
def test_any_answer_is_read_or_refused_with_a_reason(answer, schema):
    try:
        assert isinstance(read_answer(answer, schema, str), schema)
    except BadAnswer as error:
        assert error.message.startswith(("no final result", "the answer is not JSON", "schema mismatch"))


@given(st.text("ab #\n"), st.integers(1, 20))
def test_cutting_and_packing_lose_nothing_and_keep_to_the_size(text, most):
    runs = ["".join(run) for run in packed(cut(text, most), len, most)]
    assert "".join(runs) == text
    assert all(0 < len(run) <= most for run in runs)


def test_calibration_reports_found_missed_and_extra_and_stores_nothing(box, model):
    mail = candidate()
    model.script(proposal(mail, mail | {"kind": "map", "title": "The outbox"}), NOTHING)
    bravo, routine = Calibrate(box.open(), [FIXTURES / "bravo-insider", FIXTURES / "routine-zero"]).run()
    assert ["outbox" in item for item in bravo.found] == [True]
    assert [item.split(":")[0] for item in bravo.missed] == ["practice"] * 3 + ["map"] * 3
    assert bravo.extra == ("map: The outbox",)
    assert (routine.found, routine.missed, routine.extra, routine.error) == ((), (), (), None)
    assert Drain(box.open()).estimate().sessions == ()


def test_a_candidate_counts_for_one_expected_item_and_an_item_needs_a_term(box):
    box.write("case/transcript.md", "[PERSON] Hello.")
    box.write("case/expected.md", "## Practice\n- `mail`\n- `post|outbox`\n- `unsubscribe`\n")
    answer = proposal(candidate(), candidate("Mail", "Mail is slow."))
    [score] = Calibrate(box.open(), [box.repo / "case"]).apply(answer)
    assert (len(score.found), len(score.missed), score.extra) == (2, 1, ())
    box.write("case/expected.md", "## Map\n- Something\n")
    with pytest.raises(BadInput, match=r"expected\.md:2"):
        Calibrate(box.open(), [box.repo / "case"]).apply(answer)
