"""Telling a secret from the placeholders, code and ordinary words that stand in the same places."""

import re

_PLACEHOLDER = re.compile(
    r"[$%<{\[(@&*~/\\.…#-]|.*(?:\.\.\.|…|\*\*\*|xxx|\$\{|\{\{|[-_]here$|placeholder|example|redacted|forgotten)"
    r"|(?:your|my|some|the|fake|dummy)[-_]|(?:pass(?:word|wd)?|pwd|secret|token|key|value|string)$",
    re.IGNORECASE,
)
_KEYWORD = re.compile(r"true|false|null|none|nil|undefined|yes|no|on|off|str|required|optional|empty", re.IGNORECASE)
_CODE = re.compile(r"[A-Za-z_][\w.:?!>-]*[(\[<].*|[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)+!?|https?://.*")
_NAME = re.compile(r"[A-Za-z]+[0-9]{0,3}(?:[-_./:]+[A-Za-z]+[0-9]{0,3})+|[A-Za-z_]+")
_TECHNICAL = re.compile(
    r"(?:sha|md|aes|rsa|utf|base|argon|pbkdf|oauth|v)-?[0-9]+\w{0,2}(?:-\w+)?|[0-9+-]+[a-z-]*", re.I
)

_ALGORITHM = re.compile(r"sha-?[0-9]|md5|argon2|pbkdf2|base64|utf-?[0-9]|oauth|auth0|1password|[hre]s256|x509", re.I)
_COMMIT_OR_UUID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
# What is said of a password, rather than the password.
_PREDICATE = re.compile(
    r"\w+(?:ed|ing|ly|ble|ive|ous|al|less|ful|ory|ary|ent|ic)|(?:in|un)?(?:correct|valid|secure|safe|known|set|changed)"
    r"|wrong|right|weak|strong|short|long|blank|fine|okay|good|there|here|gone|lost|same|simple|plain|plaintext|hidden"
    r"|shown|given|taken|reset|sent|kept|read|built|written|chosen|random|unique|private|stale|enough|below|above"
    r"|elsewhere|nowhere|what|where|that|this|next|done|ready|used|bcrypt|scrypt|default|broken|null|case-sensitive",
    re.IGNORECASE,
)


def is_given(value: str) -> bool:
    """A value, and not a stand-in for one."""
    return not (_PLACEHOLDER.match(value) and not _is_random(value)) and not _KEYWORD.fullmatch(value)


def _is_random(value: str) -> bool:
    """Mixed enough to be a password even though it begins like a variable or a path."""
    kinds = (re.search(kind, value) for kind in ("[a-z]", "[A-Z]", "[0-9]"))
    return all(kinds) and not re.search(r"[{<\[(/*…]|\.\.\.|(?i:xxx|example)", value)


def is_literal(value: str) -> bool:
    return is_given(value) and not _CODE.fullmatch(value)


def is_unwordlike(value: str) -> bool:
    """For places where an ordinary word or a variable is as likely as a password."""
    if value.isdigit():
        return len(value) >= 6
    wordlike = _TECHNICAL.fullmatch(value) or (_NAME.fullmatch(value) and not _is_random(value))
    return is_literal(value) and value.isascii() and not wordlike


def is_keylike(value: str) -> bool:
    return is_unwordlike(value) and bool(re.search("[0-9]", value) and re.search("[A-Za-z]", value))


def is_phrase(value: str) -> bool:
    """Not the label or the message of a password field."""
    return is_given(value) and not re.search(r"(?i)pass(?:word|phrase)(?![0-9])", value) and value == value.strip()


def is_no_predicate(value: str) -> bool:
    """For the last word of "the password is swordfish", as against "the password is wrong"."""
    return is_literal(value) and not _PREDICATE.fullmatch(value) and not _TECHNICAL.fullmatch(value)


def is_passwordlike(value: str) -> bool:
    """Mixed as only a password is, so that being near the word "password" is enough."""
    if not (value.isascii() and is_literal(value)) or _ALGORITHM.search(value) or re.search(r"[/\\=:|]|\.\w", value):
        return False
    symbols = re.search(r"[A-Za-z0-9][!@#$%^&*]", value) and re.search(r"[0-9]|[!#$%^&*]\w", value)
    digits = re.search(r"[A-Za-z][-_]?[0-9]{2}|[0-9][a-z]+[0-9]", value) and _is_random(value)
    return bool((symbols or digits) and re.search("[A-Za-z]{2}", value))


def is_opaque(value: str) -> bool:
    """A generated key: a long run in which letters and digits keep taking turns."""
    runs = re.findall(r"[A-Za-z0-9]{16,}", value)
    mixed = any(len(re.findall(r"[A-Za-z][0-9]", run)) >= 3 for run in runs)
    return mixed and is_literal(value) and not _COMMIT_OR_UUID.fullmatch(value)
