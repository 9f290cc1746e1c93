import pytest

from hardwon.checkout.team_config import CONFIG, write_config
from hardwon.errors import BadInput
from hardwon.project.entries import add
from tests.support.nodes import RULE, publish, served

CLEAN = "max_injected_entries: 2\nredact:\n  terms: [Falcon, Big Client]\n"


@pytest.mark.parametrize(
    "data",
    [
        CLEAN,
        CLEAN.encode("utf-16"),
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        "---\nMax-Injected-Entries: '2'\nredact.terms: Falcon, Big Client\nanotherTool: {x: 1}\n",
        "max_injected_entries: 2\nRedact:\n  AddOptions:\n  - Falcon  # the project\n  - Big Client\n",
        "max_injected_entries: 2\nredact:\n\tterms: [Falcon, Big Client]\n",
    ],
)
def test_team_settings_are_read_however_they_are_saved(box, data):
    box.write(CONFIG, data)
    ws = box.open()
    assert (ws.settings.max_injected_entries, ws.settings.redact_terms, ws.problems) == (
        2,
        ("Falcon", "Big Client"),
        (),
    )


def test_a_cloned_config_cannot_choose_a_model(box):
    box.write(CONFIG, "llm:\n  backend: openai\n  base_url: https://example.com/v1\nembedding.model: evil/model\n")
    ws = box.open()
    assert (ws.settings.llm_backend, ws.settings.llm_base_url) == (
        None,
        None,
    ) and "evil" not in ws.settings.embedding_model
    assert [(problem.line, "is ignored" in problem.message) for problem in ws.problems] == [
        (2, True),
        (3, True),
        (4, True),
    ]


def test_one_bad_value_is_named_and_the_rest_hold(box):
    box.write(CONFIG, CLEAN + "search_scope: fortnight\nshow_injection: false\n")
    ws = box.open()
    assert ws.settings.max_injected_entries == 2
    assert [problem.line for problem in ws.problems] == [4, 5] and "show_injections?" in ws.problems[1].message


@pytest.mark.parametrize(
    "text",
    [
        "redact:\n  terms: [Falcon, Osprey\n",
        "redact:\n  terms:\n<<<<<<< HEAD\n    - Falcon\n=======\n    - Osprey\n>>>>>>> other\n",
        "redact:\n  terms: [Falcon]\nredact:\n  terms: [Osprey]\n",
        "redact: [Falcon, Osprey]\n",
        "redact:\n  term:\n  - Falcon\n  - Osprey\n",
        "# café\nredact.terms: Falcon, Osprey\n".encode("cp1252"),
    ],
)
def test_a_broken_config_is_named_and_its_terms_are_still_redacted(box, text):
    box.write(CONFIG, text)
    ws = box.open()
    assert ws.problems[0].file == CONFIG
    content = add.add(ws, "The Falcon and Osprey exports are signed on agreed terms.", "decision").entry.content
    assert content == "The [REDACTED:term] and [REDACTED:term] exports are signed on agreed terms."


def test_terms_that_cannot_be_rescued_stop_writes_but_not_recall(box):
    publish(box)
    box.write(CONFIG, "redact.terms: Zoë\n".encode("cp1252"))
    assert served(box) == [RULE]
    with pytest.raises(BadInput, match=r"config\.yaml: its redact\.terms cannot be read"):
        add.add(box.open(), "Zoë signs every export to the finance partner.", "decision")


@pytest.mark.parametrize(
    "before", ["# ours\n", "# ours\nother: 1\nRedact:\n  AddOptions: [Old]\n", "# ours\nredact.terms: Old"]
)
def test_writing_keeps_comments_and_other_keys(box, before):
    file = box.write(CONFIG, before)
    write_config(box.open().checkout, {"redact.terms": "Falcon", "show_injections": "off"})
    ws = box.open()
    assert (ws.settings.redact_terms, ws.settings.show_injections) == (("Falcon",), False)
    assert file.read_text().startswith("# ours\n") and ("other: 1" in file.read_text()) == ("other" in before)


def test_a_broken_file_and_a_private_key_are_not_written(box):
    checkout = box.open().checkout
    with pytest.raises(BadInput, match="cannot be a team setting"):
        write_config(checkout, {"llm.backend": "claude"})
    file = box.write(CONFIG, "a: [")
    with pytest.raises(BadInput, match=r"config\.yaml:1"):
        write_config(checkout, {"show_injections": False})
    assert file.read_text() == "a: ["
