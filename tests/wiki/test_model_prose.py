import pytest

from hardwon.errors import Unavailable
from hardwon.project.entries import lifecycle
from hardwon.project.entries.forget import forget
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_, history, rebuild
from tests.support.wiki import MONEY, SAFARI, STRIPE, TIMES, ScriptedWriter, learn, shown


@pytest.mark.both_engines
def test_prose_is_used_and_is_not_paid_for_twice(box):
    for text in STRIPE:
        learn(box, text)
    writer = ScriptedWriter()
    compile_(box.open(), writer=writer)
    assert writer.calls == ["context", "Stripe"]
    box.clock.advance(days=2)
    lifecycle.refresh(box.open(), 1)
    compile_(box.open(), writer=writer)
    rebuild(box.open(), writer=writer)
    assert writer.calls == ["context", "Stripe"]
    assert "Retold 1" in shown(box) and "Retold 3" in pages.get_page(box.open(), "concept/stripe").content

    learn(box, SAFARI, "bug")
    compile_(box.open(), writer=writer)
    pages.regenerate(box.open(), "concept/stripe", writer)
    assert writer.calls == ["context", "Stripe", "context", "Stripe"]


def test_a_passage_lasts_exactly_as_long_as_its_claims_are_unchanged(box):
    learn(box, MONEY)
    learn(box, TIMES)
    learn(box, SAFARI)
    answer = "Here you are!\n\n## Key Decisions\n\n- Cents and UTC (K001, K002)\n- Mind Safari (K003)"
    compile_(box.open(), writer=ScriptedWriter(lambda _: answer))
    assert "- Cents and UTC (K001, K002)\n- Mind Safari (K003)" in shown(box) and "Here you" not in shown(box)
    lifecycle.dismiss(box.open(), 2)
    assert f"- {MONEY} (K001)\n- Mind Safari (K003)" in shown(box) and "UTC" not in shown(box)
    lifecycle.edit_entry(box.open(), 3, content="Safari 19 keeps the date picker's value in background tabs.")
    assert "Mind Safari" not in shown(box) and "Safari 19" in shown(box)


@pytest.mark.parametrize(
    "answer",
    [
        "- Prose (K001)",
        "- Prose (K001, K002, K777)",
        "- Prose (K001)\n\n## Recent Changes\n\n- Only here (K002)",
        "- Prose (K001, K002) " + "word " * 3000,
        "",
    ],
    ids=["loses one", "invents one", "hides one", "over budget", "empty"],
)
def test_a_bad_answer_is_discarded_for_the_rules(box, answer):
    learn(box, MONEY)
    learn(box, TIMES)
    done = compile_(box.open(), writer=ScriptedWriter(lambda _: answer))
    assert "Prose" not in done.context_after and MONEY in done.context_after and TIMES in done.context_after
    assert "discarded" in done.notices[0]


@pytest.mark.parametrize("failure", [Unavailable("Usage limit reached."), ValueError("bad")])
def test_a_failing_model_is_asked_once_and_the_rules_apply(box, failure):
    def fail(_):
        raise failure

    for text in STRIPE:
        learn(box, text)
    writer = ScriptedWriter(fail)
    done = compile_(box.open(), writer=writer)
    assert (done.entries_compiled, writer.calls) == (3, ["context"]) and "by rule" in done.notices[0]
    assert STRIPE[0] in pages.get_page(box.open(), "concept/stripe").content


@pytest.mark.both_engines
def test_others_can_write_during_a_model_call_and_what_they_dismiss_stays_out(box):
    learn(box, MONEY)
    learn(box, TIMES)

    def answer(claims):
        lifecycle.dismiss(box.open(), 2)
        return "\n".join(f"- Retold ({claim.label})" for claim in claims)

    done = compile_(box.open(), writer=ScriptedWriter(answer))
    assert done.entries_compiled == 1 and "Retold (K001)" in done.context_after and "K002" not in done.context_after


def test_forgetting_reaches_snapshots_prose_and_topics(box):
    for text in (*STRIPE, MONEY):
        learn(box, text)
    compile_(box.open(), writer=ScriptedWriter())
    rebuild(box.open())
    forget(box.open(), "K002")
    [_, first] = history(box.open())
    assert "idempotent" not in first.context_after and MONEY in first.context_after
    assert not any(b"same event twice" in path.read_bytes() for path in box.data.glob("hardwon.db*"))


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_forgetting_takes_a_claims_code_out_of_the_snapshots_and_no_more(box, fence):
    learn(box, MONEY)
    learn(box, TIMES)
    answer = f"- Cents (K001)\n\n{fence}\nto_cents(price)\n{fence}\n\n- UTC (K002)"
    assert "to_cents" in compile_(box.open(), writer=ScriptedWriter(lambda _: answer)).context_after
    forget(box.open(), "K001")
    snapshot = history(box.open())[0].context_after
    assert "to_cents" not in snapshot and "UTC (K002)" in snapshot


@pytest.mark.parametrize("fence", ["```", "~~~"])
def test_a_fence_round_the_whole_answer_is_taken_off(box, fence):
    learn(box, MONEY)
    compile_(box.open(), writer=ScriptedWriter(lambda _: f"{fence}markdown\n- Cents (K001)\n{fence}"))
    assert "- Cents (K001)" in shown(box) and fence not in shown(box)


def test_a_forgotten_fact_leaves_the_snapshots_though_they_word_it_differently(box):
    facts = ("Retries: the client makes three at most.", "Retries: the kingfisher queue takes what is left.")
    learn(box, "How the billing client retries its failed requests.", "discovery", facts=facts)
    assert "kingfisher" in compile_(box.open()).context_after
    forget(box.open(), "K001.2")
    assert "kingfisher" not in history(box.open())[0].context_after + shown(box)
    assert "three at most" in shown(box)


@pytest.mark.parametrize(("answer", "reason"), [(lambda _: "No citations.", "discarded"), (lambda _: 1 / 0, "failed")])
def test_regenerating_says_why_the_models_article_was_not_taken(box, answer, reason):
    for text in STRIPE:
        learn(box, text)
    compile_(box.open())
    warnings = []
    page = pages.regenerate(box.open(), "concept/stripe", ScriptedWriter(answer), warnings.append)
    assert STRIPE[0] in page.content and reason in warnings[0]
