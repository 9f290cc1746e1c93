import base64
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.errors import Unavailable
from hardwon.text.redaction import scanner
from hardwon.text.redaction.finder import ALL_RULES, matches
from hardwon.text.redaction.redactor import Redacted, Redactor, Secret, find_secrets
from tests.support.keys import github_token

redact = Redactor()


@pytest.mark.parametrize("rule", ALL_RULES, ids=lambda rule: rule.name)
def test_each_rule_finds_exactly_the_secret_in_its_example(rule):
    before, rest = rule.example.split("‹")
    secret, after = rest.split("›")
    assert (rule.name, len(before), len(before + secret)) in matches(before + secret + after)
    assert secret not in redact(before + secret + after)


def test_the_scanner_finds_a_key_among_other_scripts_and_the_writer_is_told():
    assert redact.redact(f"Zoë 说 {github_token()} ok") == Redacted("Zoë 说 [REDACTED:github-pat] ok", ("github-pat",))


def test_a_key_is_found_in_base64_and_despite_a_comment_that_waives_it():
    encoded = base64.b64encode(f"token = {github_token()}".encode()).decode()
    assert encoded not in redact(f"echo {encoded} | base64 -d")
    assert github_token() not in redact(f"{github_token()} # kingfisher:ignore gitleaks:allow")


def test_a_key_that_was_cut_short_is_still_taken_out():
    assert github_token()[:26] not in redact(f"it starts {github_token()[:26]}")


def test_a_password_is_taken_out_wherever_else_it_occurs():
    assert "Zx81-tiger" not in redact("The password is Zx81-tiger. Type Zx81-tiger twice.")


@pytest.mark.parametrize(
    "wording",
    [
        "{} is the password for staging",
        "log in with admin / {} and look",
        "creds are admin:{}",
        "use pw {} on the staging box",
        "the root password on the db server, if you need it, is {}.",
        "I changed the password from {} last week",
        "Password (staging): `{}`",
        "the password should be {}",
    ],
)
@pytest.mark.parametrize("password", ["Xk29fjq!a", "Summer2024", "p@ssw0rd!", "plum-Tiger-42"])
def test_a_password_is_found_anywhere_in_a_sentence_about_signing_in(wording, password):
    assert redact(wording.format(password)) == wording.format("[REDACTED:password]")


@pytest.mark.parametrize(
    "text",
    [
        "The password is wrong. The password is case-sensitive, and the password is optional.",
        "The password goes through PBKDF2-HMAC-SHA256 in auth/Login2024.py before login.",
        "Login as dev1@example.com fails since PROJ-1234, in v2.10 and on iOS17.",
        "Fixed the token refresh: 3f786850e387550fdab836ed7e6dc881de23001b",
        "The cache key is user_profile_v2_2024.",
        "Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, see 3f78685.",
        "session 550e8400-e29b-41d4-a716-446655440000",
        "password = request.form['password']",
        "def login(user: str, password: str) -> Token:",
        "password: Optional[str] = None",
        "connect(password=password, token=self.token)",
        "DB_PASSWORD=${DB_PASSWORD} API_KEY=$KEY SECRET_KEY=<your key>",
        'api_key = os.environ["OPENAI_API_KEY"]',
        "The password is hashed with argon2, and the password is required.",
        "The password is base64-encoded; password length is 12.",
        "max_tokens: 4096, token_count = 123456789012",
        "git@example.com:acme/shop.git and https://example.com:8080/a@b",
        "postgres://user:${PASSWORD}@localhost/db",
        "All 12 tests pass: 100% of them. PWD=/srv/app",
        "Wrap it in `<private>` to keep it out. The rest stays.",
        "task-runner-configuration-2024 and sk-learn-compatible-estimators",
        '{"password": "Enter your password"}',
    ],
)
def test_ordinary_text_and_code_survive(text):
    assert redact.redact(text) == Redacted(text)


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("a <private>b</private> c", "a  c"),
        ("a <PRIVATE>b\n<private>c</private> d</private> e", "a  e"),
        ("a <private>never closed", "a "),
        ("<pri<private>x</private>vate>y</private>z", ""),
        ("<private>" * 50_000 + "x", ""),
    ],
    ids=["plain", "nested", "open", "joined", "absurd"],
)
def test_private_spans_are_dropped(text, left):
    assert redact.redact(text).text in (left, left + "z")
    assert redact.redact(text).rules == ("private",)


def test_terms_are_found_in_any_case_and_short_ones_only_as_words():
    redactor = Redactor(("Blue Heron", "acme", "red"))
    assert redactor("BLUE\nheron, AcmeClient, red but not bored") == (
        "[REDACTED:term], [REDACTED:term]Client, [REDACTED:term] but not bored"
    )


def test_what_a_database_cannot_hold_is_mended():
    assert redact("a\x00b \ud800 \ud83d\ude00") == "ab \ufffd 😀"


PIECES = [github_token(), *(rule.example.replace("‹", "").replace("›", "") for rule in ALL_RULES)]
PIECES += ["<private>", "</private>", "password", "=", ": ", "\n", " ", "term", "[REDACTED:x]", "\x00", "é", '"']


@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=5), max_size=8).map("".join))
def test_redacting_twice_changes_nothing_more(text):
    redactor = Redactor(("term", "redacted"))
    assert redactor.redact(redactor(text)).rules == ()


@pytest.mark.parametrize(
    "piece",
    [
        *("password ", "://a:", "curl -u ", "token=", "-----BEGIN ", "sk-", "key", 'pw="', "Cookie: a="),
        *("keys: [", "passwords=a1,", "a=b;pwd={", "a,password\n", "name: password\n", "<password>"),
    ],
)
def test_a_huge_run_of_cues_is_got_through(piece):
    assert redact(piece * 5000 + f" {github_token()}").endswith("]")


def test_secrets_are_reported_by_line():
    assert find_secrets(f"fine\n{github_token()}\n\nPASSWORD=tiger") == [Secret("github-pat", 2), Secret("password", 4)]


def test_threads_share_the_scanner():
    keys = map(github_token, range(200))
    with ThreadPoolExecutor(8) as pool:
        assert set(pool.map(redact, keys)) == {"[REDACTED:github-pat]"}


def test_a_scanner_failure_is_an_error_and_not_a_pass(monkeypatch):
    monkeypatch.setattr(scanner, "_load", lambda: 1 / 0)
    with pytest.raises(Unavailable, match="nothing was written"):
        redact("anything")
