import pytest

from tests.support.recall import chat, prompt

# For each language: what was settled, the agent's answer, a related prompt, and prompts that need nothing.
TALKS = {
    "zh": (
        "请记住：发票编号必须连续，作废的发票也要保留编号。",
        "明白了，发票编号保持连续，作废的发票保留原来的编号。",
        "作废发票以后，编号可以重新使用吗？",
        ["谢谢，继续", "请帮我把首页的按钮改成蓝色", "明天的天气怎么样？"],
    ),
    "ja": (
        "在庫の引当は注文確定の時点で行ってください。",
        "承知しました。在庫の引当は注文確定の時点で行います。",
        "在庫の引当はいつ行いますか？注文確定の前ですか？",
        ["ありがとう、続けてください", "ロゴの色を青に変えてください"],
    ),
    "es": (
        "Las devoluciones se abonan siempre en la tarjeta original del cliente.",
        "Entendido: las devoluciones se abonan en la tarjeta original, nunca en efectivo.",
        "¿En qué tarjeta se abonan las devoluciones de un cliente?",
        ["gracias, continúa por favor", "Cambia el color del botón de la página de inicio"],
    ),
    "de": (
        "Die Lieferscheine werden immer zehn Jahre im Archiv aufbewahrt.",
        "Verstanden, die Lieferscheine werden zehn Jahre im Archiv aufbewahrt.",
        "Wie lange werden die Lieferscheine im Archiv aufbewahrt?",
        ["danke, bitte weitermachen", "Bitte ändere die Farbe der Schaltfläche auf der Startseite"],
    ),
}


@pytest.mark.parametrize("language", TALKS)
def test_a_related_prompt_gets_its_rule_and_the_others_get_nothing(ws, language):
    for said, reply, _, _ in TALKS.values():
        chat(ws, said, reply)
    _, _, related, unrelated = TALKS[language]
    assert f"[X00{list(TALKS).index(language) + 1}]" in prompt(ws, related)
    assert [each for each in unrelated if prompt(ws, each)] == []
