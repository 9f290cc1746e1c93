import pytest

from hardwon.checkout import links
from hardwon.store import entries
from tests.support.nodes import OTHER_RULE, publish


@pytest.fixture
def converted(box):
    """Converts text in a project that has the entries K001 and K256, and writes their links as `@`."""
    first, _ = publish(box)
    with box.open().db.write() as tx:
        entries.new_ids(tx, 254)
    second, _ = publish(box, OTHER_RULE)
    assert second.label == "K256"
    ws = box.open()

    def convert(text):
        with ws.db.read() as tx:
            return links.portable(tx, text).replace(f"[[{first.node_id}]]", "@").replace(f"[[{second.node_id}]]", "@")

    return convert


LITERAL = [
    "Signatures use k256, not k001.",
    "Keys are on the K256 curve, typed on a Logitech K256.",
    "Signing uses curve K256, and the wallet supports K256 too.",
    "K0256, K256-1, K256=on, $K256, K256::Scalar, K256() and docs/K001.",
    "See [the note on K001 here](https://example.com/a) and ![K001 chart](chart.png).",
    "See [about K001][ref] and [K256].\n\n[ref]: https://example.com/?a=1&K001\n[K256]: notes.md 'K001'",
    'A [link](notes.md "about K001") and <a title="K001">, <code>K001</code> <!-- K001 -->.',
    '<a href="notes.html">about K001</a>',
    "Go to https://example.com/issues?K001 or <https://example.com/(K001)>.",
    "Run ``echo `date` K001`` or `grep\nK001`.",
    "Text.\n\n    indented K001 [[K001]]\n\n\ttabbed K001",
    "1. Step:\n\n    ```sh\n    show K001\n\n    show K256\n    ```",
    "> ~~~\n> show K001\n> ~~~",
    "````md\n```\nK001\n```\nK001\n````",
    "```\r\nK001\r\n```\r\n",
    r"Not a link: \[[K001]].",
]


def test_only_k_numbers_in_prose_become_links(converted):
    assert [text for text in LITERAL if converted(text) != text] == []
    prose = "K256 holds. See K256, (K001) and K001.2, like [[k1]]; the K001 rule. 见K256。"
    assert converted(prose) == "@ holds. See @, (@) and @.2, like @; the @ rule. 见@。"
    assert (
        converted("- One\n    - nested K001\n\n`a` K001 `b` [x](y) K256")
        == "- One\n    - nested @\n\n`a` @ `b` [x](y) @"
    )
    assert converted("```\nK001\n```\nK001, a lone ` and\n\nK001 `") == "```\nK001\n```\n@, a lone ` and\n\n@ `"


def test_a_word_that_leads_to_a_reference_makes_a_link_and_so_do_brackets(converted):
    assert converted("It replaces K256, as in K256 and curve [[K256]].") == "It replaces @, as in @ and curve @."


def test_a_node_id_loses_only_the_k_numbers_that_are_links(box, converted):
    entry, file = publish(box, "The wallet uses curve K256, unlike K001 and K380.")
    assert entry.node_id == "practice-the-wallet-uses-curve-k256-unlike-and-k380"
    assert "uses curve K256, unlike [[" in file.read_text()
