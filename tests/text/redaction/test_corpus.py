"""How well secrets are told from harmless text. Add lines to secrets.txt and harmless.txt."""

import string

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.project.team.accounts import TOKEN_PREFIX
from hardwon.text.redaction.cue_search import CueSearch
from hardwon.text.redaction.redactor import Redactor
from tests.support.redaction_corpus import eaten, is_caught, lines, missed

redact = Redactor()
SURROUNDINGS = ["{}", "It fails with this:\n\n```\n{}\n```\n\nWhy?", "Why does it not start with this setting? {}"]


@pytest.mark.parametrize("around", SURROUNDINGS, ids=["alone", "in a block", "after a sentence"])
def test_at_least_95_in_100_secrets_are_caught(around):
    assert len(missed("secrets", around=around)) <= 0.05 * len(list(lines("secrets")))


@pytest.mark.parametrize("around", SURROUNDINGS, ids=["alone", "in a block", "after a sentence"])
def test_at_most_2_in_100_harmless_lines_are_changed(around):
    assert len(eaten("harmless", around=around)) <= 0.02 * len(list(lines("harmless")))


@pytest.mark.parametrize(
    "form",
    [
        "DB_PASSWORD={}",
        "  db_password: {}",
        "spring.mail.password={}",
        '{{"user": "ann", "clientSecret": "{}", "port": 1}}',
        "connect(user='ann', password='{}')",
        "smtp://ann@shop.example:{}@mail.shop.example:587",
        "https://shop.example/hook?id=1&api_key={}&page=2",
    ],
)
@pytest.mark.parametrize(
    "secret", ["tigerlily", "Rain.In.Spain9", "my-s3cret-pw", "@dmin2468", "Zq7(nV3kTx5", "aB7/x+Q"]
)
def test_under_the_name_of_a_secret_just_the_value_goes_whatever_it_looks_like(form, secret):
    assert redact(form.format(secret)) in {
        form.format(f"[REDACTED:{rule}]") for rule in ("password", "credential", "url-credentials")
    }


@pytest.mark.parametrize("around", SURROUNDINGS, ids=["alone", "in a block", "after a sentence"])
@pytest.mark.parametrize(
    "line",
    [
        "client_secret: ‹changeling›",
        "dbPassword: ‹wingless›",
        "spring.mail.password: ‹tigerlily›",
        "redis.auth=‹Plum77tree›",
        "REDIS_AUTH=‹plumtree›",
        '{"mqtt": {"auth": "‹Plum77tree›"}}',
        "ADMIN_PIN=‹482913›",
        'unlock(pinCode="‹4829›")',
        "hsm.token.pin: ‹482913›",
    ],
)
def test_the_key_decides_and_not_the_look_of_the_value(line, around):
    assert is_caught(line, around)


@pytest.mark.parametrize(
    "form",
    [
        "api_keys:\n  - {0}\n  - {0}\nport: 8080",
        '{{"passwords": ["{0}", "{0}"], "host": "db01"}}',
        "<property><name>db.password</name><value>{}</value></property>",
        'variable "db_password" {{\n  type = string\n\n  default = "{}"\n}}',
        '<wsse:Password Type="PasswordText"><![CDATA[{}]]></wsse:Password>',
        '["redis-server", "--requirepass", "{}", "--port", "6380"]',
        "npm config set //npm.example/:_authToken {}",
        '{{"Jwt": {{"Issuer": "shop2024", "Key": "{}"}}}}',
        "| user | password |\n|---|---|\n| ann2024 | {} |",
    ],
)
def test_where_structure_gives_a_value_to_a_name_just_the_value_goes(form):
    assert redact(form.format("Basalt_207")) in {
        form.format(f"[REDACTED:{rule}]") for rule in ("password", "credential")
    }


@pytest.mark.parametrize(
    ("form", "secret"),
    [
        ("passwd = '''{}'''", "it's-m1ne"),
        ("UID=etl;PWD={{{}}};Encrypt=yes", "semi;C0lon"),
        ("define('DB_PASSWORD', '{}');", "w0rdy{Press}"),
        ("DB_PASSWORD='{}'", r"it'\''s-m1ne"),
        ("password: |\n  {}\nuser: ann", "Zq7nV3kTx5\n  aB7xQ2"),
        ("DB_PASSWORD={} make", "Zq7nV3kTx5" * 500),
    ],
    ids=["triple quotes", "ODBC", "braces", "shell", "wrapped", "long"],
)
def test_no_tail_of_a_secret_is_left(form, secret):
    assert redact(form.format(secret)) == form.format("[REDACTED:password]")


def test_a_key_that_begins_its_line_is_a_setting_as_an_indented_one_is():
    assert redact("user: ann\npassword: darling") == "user: ann\npassword: [REDACTED:password]"


@pytest.mark.parametrize(
    "line",
    [
        "api_key: missing",
        "cannot renew refresh_token: expired",
        "Password: outdated",
        "We checked the password: nothing",
        "mail.smtp.auth=true",
        "proxy.auth=negotiate",
        "auth: OAuth2Bearer",
        "auth: ann2@shop.example",
        "https://shop.example/?auth=failed",
        '"next-auth": "5.0.0-beta.25"',
        "LED_PIN=13",
        "RESET_PIN=GPIO17",
        "pin: 3.11.7",
        "version_pin=20240101",
        "pin_timeout=30000",
        "spin=1000",
    ],
)
def test_a_state_a_scheme_and_another_kind_of_pin_stay(line):
    assert redact(line) == line


@pytest.mark.parametrize("word", ["React18", "Ed25519", "next-auth@4", "PR#1234", "Win11", "OAuth2", "Chrome120"])
@pytest.mark.parametrize(
    "form", ["The login page uses {}.", "The secret needs {}, as the password does.", "Sign in is broken by {} again."]
)
def test_a_technical_word_near_talk_of_signing_in_stays(form, word):
    assert redact(form.format(word)) == form.format(word)


def test_our_own_tokens_are_caught_without_a_name():
    assert redact(f"try {TOKEN_PREFIX}{'5b9e07c1' * 6} then") == "try [REDACTED:api-key] then"


CUES = ["key", "sk-", "psk", "pass", "log in", "login", "密码"]


@given(st.lists(st.sampled_from([*CUES, "KEY", "İ", "😀"]) | st.text(string.ascii_lowercase + "- ", max_size=3)))
def test_cues_are_found_exactly_where_a_plain_search_finds_them(pieces):
    text = "".join(pieces)
    lowered = text.replace("İ", "?").lower()
    expected = [(cue, at) for cue in CUES for at in range(len(text)) if lowered.startswith(cue, at)]
    assert sorted(CueSearch(CUES).places(text)) == sorted(expected)
