"""Secrets in sentences.

Words such as "login" and "secret" are everywhere in talk about software, so being near one proves nothing. Either the
sentence says that this is the password, or the word is mixed as only a password is.
"""

import re
from collections.abc import Iterator

from hardwon.text.redaction import shapes
from hardwon.text.redaction.rules import BARE, QUOTED, Rule

_PASS = ("pass", "pw")
KEY_CUES = ("secret", "token", "key")
_PASSWORD = r"(?<![\w/.-])(?i:pass(?:wor[dt]|wd|phrase|code)|pwd?|pass(?= is)|(?<=mot de )passe)\b"
_WHOSE = r"(?: (?:for|of|to|on) [^\n.,;:]{1,40}?| \([^\n()]{1,40}\))?(?:, [^\n.,;:]{1,40},)?"
_IS = (
    r"(?: (?:is|was|ist|est|\w+ be|(?:was |is |has been )?(?:set|reset|changed) to)|['’]s)"
    r"(?: (?:now|still|just|actually))?:?"
)
_SAID = rf"(?i:{_WHOSE}(?:{_IS}|:| [-—])) "
_OPEN = r"[\"'`]?"
_KEY = r"([\w+/=%~.-]{14,4000}[\w=])(?![\w(])"
# A few words of a sentence, of which none says that what follows is the name or the digest of something.
_FEW_WORDS = (
    r"(?:[,:]? (?!(?i:ids?|commits?|hash\w*|sha|digest|fingerprint|checksum|named?|called|request|session|job|run|pod"
    r"|container|file|branch|build|trace|version|revision|etag)\b)\(?[A-Za-z'’-]{1,15}+[)?]?){0,8}"
)
_CLAUSE_END = r"""(?=["'`]?(?:[.,;!)]?(?:\r?\n|$)|[.,;)] | (?:and|but|if|on|for|in|to|so|now|this|last|since|or)\b))"""


def _is_given_password(value: str) -> bool:
    is_code = re.match(r"[a-z_][\w.]*[(\[]|[A-Za-z_.]+[(\[<]|[A-Z]{2,}-[0-9]+$|[!*][a-z_]+$", value)
    return value.isascii() and shapes.is_unwordlike(value) and not is_code


def _is_more_than_a_product(value: str) -> bool:
    """Whether a value is a password and could not be a product, as in "send the password to Office365"."""
    is_a_version = re.fullmatch(r"[A-Z][A-Za-z-]*[0-9]{1,3}|[0-9][A-Z][a-z]+", value)
    return _is_given_password(value) and not is_a_version


def _is_a_word_as_password(value: str) -> bool:
    return shapes.is_literal(value) and not shapes.is_predicate(value)


def _is_a_loose_key(value: str) -> bool:
    """Whether a machine made it, and it is no id with its kind's prefix, no pod's or cipher's name and no path."""
    is_other = re.fullmatch(
        r"(?!tok_|key_)[a-z]{2,8}_\w{1,28}|[a-z]+-[a-z0-9-]+|[A-Z0-9]+-[A-Z0-9-]+"
        r"|.*\.[a-z]{2,5}|(?:.*/)?[a-z]{3,}/.*|\w+=.*\w",
        value,
    )
    return len(value) >= 16 and not is_other and shapes.is_opaque(value)


def _is_phrase(value: str) -> bool:
    return shapes.is_literal(value) and not shapes.is_message(value) and value == value.strip()


PROSE_RULES = (
    Rule(
        "password",
        _PASS,
        rf"{_PASSWORD}{_SAID}{_OPEN}{BARE}(?![^\s,.]* [a-z]+ed\b)",
        "The password for staging is ‹Tr0ub4dor&3›.",
        _is_given_password,
    ),
    Rule(
        "password",
        _PASS,
        rf"{_PASSWORD}{_WHOSE}{_IS} (?:{QUOTED}|`([^`\s_.]{{4,100}})`)",
        "The passphrase is '‹blue horse staple›'",
        _is_phrase,
    ),
    Rule(
        "password",
        _PASS,
        rf"{_PASSWORD}{_WHOSE} is (?:now |still |just )?([a-z][a-z-]{{4,60}})(?=[.,;!]?(?:\n|$)|[.,;] | but )",
        "The admin password is ‹swordfish›.",
        _is_a_word_as_password,
    ),
    Rule(
        "password",
        _PASS,
        rf"(?:(?<=with )|(?<=and )|(?<=use )|(?<=Use )|(?<=using )|(?<=, )|(?<=and the ))"
        rf"{_PASSWORD} {_OPEN}{BARE}{_CLAUSE_END}",
        "Log in as admin with password ‹hunter22›",
        _is_given_password,
    ),
    Rule(
        "password",
        _PASS,
        rf"{_PASSWORD}{_WHOSE} (?:to|from) {_OPEN}{BARE}{_CLAUSE_END}",
        "I changed the password to ‹Summer2024› this morning",
        _is_more_than_a_product,
    ),
    Rule(
        "password",
        ("login", "log in", "sign in", "cred"),
        rf"(?:(?:log ?in|sign in) (?:with|as|is)|cred(?:ential)?s(?: are|:)|login:) {_OPEN}[\w.@-]{{2,60}}{_OPEN}"
        rf"(?:[:/]| / ){_OPEN}{BARE}",
        "log in with admin / ‹hunter22›",
        _is_given_password,
    ),
    Rule(
        "password",
        ("login", "log in", "sign in", "cred", "account", "pass"),
        rf"(?i:log ?in|sign in|cred(?:ential)?s|account|(?<=/)pass(?:word)?){_FEW_WORDS}(?:[,:]| [-—])? "
        rf"{_OPEN}[\w.@-]{{2,60}}+{_OPEN}(?::| / |/(?=[a-z0-9]{{0,40}}[A-Z!@#$%])){_OPEN}{BARE}",
        "creds for the test box: ubuntu:‹t1gerLily›",
        shapes.is_chosen,
    ),
    Rule(
        "password",
        _PASS,
        rf"(?:{_PASSWORD}(?:{_WHOSE} (?:as|=))?|(?<=, )pass|(?<=and )pass) {_OPEN}{BARE}",
        "user admin, pass ‹t1gerLily› works",
        shapes.is_chosen,
    ),
    Rule(
        "password",
        _PASS,
        rf"{_PASSWORD} (?:\w{{1,20}} )?for \S{{1,100}}: {BARE}(?=\r?\n|$)",
        "Password for 'https://me@git.example': ‹t1gerLily›",
        shapes.is_chosen,
    ),
    Rule("password", ("pin",), rf"(?<!\w)PIN(?: code)?{_WHOSE}{_IS} ([0-9]{{4,8}})\b", "The PIN is ‹4829›."),
    Rule(
        "password",
        ("密码", "パスワード", "пароль", "Пароль", "contraseña", "Contraseña"),
        r"(?:密码|パスワード|(?i:пароль|contraseña))(?: ?[是为は:：=]| es) ?([!-~]{5,100}[A-Za-z0-9!])",
        "密码是‹hunter22›",
        _is_given_password,
    ),
    Rule(
        "credential",
        KEY_CUES,
        rf"(?i:secret|token|(?<=api.)key|(?<=access.)key){_SAID}{_OPEN}{_KEY}",
        "The token is ‹9f8a7b6c5d4e3f2a1b›",
        lambda value: shapes.is_random(value) and shapes.is_literal(value),
    ),
    Rule(
        "credential",
        KEY_CUES,
        rf"(?<!public )(?<!cache )(?:(?<![\w.])|(?<=auth))(?i:secret|token|key)(?:{_SAID}| ){_OPEN}{_KEY}",
        "Use this key for the API: ‹9f8a7b6c5d4e3f2a1b›",
        shapes.is_generated,
    ),
    Rule(
        "credential",
        (*KEY_CUES, "cred", "pass"),
        r"(?<![\w./-])(?i:secret|token|cred(?:ential)?s?|password|(?:(?<=api )|(?<=access )|(?<=secret )|(?<=license )"
        r"|(?<=this )|(?<=my )|(?<=new )|(?<=your )|(?<=our ))key)"
        rf"{_FEW_WORDS}(?:[,:.]?\s{{1,3}}(?:```\n)?| (?:[-—=→]|->) ){_OPEN}{_KEY}",
        "use this token for now ‹9f8a7b6c5d4e3f2a1b›",
        _is_a_loose_key,
    ),
)

SIGN_IN_CUES = ("pass", "pw", "cred", "login", "log in", "sign in", "account")
_SIGN_IN = re.compile(r"(?i)\b(?:pass(?:wor[dt]|wd|phrase|code)|pwd?|cred(?:ential)?s|log ?in|sign in|account(?=:))\b")
_SENTENCE_END = re.compile(r"\n|\. ")
_WORD = re.compile(r"""(?<![^\s"'`(:])(?:[\w.@-]{1,60}[:/])?([^\s"'`]{5,63}[^\s"'`.,;:?)])(?=[.,;:?)]*(?:[\s"'`]|$))""")
_IS_THE = re.compile(r"""["'`]?([^\s"'`]{6,64})["'`]? (?:is|as) (?:the|my|our|your|its) (?:\w+ ){0,2}$""")
_SYMBOL = re.compile("[!@#$%^&*]")
_NEAR = 120
_KEY_IS_THE = re.compile(rf"(?<![\w+/=%~.-]){_KEY}[\"'`]? (?:is|as) (?:the|my|our|your) (?:\w+ ){{0,2}}$")
_ENDS_A_NAMING = re.compile(rf"(?<= )(?:secret|token|(?<=(?i:api) )key){_CLAUSE_END}")


def key_before(text: str, cue: int) -> Iterator[tuple[int, int]]:
    """The start and end of the key in "… is the token", where `cue` is the place of the last word."""
    if _ENDS_A_NAMING.match(text, cue):
        named = _KEY_IS_THE.search(text, max(0, cue - _NEAR), cue)
        if named and _is_a_loose_key(named[1]):
            yield named.span(1)


def passwords_near(text: str, cue: int) -> Iterator[tuple[int, int]]:
    """The start and end of each password in the sentence around `cue`, if a word about signing in begins there."""
    if not (spoken_of := _SIGN_IN.match(text, cue)):
        return
    start, end = max(0, cue - _NEAR), min(len(text), cue + _NEAR)
    start = max(start, text.rfind("\n", start, cue), text.rfind(". ", start, cue))
    if stop := _SENTENCE_END.search(text, cue, end):
        end = stop.start()
    if _SYMBOL.search(text, start, end + _NEAR):
        for word in _WORD.finditer(text, start, end + _NEAR):
            if word.start() < end and shapes.is_passwordlike(word[1]):
                yield word.span(1)
    is_the_subject = spoken_of[0][0] in "pP" and re.match(_CLAUSE_END, text[spoken_of.end() : spoken_of.end() + 12])
    named = _IS_THE.search(text, start, cue) if is_the_subject else None
    if named and _is_given_password(named[1]):
        yield named.span(1)
