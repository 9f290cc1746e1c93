from hardwon.project.entries import lifecycle
from hardwon.project.sessions import embed
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from tests.support.needs import need
from tests.support.wiki import MONEY, SAFARI, STRIPE, TIMES, learn, without_vectors

LIMITS = (
    "Rate limits are counted in a sliding window for each API key.",
    "Return 429 with a Retry-After header when a rate limit is hit.",
    "The rate limit is not reset when a customer upgrades their plan.",
)
SIGNING_IN = (
    "The login form rejects a valid password when the email has capital letters.",
    "Users sign in with their account credentials through single sign-on.",
    "Authentication is locked for an hour after five wrong password attempts.",
)


def concepts(box, *texts):
    for text in texts:
        learn(box, text)
    compile_(box.open())
    found = pages.list_pages(box.open())
    return {page.slug: (page.title, page.entry_count) for page in found if page.page_type == "concept"}


def test_recurring_words_make_topics_without_a_model(box):
    without_vectors(box)
    found = concepts(box, *STRIPE, *LIMITS, MONEY, TIMES, SAFARI)
    assert found == {"concept/rate-limits": ("Rate limits", 3), "concept/stripe": ("Stripe", 3)}


def test_a_topic_is_found_by_meaning_where_no_word_recurs(box):
    need(embed.embedder_name(box.open()), "the embedding model")
    [slug] = concepts(box, *SIGNING_IN, MONEY, TIMES, SAFARI)
    assert all(text in pages.get_page(box.open(), slug).content for text in SIGNING_IN)
    assert pages.get_page(box.open(), slug).entry_count == 3


def test_a_word_shared_by_chance_makes_no_topic(box):
    need(embed.embedder_name(box.open()), "the embedding model")
    by_chance = (
        "Log the table of exchange rates each morning for the auditors.",
        "On phones, hide the table of contents behind the menu button.",
        "Never vacuum the table during a replication failover.",
    )
    assert concepts(box, *by_chance) == {}


def test_a_slug_lasts_while_its_topic_grows_and_goes_with_its_claims(box):
    without_vectors(box)
    assert list(concepts(box, *STRIPE)) == ["concept/stripe"]
    grown = concepts(
        box,
        *(
            f"The Stripe Connect {part}."
            for part in (
                "payouts are sent to sellers every Friday",
                "onboarding link expires after a day",
                "fee is taken before tax is applied",
                "dashboard is hidden from support staff",
                "sandbox ignores identity checks",
            )
        ),
    )
    assert grown["concept/stripe"] == ("Stripe", 8)
    for number in range(1, 7):
        lifecycle.dismiss(box.open(), number)
    assert concepts(box) == {}


def test_topics_are_found_in_scripts_without_spaces(box):
    without_vectors(box)
    texts = (
        "数据库迁移必须可以回滚，否则不得合并。",
        "生产环境的数据库每天凌晨三点自动备份。",
        "测试时请勿直接连接共享的数据库实例。",
    )
    assert concepts(box, *texts) == {"concept/数据库": ("数据库", 3)}


def test_a_word_that_any_note_has_names_no_topic(box):
    without_vectors(box)
    causes = ("the cache key left out the locale", "two sort orders had one rank", "the proxy drops idle sockets")
    assert concepts(box, *(f"Root cause: {cause} in `src/app/part{n}.py`." for n, cause in enumerate(causes))) == {}
