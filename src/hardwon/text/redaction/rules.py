"""Our own rules, for the secrets that the scanner misses. Each stands beside an example, which a test runs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache

from hardwon.text.redaction.shapes import (
    is_given,
    is_keylike,
    is_literal,
    is_no_predicate,
    is_opaque,
    is_passwordlike,
    is_phrase,
    is_unwordlike,
)


@dataclass(frozen=True)
class Rule:
    """`pattern` is tried wherever one of the lower-case `cues` begins, which is far quicker than searching for it.

    Its last group that matched is the secret, if `accepts` agrees. In the example, the secret is between angle quotes.
    """

    name: str
    cues: tuple[str, ...]
    pattern: str
    example: str
    accepts: Callable[[str], bool] = is_given


_PASS = ("pass", "pw")
_KEYS = ("secret", "token", "key")
_PASSWORD = r"(?i:pass(?:wor[dt]|wd|phrase|code)|(?<=[_.-])(?:pass|pwd)|\bpw\b)"
_KEY = r"(?i:secret(?:[_-]?key(?:_base)?)?|token|(?:(?<=api)|(?<=api[_ -])|(?<=access_)|(?<=private_)|(?<=auth_))key)"
_GETS = r"""\\?["'`]?\*{0,2}[ \t]{0,8}(?::=|=>|[:=](?![=:]))\*{0,2}[ \t]{0,8}"""
_QUOTED = r"""\\?(?:"([^"\\\n]{4,200})\\?"|'([^'\n]{4,200})'|`([^`\n]{4,200})`)"""
_BARE = r"""([^\s"'`]{3,200}[^\s"'`.,;:)}\]\\])"""
_WHOSE = r"(?: (?:for|of|to|on) [^\n.,;:]{1,40}?| \([^\n()]{1,40}\))?"
_SAID = rf"(?i:{_WHOSE}(?:(?: (?:is|was|to|as|be|\w+ be)|['’]s)(?: (?:now|still|just|set to))?:?|:| [-—])) "
_OPAQUE = r"[\"'`]?([\w+/=%~-]{16,500}+)(?![\w+/=%~(-]|\.\w)"

RULES = (
    Rule(
        "password",
        _PASS,
        rf"(?:PASS(?:WORD|WD|PHRASE)|(?<=_)(?:PASS|PWD))=[\"']?{_BARE}",
        "DB_PASSWORD=‹tiger›",
        is_literal,
    ),
    Rule("password", _PASS, _PASSWORD + _GETS + _QUOTED, '{"password": "‹open sesame›"}', is_phrase),
    Rule("password", _PASS, _PASSWORD + _GETS + _BARE, "password: ‹hunter22›", is_unwordlike),
    Rule("password", _PASS, r"(?<=[;?&])(?i:password|pwd)=([^\s;&\"']{3,200})", "Uid=sa;Pwd=‹tiger›;", is_literal),
    Rule("password", _PASS, rf"(?<=--)password(?:=| (?=[\"']))[\"']?{_BARE}", "mysql --password=‹tiger›", is_literal),
    Rule(
        "password",
        _PASS,
        rf"{_PASSWORD}{_SAID}[\"'`]?{_BARE}",
        "The password for staging is ‹Tr0ub4dor&3›.",
        is_unwordlike,
    ),
    Rule("password", _PASS, rf"{_PASSWORD}{_SAID}(?!`){_QUOTED}", "The passphrase is '‹blue horse staple›'", is_phrase),
    Rule(
        "password",
        _PASS,
        rf"{_PASSWORD}{_WHOSE} is (?:now |still |just )?([\w-]{{5,60}})(?=[.,;!]?(?:\n|$)|[.,;] )",
        "The admin password is ‹swordfish›.",
        is_no_predicate,
    ),
    Rule("password", _PASS, r"(?i:password>)([^<\n]{3,200})</", "<password>‹tiger›</password>"),
    Rule(
        "password",
        ("password '", "identified by '"),
        r"(?:PASSWORD|(?<=with )password|(?i:identified by)) '([^'\n]{3,200})'",
        "CREATE USER app WITH PASSWORD '‹tiger›';",
    ),
    Rule("password", _PASS, rf"{_PASSWORD} [\"'`]?{_BARE}", "Log in as admin with password ‹hunter22›", is_keylike),
    Rule(
        "password",
        ("mysql",),
        rf"mysql\w{{0,5}} [^\n|;]{{0,120}}?(?<= )-p[\"']?{_BARE}",
        "mysql -u root -p‹tiger› shop",
    ),
    Rule("password", ("sshpass",), rf"sshpass -p ?[\"']?{_BARE}", "sshpass -p ‹tiger› ssh build"),
    Rule(
        "password",
        ("redis-cli", "docker login"),
        rf"(?:redis-cli[^\n|;]{{0,120}}? -a|docker login[^\n|;]{{0,120}}? -p) [\"']?{_BARE}",
        "redis-cli -h cache -a ‹tiger› ping",
    ),
    Rule(
        "password",
        ("curl",),
        rf"curl [^\n|;]{{0,200}}?(?:-u|--user) [\"']?[\w.@-]{{1,80}}:{_BARE}",
        "curl -u me:‹tiger› x",
    ),
    Rule(
        "password",
        ("密码", "パスワード", "пароль"),
        r"\w{2,6}? ?[是为は:：=] ?([!-~]{6,100})",
        "密码是‹hunter22›",
        is_unwordlike,
    ),
    Rule(
        "credential",
        _KEYS,
        rf"{_KEY}{_GETS}\\?[\"'`]?([\w+/=.~!@#$%^&*-]{{11,4000}}[\w=])(?![\w(])",
        "API_KEY=‹9f8a7b6c5d4e3f›",
        is_keylike,
    ),
    Rule(
        "credential",
        _KEYS,
        rf"{_KEY}{_SAID}[\"'`]?([\w+/=.~-]{{15,4000}}[\w=])",
        "The token is ‹9f8a7b6c5d4e3f2a1b›",
        is_keylike,
    ),
    Rule("credential", _KEYS, rf"(?:SECRET(?:_KEY)?|API_KEY)=[\"']?{_BARE}", "JWT_SECRET=‹opensesame›", is_literal),
    Rule(
        "credential",
        _KEYS,
        rf"(?i:secret|token|key)(?:{_GETS}|{_SAID}| ){_OPAQUE}",
        "Use this key for the API: ‹9f8a7b6c5d4e3f2a1b›",
        is_opaque,
    ),
    Rule(
        "credential",
        ("cookie:", "sig=", "signature="),
        rf"(?i:cookie: [^\n]{{0,200}}?=|(?<=[?&-])sig(?:nature)?=){_OPAQUE}",
        "Cookie: session=‹9f8a7b6c5d4e3f2a1b›",
        is_opaque,
    ),
    Rule(
        "url-credentials",
        ("://",),
        r"://[^\s/:@\"'<>\[]{0,100}:([^\s/\"'<>]{1,300})@(?=[\w\[])",
        "redis://app:‹tiger›@db:6379",
    ),
    Rule(
        "url-credentials",
        ("://",),
        r"://([\w-]{20,300})@(?=\w)",
        "https://‹9f8a7b6c5d4e3f2a1b0c9d›@host/a.git",
        is_keylike,
    ),
    Rule(
        "authorization",
        ("bearer ",),
        r"(?i:bearer) ([\w+/=.~-]{15,4000}[\w=])",
        "Bearer ‹9f8a7b6c5d4e3f2a1b›",
        is_keylike,
    ),
    Rule(
        "authorization",
        ("authorization",),
        rf"\w+{_GETS}[\"']?(?i:basic|token) ([\w+/=]{{12,4000}})",
        "Authorization: Basic ‹bWU6dGlnZXI9Cg==›",
    ),
    Rule(
        "aws-key-id",
        ("akia", "asia"),
        r"(?<![A-Za-z0-9])(A[KS]IA[A-Z0-9]{16})(?![A-Za-z0-9])",
        "use ‹AKIA" + "Q7" * 8 + "›",
        bool,
    ),
    # A key that was cut short, or that fails its checksum, is still most of a secret.
    Rule(
        "api-key",
        ("sk-", "k_live_", "ghp_", "gho_", "ghs_", "ghu_", "github_pat_", "glpat-", "xox"),
        r"(?:(?<![\w-])(?=sk-|gh|gi|gl|xox[abeprs]-)|(?<=\b[sr])(?=k_))([\w-]{20,300})",
        "it begins ‹sk-" + "ant-9f8a7b6c5d4e3F2a1B0c›",
        lambda value: bool(re.search(r"(?=[a-zA-Z]*[0-9])[a-zA-Z0-9]{12}", value)) and is_given(value),
    ),
    Rule(
        "private-key",
        ("-----begin ",),
        r"(-----BEGIN [A-Z ]{0,30}PRIVATE KEY[A-Z ]{0,10}-----"
        r"(?:(?:\s|\\[rn]){0,20}(?:[A-Za-z0-9+/=]{16,}|[\w-]+: [^\n]+)){1,400}"
        r"(?:(?:\s|\\[rn]){0,20}[A-Za-z0-9+/=]{0,16}(?:\s|\\[rn]){0,20}-----END [A-Z ]{1,50}-----)?)",
        "‹-----BEGIN " + "PRIVATE KEY-----\nMIIEvQIBADANBgkqhkiG9w0B›",
        bool,
    ),
)


# People put a password anywhere in a sentence that speaks of one.
_SIGN_IN_CUES = ("pass", "pw", "cred", "login", "log in", "sign in", "secret")
_SIGN_IN = re.compile(
    r"\b(?:pass(?:wor[dt]|wd|phrase|code)s?|pass(?= is|:)|pwd?|cred(?:ential)?s|log ?in|sign in|secret)\b"
)
_SENTENCE_END = re.compile(r"\n|\. ")
_WORD = re.compile(r"""(?<![^\s"'`(:])(?:[\w.@-]{1,60}[:/])?([^\s"'`]{5,63}[^\s"'`.,;:?)])(?=[.,;:?)]*(?:[\s"'`]|$))""")
_NEAR = 120


def _near_sign_in(text: str, cue: int) -> Iterator[tuple[int, int]]:
    start, end = max(0, cue - _NEAR), min(len(text), cue + _NEAR)
    start = max(start, text.rfind("\n", start, cue), text.rfind(". ", start, cue))
    end = stop.start() if (stop := _SENTENCE_END.search(text, cue, end)) else end
    for word in _WORD.finditer(text, start, end + _NEAR):
        if word.start() < end and is_passwordlike(word[1]):
            yield word.span(1)


def _places(lowered: str, cue: str) -> Iterator[int]:
    at = lowered.find(cue)
    while at >= 0:
        yield at
        at = lowered.find(cue, at + len(cue))


@cache
def _by_cue() -> dict[str, list[tuple[re.Pattern[str], Rule]]]:
    table: dict[str, list[tuple[re.Pattern[str], Rule]]] = {cue: [] for cue in _SIGN_IN_CUES}
    for rule in RULES:
        for cue in rule.cues:
            table.setdefault(cue, []).append((re.compile(rule.pattern), rule))
    return table


def matches(text: str) -> Iterator[tuple[str, int, int]]:
    """The rule, start and end of each secret."""
    # U+0130 is the one letter that lower case makes longer.
    lowered = text.replace("İ", "I").lower()
    table = _by_cue()
    for cue in [cue for cue in table if cue in lowered]:
        for at in _places(lowered, cue):
            for pattern, rule in table[cue]:
                if (found := pattern.match(text, at)) and found.lastindex and rule.accepts(found[found.lastindex]):
                    yield rule.name, *found.span(found.lastindex)
            if cue in _SIGN_IN_CUES and _SIGN_IN.match(lowered, at):
                yield from (("password", *span) for span in _near_sign_in(text, at))
