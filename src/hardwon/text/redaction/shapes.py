"""Telling a secret from the placeholders, references and ordinary words that stand in the same places."""

import re

from hardwon.text.redaction.key_names import mentions_secret, words_of

_PLACEHOLDER = re.compile(
    r"<[\w .:/'-]*>|<[a-z_-]*|\[[\w .:-]*\]|\([A-Za-z ]*\)|__\w+__|[\W_]*|(.)\1*"
    r"|your[a-z]*|(?:your|insert|enter|replace|put)[-_ ].*"
    r"|.*(?:\.\.\.|…|\*\*\*|•••|xxxx|[-_]xxx|[-_ ]here$|placeholder|example|redacted|forgotten|<[a-z_ -]{3,}>).*"
    r"|(?:fake|dummy|mock|sample|invalid|wrong)(?:[-_ ].*)?"
    r"|(?:change|replace)[-_ ]?(?:me|it|this)|not[-_ ]?(?:set|needed|used)"
    r"|true|false|null|none|nil|undefined|yes|no|on|off|required|optional|empty|unset|todo|tbd|n/a|hidden|masked",
    re.IGNORECASE | re.DOTALL,
)
# A value made of these words alone only says what belongs in its place.
_GENERIC_WORDS = re.compile(
    r"my|the|a|some|new|old|test|db|database|user|admin|app|api|access|refresh|client|session|bearer|jwt|id|x|csrf"
    r"|default|private|value|string|str|text|foo|bar|current|confirm|reset"
)
_TEMPLATE = re.compile(r"\$\{|\$\(|\{\{|#\{|<%|%\(\w+\)s|\{[A-Za-z_][\w.]+(?:[(\[!:][^{}]*)?\}|\{[0-9]?\}")
_VARIABLE = re.compile(
    r"\\?\$(?:[A-Z_][A-Z0-9_]*|[A-Za-z_]+[0-9]?|[0-9]{1,2})(?:(?:[:./\[$]|->)[\w.:/$\[\]-]*)?|%\w+%|%[sdvq](?:[-_].*)?|@[\w.]+@"
)
_ELSEWHERE = re.compile(r"[a-z][a-z0-9+]*://.*|(?:arn|vault|env|file|ssm|keyring|secretsmanager):.*|ENC[(\[].*")
_PATH = re.compile(
    r"(?:~|\.\.?|[A-Z]:)?(?:[/\\]{1,2}[\w.@-]+)+[/\\]?|[\w./-]+\.(?:pem|key|crt|p12|jks|json|txt|env|ya?ml|py|[jt]sx?)"
)
_VERSION = re.compile(r"[\^~<>=v]*[0-9]+(?:\.[0-9x]+){1,2}(?:-[a-z][\w.]*)?")
_COLOUR_OR_PATTERN = re.compile(
    r"#(?:[0-9a-f]{6}|[0-9A-F]{6})|\.[*+](?!\w).*|.*(?:\[\^?\\[wWdsS]|\\[wdsS][*+{]|\[.*(?:a-z|A-Z|0-9).*\]).*"
)
_NAME = re.compile(r"[^\W\d]+[0-9]?(?:[-_./:]+[^\W\d]+[0-9]?)*")
_TECHNICAL = re.compile(
    r"(?:[a-z]+-)*(?:sha|md|aes|rsa|utf|latin|base|argon|pbkdf|oauth|auth|tls|ssl|ed|[hrep]s|x|v)-?[0-9]{1,5}[a-z]{0,3}"
    r"(?:[-.]\w+)*|[0-9]{1,4}[-+]?[a-z]{1,12}(?:-[a-z]+)*|[0-9]{4}-[0-9]{2}-[0-9]{2}|[0-9]{1,3}[-+][0-9]{0,3}",
    re.IGNORECASE,
)
_COMMIT_OR_UUID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_PART = re.compile(r"[^-_./: ]+")
_SAYABLE = re.compile(r"(?=...)(?=.*[aeiouy])(?!.*(?:[^aeiouy]{4}|q[^u]|[jvwxz][^aeiouyhnrspt]))[a-z]+", re.IGNORECASE)
_PIECE = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[0-9]+")
_MIXED = re.compile(r"(?=.*\w[!@#$%^&*])(?=.*[0-9])(?=.*[A-Za-z]{2})(?:(?![/\\=:|(\[<])[!-~])+")
# An address, a package at a version, an issue's number, a price, a piece of a URL, a sum, or an exclamation.
_OTHER_MIXTURE = re.compile(
    r".+@[\w-]+\.[\w.-]+|[a-z@][a-z/.-]*@[\^~a-z]*[0-9]{1,2}|[A-Za-z/-]+#[A-Z]?[0-9]+!?|US\$.*|.*%[0-9A-F]{2}.*"
    r"|[0-9]+%.*|\w{1,3}[*^].*|[A-Za-z]+[0-9]{1,2}!"
)
# A product with its version, a ticket, a short name with a number, a piece of code, a file, or an address with a port.
_OTHER_NAME = re.compile(
    r"[A-Z][A-Za-z-]*[0-9]{1,3}(?:\.[0-9]+)*|[A-Z]{2,5}[0-9]+|[A-Z]{2,}[-_][A-Z0-9_-]+|[a-z]+[0-9]|[\w.]+[(\[<].*|.*\.[a-z]{2,5}|[\w.-]+:[0-9:]+|[-$].*"
    r"|[0-9a-f]{7,12}|\w+=.+"
)
_KEY_CHARACTERS = re.compile(r"(?=.*[0-9]|(?>.*?[a-z][A-Z]){4})[\w+/=.~%-]{11,4000}")
_IDENTIFIER = re.compile(
    r"_?[A-Z0-9]+(?:_[A-Z0-9]+)+|[a-z0-9]{1,10}(?:_[a-z0-9]{1,10}){2,}|[a-z]{2,}[0-9]*\.[A-Z]\w{1,14}"
    r"|.*(?:Private|Public|Key$|Token$).*|[\w.-]+:[0-9]+"
)
_TECHNICAL_PART = re.compile(
    r"oauth2|utf-?(?:8|16)|base(?:32|64)|sha-?(?:1|256|512)|md5|x509|i18n|k8s|e2e|ipv[46]|(?:int|float)(?:8|16|32|64)|2fa"
    r"|\bv[0-9]|(?-i:[a-z]V[0-9])",
    re.IGNORECASE,
)
_DIGIT_IN_A_WORD = re.compile(r"[a-z][0-9]{1,2}[a-z]{4}|[a-z]{3}[0-9]{1,2}[a-z]{2}")
_SMALL_WORDS = re.compile(
    r"\b(?:an?|the|is|are|was|be|has|must|not|your|you|for|to|of|in|or|with|if|at|please)\b", re.I
)
# Most words that describe something end so, but so do "changeling" and "tigerlily".
_DESCRIBING = re.compile(r"\w+(?:ed|ing|ly|ble|ive|ous|al|less|ful|ory|ary|ent|ic|tion)", re.IGNORECASE)
# What is said of a password, rather than the password.
_STATE = re.compile(
    r"(?:in|un)?(?:correct|valid|secure|safe|known|set|active|available|changed|configured|defined|used|verified)"
    r"|missing|absent|present|pending|expired|revoked|rotated|refreshed|updated|removed|deleted|deprecated|generated"
    r"|provided|supplied|loaded|stored|saved|cached|accepted|rejected|denied|failed|malformed|unauthorized|enabled"
    r"|disabled|hashed|encrypted|omitted|ignored|skipped|needed|mandatory|sensitive|nullable"
    r"|wrong|right|weak|strong|short|long|blank|fine|okay|good|there|here|gone|lost|same|simple|plain|plaintext|hidden"
    r"|shown|given|taken|reset|sent|kept|read|built|written|chosen|random|unique|private|stale|enough|below|above"
    r"|elsewhere|nowhere|what|where|that|this|next|done|ready|bcrypt|scrypt|default|broken|case-\w+|\w+-only"
    r"|(?:long|short|weak|strong|saf)er|yours|theirs|easy|clear|complex|too|write|inherit|include|omit|auto|never|always|unknown|mismatch",
    re.IGNORECASE,
)


def is_random(value: str) -> bool:
    """Whether it is long, jumbled and mostly unpronounceable, which no name, date or path is."""
    pieces = _PIECE.findall(value)
    size = sum(map(len, pieces))
    if size < 11 or len(pieces) < max(4, size / 4.5) or size < 4.5 * len(_PART.findall(value)):
        return False
    in_words = sum(len(piece) for piece in pieces if _SAYABLE.fullmatch(piece))
    in_numbers = sum(len(piece) for piece in pieces if piece.isdigit())
    return in_words < 0.55 * size and size - in_numbers >= 3


def is_placeholder(value: str) -> bool:
    """Whether it stands where a secret would: `<token>`, `****`, `your-api-key`, `db_password`."""
    if _PLACEHOLDER.fullmatch(value):
        return True
    if not re.fullmatch(r"[A-Za-z_ .-]+", value):
        return False
    others = [word for word in words_of(value) if not _GENERIC_WORDS.fullmatch(word)]
    if not others:
        return value.lower() != "admin"
    return all(map(mentions_secret, others))


def is_reference(value: str) -> bool:
    """Whether it says where a secret is: a variable, a template, a path or an address."""
    if _VARIABLE.fullmatch(value) or _ELSEWHERE.fullmatch(value):
        return True
    # Braces after a word that is no name, as in w0rdy{Press}, are a part of a password.
    if re.fullmatch(r"[^\s$#{}]*\{\w+\}[^\s{}]*", value) and re.search(
        r"[A-Za-z][0-9]+[a-z]{2}|\}[A-Za-z]+[0-9]", value
    ):
        return False
    if _TEMPLATE.match(value) and re.search("[)}>]", value):
        return True
    is_path = _PATH.fullmatch(value) and (value.count("/") != 1 or not re.search("[0-9][A-Za-z]", value))
    is_template = _TEMPLATE.search(value) and (re.search("[)}>]", value) or not re.search(r"[!@#%^&*]\w", value))
    return bool(is_path or is_template) and not is_random(value)


def is_literal(value: str) -> bool:
    """Whether it is a value in its own right, which under the name of a secret is enough."""
    if len(value) < 3 or is_placeholder(value) or is_reference(value):
        return False
    return not (_VERSION.fullmatch(value) or _COLOUR_OR_PATTERN.fullmatch(value))


def is_name(value: str) -> bool:
    """Whether it could be a word, or the name of something in a program."""
    return bool(_NAME.fullmatch(value)) and not is_random(value) and not re.search("[0-9][A-Za-z]", value)


def is_unwordlike(value: str) -> bool:
    """Whether it is no ordinary word or name. This is for places where one is as likely as a secret."""
    if value.isdigit():
        return len(value) >= 6
    if len(value) < 6 or " " in value or not is_literal(value) or _TECHNICAL.fullmatch(value):
        return False
    if re.fullmatch("[a-z]{20,}|[A-Z]{20,}", value):
        return True
    if is_name(value):
        # One word and a digit, such as hunter2, unless it is a variable such as password2.
        return value[-1].isdigit() and not mentions_secret(value) and not re.search("[_/]|[-.]v[0-9]", value)
    return is_random(value) or bool(re.search(r"[0-9]|[!@#$%^&*+=?~]\w|\w[!@#$%^&*+=]", value))


def is_mixed(value: str) -> bool:
    """Whether it mixes letters and digits, and names no scheme, package or address, as OAuth2Bearer does."""
    if not re.search("[0-9]", value) or not re.search("[A-Za-z]{2}", value) or mentions_secret(value):
        return False
    return is_unwordlike(value) and not _OTHER_MIXTURE.fullmatch(value)


def is_generated(value: str) -> bool:
    """Whether it is a key that a machine made, and not a commit's or a row's id."""
    return is_random(value) and " " not in value and is_literal(value) and not _COMMIT_OR_UUID.fullmatch(value)


def is_opaque(value: str) -> bool:
    """Whether it is a generated key, and no pattern or identifier that is just as hard to say."""
    return bool(_KEY_CHARACTERS.fullmatch(value)) and not _IDENTIFIER.fullmatch(value) and is_generated(value)


def is_chosen(value: str) -> bool:
    """Whether it is a password or a key rather than a name with a number. This is for places that prove little."""
    if is_opaque(value) or is_passwordlike(value):
        return True
    if re.search(r"[|\\]|^[(\[]", value):
        return False
    if not value.isascii() or _TECHNICAL_PART.search(value) or not is_mixed(value.removesuffix("!")):
        return False
    if re.search("[A-Za-z][0-9]+[a-z]+[0-9]*$", value) and value.isalnum() and not value.islower():
        return True
    if any(other.fullmatch(value) for other in (_OTHER_NAME, _IDENTIFIER, _COMMIT_OR_UUID)) or "/" in value:
        return False
    if value.islower() and re.search("[-_.:]", value):
        return bool(_DIGIT_IN_A_WORD.search(value))
    return True


def is_passwordlike(value: str) -> bool:
    """Whether it is mixed as only a password is. A product with its version, such as React18, is not."""
    if len(value) < 7 or not _MIXED.fullmatch(value):
        return False
    return is_literal(value) and not (_OTHER_MIXTURE.fullmatch(value) or _TECHNICAL.fullmatch(value))


def is_state(word: str) -> bool:
    """Whether it is one of the words that a log or a checklist says of a secret, as in "api_key: missing"."""
    return bool(_STATE.fullmatch(word) or _TECHNICAL.fullmatch(word))


def is_predicate(word: str) -> bool:
    """Whether a word describes a password, as in "the password is wrong", unlike "the password is swordfish"."""
    return is_state(word) or bool(_DESCRIBING.fullmatch(word))


def has_small_words(text: str) -> bool:
    """Whether it holds a word such as "the" or "must", as a sentence does and a generated passphrase does not."""
    return bool(_SMALL_WORDS.search(text))


def is_message(value: str) -> bool:
    """Whether a quoted value is the label, the error or the validation rule of a field."""
    if " " in value:
        if value[0].isupper():
            return mentions_secret(value) or has_small_words(value)
        return mentions_secret(value) and not value[-1].isdigit()
    return bool(re.fullmatch(r"[a-z_]+(?:\|[a-z_]+(?::[\w,]+)?)+", value)) or not re.search("[!-~]", value)
