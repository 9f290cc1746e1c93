"""Secrets that their place gives away without a key's name: in URLs, headers, commands and calls, or by their prefix.

Each rule stands beside an example, which a test runs.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from hardwon.text.redaction.shapes import has_small_words, is_literal, is_random, is_unwordlike


@dataclass(frozen=True)
class Rule:
    """`pattern` is tried wherever one of the lower-case `cues` begins, which is far quicker than searching for it.

    Its last group that matched is the secret, if `accepts` agrees. In the example, the secret is between angle quotes.
    """

    name: str
    cues: tuple[str, ...]
    pattern: str
    example: str
    accepts: Callable[[str], bool] = is_literal

    @cached_property
    def compiled(self) -> re.Pattern[str]:
        return re.compile(self.pattern)


BARE = r"""((?>[^\s"'`]{2,200}[^\s"'`.,;:?)}\]\\]))"""
QUOTED = r"""\\?(?:"([^"\\\n]{3,200})\\?"|'([^'\n]{3,200})')"""
_ARGUMENT = rf"(?:{QUOTED}|(?!-){BARE})"
_OPTIONS = r"[^\n|;&]{0,200}?"
_STRING = r"""(?:"[^"\n]{1,100}"|'[^'\n]{1,100}'|[\w.]{1,60})"""
_KEY = r"([\w+/=.~%-]{11,4000}[\w=])"
# A password may hold any sign, @ and / too, so it runs to the first @ that a whole host follows.
_AT_HOST = r"""@(?=[\w.${}<>\[\]%-]+(?::[\w${}]+)?(?:[/?,;)\s"'`\\]|$))"""


def _is_no_port(value: str) -> bool:
    return is_literal(value) and not re.match(r"(?i:[0-9]{1,5}|\W*\w*port\W*)[/?#]", value)


def _is_no_remark(words: str) -> bool:
    """Whether words are a passphrase, rather than a remark such as "generated once per wallet"."""
    return not has_small_words(words) and not words.split()[0].endswith("ed")


def _is_vendors_key(value: str) -> bool:
    return is_random(value) and is_literal(value)


_ADDRESSES = (
    Rule(
        "url-credentials",
        ("://",),
        rf"""://[^\s/:"'<>\[]{{0,100}}:([^\s"'`]{{1,200}}?){_AT_HOST}""",
        "redis://app:‹ti/ger›@db:6379",
        _is_no_port,
    ),
    Rule(
        "url-credentials", ("://",), r"://([\w-]{20,300}):?@(?=\w)", "https://‹9f8a7b6c5d4e3f2a1b0c9d›@h/a", is_random
    ),
    Rule(
        "credential",
        ("sig=", "signature="),
        rf"(?<=[?&-])(?i:sig(?:nature)?)={_KEY}",
        "https://files.example/a?sig=‹9f8a7b6c5d4e3f2a1b›",
        is_random,
    ),
    Rule(
        "credential",
        ("/hooks.slack.com/", "/api/webhooks/"),
        r"/[\w./]{10,80}/([\w-]{20,100})",
        "https://chat.example/api/webhooks/1234/‹9f8a7b6c5d4e3f2a1b0c9d›",
        is_random,
    ),
    Rule(
        "credential",
        (":aa",),
        r"(?<=[0-9]{8}):(AA[\w-]{30,40})(?![\w-])",
        "https://chat.example/bot12345678:‹AA" + "9f8a7b6c" * 4 + "›/getMe",
        is_random,
    ),
)

_SETTINGS = (
    Rule(
        "password",
        ("pass", "mnemonic"),
        r"(?:(?<=  )password|passphrase|mnemonic|PASSPHRASE|MNEMONIC)(?:=|: | = )"
        r"((?:[a-z]{2,20} ){2,23}[a-z]{2,20})(?=\r?\n|$)",
        "passphrase: ‹blue horse staple›",
        _is_no_remark,
    ),
    Rule(
        "password",
        (":5432:",),
        r":5432:[\w*-]{1,63}:[\w*.@-]{1,63}:(\S{3,200})(?=\r?\n|$)",
        "db.example:5432:shop:app:‹tiger›",
    ),
)

_HEADERS = (
    Rule("authorization", ("bearer ",), rf"(?i:bearer) {_KEY}", "Bearer ‹9f8a7b6c5d4e3f2a1b›", is_unwordlike),
    Rule(
        "authorization",
        ("auth",),
        r"""(?i:authorization)(?:\\?["']?\]? ?(?:=>|[:=])|["'],) ?\\?["']?"""
        r"(?:[A-Za-z-]{3,12} )?([\w+/.~%-]{11,4000}[\w=]=?)(?![\w=(])",
        "Authorization: Basic ‹bWU6dGlnZXI5OQo=›",
        lambda value: is_unwordlike(value) or (value.endswith("=") and is_literal(value)),
    ),
)

_COMMANDS = (
    Rule("password", ("mysql",), rf"\w+ {_OPTIONS}(?<= )-p{_ARGUMENT}", "mysql -u root -p‹tiger› shop"),
    Rule("password", ("pass",), rf"(?<=ssh)pass -p ?{_ARGUMENT}", "sshpass -p ‹tiger› ssh build"),
    Rule(
        "password",
        ("login ", "mongo"),
        rf"(?:login|mongo(?:sh|dump|restore|export|import)?) {_OPTIONS}(?<= )-p {_ARGUMENT}",
        "docker login -u me -p ‹tiger› registry",
        lambda value: is_literal(value) and not re.fullmatch("[0-9:]+", value),
    ),
    Rule(
        "password", ("redis-cli",), rf"redis-cli {_OPTIONS}(?<= )-a {_ARGUMENT}", "redis-cli -h cache -a ‹tiger› ping"
    ),
    Rule("password", ("ldap",), rf"ldap\w+ {_OPTIONS}(?<= )-w {_ARGUMENT}", "ldapsearch -D cn=me -w ‹tiger›"),
    Rule("password", ("sqlcmd",), rf"sqlcmd {_OPTIONS}(?<= )-P ?{_ARGUMENT}", "sqlcmd -U sa -P ‹tiger›"),
    Rule(
        "password",
        ("curl",),
        rf"""curl (?:[^\n|;]|\\\n){{0,200}}?(?<= )(?:-u ?|--user[ =])["']?[\w.@-]{{1,80}}:{BARE}""",
        "curl -u me:‹tiger› x",
    ),
    Rule("password", ("pass",), rf"pass(?:in|out)? pass:{BARE}", "openssl rsa -passin pass:‹tiger›"),
    Rule(
        "password", ("pass",), rf"(?<=ht)passwd -\w*b\w* (?:\S+ ){{1,2}}{_ARGUMENT}(?! \w)", "htpasswd -b f me ‹tiger›"
    ),
    Rule(
        "password", ("-securestring",), rf"(?i:-SecureString (?:-String )?){QUOTED}", "ConvertTo-SecureString '‹tiger›'"
    ),
    Rule(
        "password",
        ("echo ",),
        r"""echo (?:-n )?["']?(?:\w+:)?([^\s"']{3,200})["']? ?\|[^\n|]{0,120}(?:chpasswd|--password-stdin|sudo -S)""",
        "echo 'me:‹tiger›' | chpasswd",
    ),
    Rule(
        "password",
        ("sqlplus ", "jdbc:"),
        r"""(?:sqlplus |jdbc:oracle:thin:)\w{1,40}/([^\s@"']{3,100})""",
        "sqlplus scott/‹tiger›@db",
    ),
    Rule(
        "password",
        ("login ",),
        rf"login \S{{1,80}}\s+password {BARE}(?=\r?\n|$)",
        "machine h login me password ‹hunter22›",
        is_unwordlike,
    ),
)

_CODE = (
    Rule(
        "password",
        ("pass", "by '"),
        r"(?:PASSWORD|(?:(?<=with )|(?<=encrypted )|(?<=login ))password"
        r"|(?:(?<=IDENTIFIED )|(?<=_password ))BY|(?<=identified )by(?= '[^'\n]*';))"
        r" '([^'\n]{3,200})'",
        "CREATE USER app WITH PASSWORD '‹tiger›';",
    ),
    Rule(
        "password",
        ("auth", "cred", "login(", "getconnection("),
        rf"(?:auth ?= ?|(?<!_)(?i:auth|credentials?|login|getconnection))\((?:{_STRING}, ?){{1,2}}{QUOTED}\)",
        'get(url, auth=("me", "‹tiger›"))',
    ),
    Rule(
        "credential",
        ("jwt.",),
        rf"jwt\.(?:sign|verify|encode|decode)\((?:[\w.]+|\{{[^\n]{{0,200}}?\}}), ?{QUOTED}",
        "jwt.sign(claims, '‹tiger›')",
    ),
)

# The scanner knows many more. These are the ones that it lacks, or passes when they are cut short or fail a checksum.
_PREFIXES = (
    *("hardwon_", "whsec_", "sk-", "sk_", "rk_live_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-"),
    *("xoxb-", "xoxp-", "xoxa-", "xoxs-", "hf_", "npm_", "aizasy", "gocspx-", "tskey-", "age-secret-key-"),
)

_FORMATS = (
    Rule(
        "api-key",
        _PREFIXES,
        r"(?:(?<![\w-])|(?<=\\n))([\w-]{20,300})",
        "it begins ‹sk-" + "ant-9f8a7b6c5d4e3F2a1B0c›",
        _is_vendors_key,
    ),
    Rule(
        "api-key",
        ("hvs.", "hvb."),
        r"(?<![\w.])(hv[sb]\.[\w-]{20,300})",
        "‹hvs." + "9f8a7b6c" * 3 + "›",
        _is_vendors_key,
    ),
    Rule(
        "jwt",
        ("eyj",),
        r"(eyJ[\w-]{10,2000}\.eyJ[\w-]{10,8000}\.[\w-]{10,2000})",
        "‹eyJ" + "hbGciOiJub25l.eyJzdWIiOiIxIn0.c2lnbmF0dXJl›",
        bool,
    ),
    Rule(
        "aws-key-id",
        ("akia", "asia"),
        r"(?<![A-Za-z0-9])(A[KS]IA[A-Z0-9]{16})(?![A-Za-z0-9])",
        "use ‹AKIA" + "Q7" * 8 + "›",
        bool,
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

RULES = (*_ADDRESSES, *_SETTINGS, *_HEADERS, *_COMMANDS, *_CODE, *_FORMATS)
