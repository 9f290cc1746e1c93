"""Secrets that their place gives away without a key's name: in URLs, headers, commands and calls, or by their prefix.

Each rule stands beside an example, which a test runs.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

from hardwon.text.redaction.shapes import has_small_words, is_chosen, is_generated, is_literal, is_random, is_unwordlike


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
_OPTIONS = r"(?:[^\n|;&]|(?<=[\\,])\n){0,200}?"
# What parts two arguments, in a shell or in an array.
_GAP = r"""(?: |["'],\s{0,40}(?=["']))"""
_FLAG = rf"""(?=[ "']){_OPTIONS}(?<=[ "'])-"""
_LAST = r"""(?=["'`]?[ \t]*(?:\r?\n|$|;|&&| [-/#])|`)"""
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
        ("appid=", "app_id=", "code="),
        rf"(?<=[?&])(?i:app_?id|code)={_KEY}",
        "https://weather.example/now?appid=‹9f8a7b6c5d4e3f2a1b›",
        is_generated,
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
        ("pass",),
        r"(?i:pass(?:word|phrase))(?:=|: | = )((?:[A-Za-z0-9]{2,20} ){1,5}\S{2,40})(?=\r?\n|$)",
        "password: ‹blue horse4staple›",
        lambda words: not has_small_words(words) and is_chosen(words.split()[-1]),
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
    Rule("password", ("mysql", "mariadb"), rf"\w{{1,20}}{_FLAG}p{_ARGUMENT}", "mysql -u root -p‹tiger› shop"),
    Rule("password", ("pass",), rf"(?<=ssh)pass{_GAP}[\"']?-p{_GAP}?{_ARGUMENT}", "sshpass -p ‹tiger› ssh build"),
    Rule(
        "password",
        ("login", "mongo"),
        rf"(?:login|mongo(?:sh|dump|restore|export|import)?){_FLAG}p{_GAP}{_ARGUMENT}",
        "docker login -u me -p ‹tiger› registry",
        lambda value: is_literal(value) and not re.fullmatch("[0-9:]+", value),
    ),
    Rule("password", ("redis-cli",), rf"redis-cli{_FLAG}a{_GAP}{_ARGUMENT}", "redis-cli -h cache -a ‹tiger› ping"),
    Rule("password", ("ldap",), rf"ldap\w{{1,20}}{_FLAG}w{_GAP}{_ARGUMENT}", "ldapsearch -D cn=me -w ‹tiger›"),
    Rule("password", ("sqlcmd", "zip -"), rf"(?:sqlcmd|zip){_FLAG}P{_GAP}?{_ARGUMENT}", "sqlcmd -U sa -P ‹tiger›"),
    Rule("password", ("key",), rf"keygen{_FLAG}[NP]{_GAP}{_ARGUMENT}", "ssh-keygen -N ‹tiger› -f id"),
    Rule("password", ("enc -",), rf"enc{_FLAG}[kK]{_GAP}{_ARGUMENT}", "openssl enc -aes256 -k ‹tiger›"),
    Rule(
        "password",
        ("-u", "--user"),
        rf"(?<=[ \"'])(?:-[uU]|--user(?:name)?)(?![^\n]{{0,80}}mkdir){_FLAG}[pP]{_GAP}{_ARGUMENT}",
        "any-client -u me -p ‹t1gerLily›",
        is_chosen,
    ),
    Rule(
        "password",
        ("-u", "http -a ", "--user", "--auth"),
        rf"""(?:(?<=[ "'])(?:-[uU]|--user|--auth)|http -a)(?:{_GAP}|=)["']?[\w.@\\-]{{1,80}}[:%,]{BARE}""",
        "any-client -u me:‹t1gerLily›",
        is_chosen,
    ),
    Rule(
        "password",
        ("pass", "_user ", "-user ", "net user ", "http-basic", "alias set "),
        r"(?:(?<=[a-z_-])pass(?:wd|word|phrase)|(?:(?<=add)|(?<=create))[_-]user|net user|http-basic\S{1,80}|alias set)"
        rf" (?:\S{{1,100}} ){{1,3}}?{_ARGUMENT}{_LAST}",
        "rabbitmqctl add_user me ‹t1gerLily›",
        is_chosen,
    ),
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
        "credential",
        ("echo ", "printf "),
        r"""\w+ (?:-n |["']%s["'] )?["']?([^\s"']{3,400})["']? ?\|[^\n|]{0,60}"""
        r"(?: secrets? (?:put|set|create|add)|--with-token)",
        "printf '‹t1gerLily›' | docker secret create db -",
        is_unwordlike,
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
        r"(?:PASSWORD(?: FOR \S{1,100} =)?|(?:(?<=with )|(?<=encrypted )|(?<=login ))password"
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
