"""What the name of a key, such as DB_PASSWORD or clientSecret, says about its value."""

import re
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

# Every name of a secret holds one of these.
CUES = (
    *("pass", "pw", "secret", "token", "key", "auth", "cred", "salt", "pepper", "psk", "mnemonic", "pin"),
    *("_seed", "kennwort"),
)


class Needs(Enum):
    """What a value must be like to count as a secret under a name."""

    LITERAL = "anything but a reference or a placeholder"
    UNWORDLIKE = "no ordinary word or name either"
    CHOSEN = "mixed as a password is and a name is not, or made by a machine"
    MIXED = "letters and digits that name no way of signing in"
    GENERATED = "made by a machine"
    DIGITS = "four digits or more"


@dataclass(frozen=True)
class SecretName:
    rule: str
    needs: Needs
    is_plural: bool = False


_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+")
_PASSWORD = re.compile(
    r"\w*pass(?:wor[dt]|wd|phrase|code)|kennwort|psk|mnemonic|masterauth"
    r"|(?:db|pg|sql|admin|root|user|store|key|ssh|ftp|smtp|mail|redis|wifi|bind|proxy|require)?(?:pass|pwd?)"
)
_JOINED = re.compile(r"(api|app|access|auth|bot|client|jwt|master|private|refresh|secret|session)(key|secret|token)")
_OTHER_NOUNS = {
    "secret",
    "token",
    "key",
    "salt",
    "pepper",
    "auth",
    "oauth",
    "seed",
    "credential",
    "credentials",
    "creds",
}


def _set_of(words: str) -> frozenset[str]:
    return frozenset(words.split())


# Before the noun: the kinds of key that open something, and the kinds of key, token and pass that do not.
_SECRET_KEYS = _set_of(
    "secret api access private master signing encryption encrypt crypto cipher app application license licence account"
    " auth client consumer shared preshared subscription service admin deploy fernet hmac jwt aes webhook role write"
)
_OPEN_KEYS = _set_of(
    "public pub publishable site cache idempotency primary foreign partition sort row object routing dedup lookup"
    " unique storage query issue project host authorized restore"
)
# A bare "key" in one of these is the key that it names.
_SECRET_PARENTS = _set_of(
    "jwt signing encryption crypto cipher hmac aes api auth authentication token tokens security license licence"
    " webhook credentials secrets session cookie"
)
_OPEN_TOKENS = _set_of(
    "page next continuation pagination cursor sync cancellation cancel eos bos pad unk sep cls mask stop start end"
    " first last current prev previous design color max min per force use key"
)
_OTHER_PASSES = _set_of(
    "first second last next render compile compiler tests single multi low high band proxy must should did all"
)
_OTHER_PINS = _set_of("gpio led version date build commit map")
# After the noun: words that only say which secret it is, and words that make the value a fact about one.
_WHICH = _set_of(
    "prod production dev development staging stage test live local old new current primary secondary backup admin"
    " root base data value string material plain plaintext raw hex b v"
)
_ABOUT = _set_of(
    "id ids name names path file dir url uri endpoint arn ref hash digest sha checksum fingerprint version pattern"
    " regex type format prefix header field label chars alphabet policy algorithm hint kid n x y"
)


def words_of(name: str) -> list[str]:
    """The lower-case words of an identifier in any style. Digits and signs are left out."""
    words: list[str] = []
    for word in _WORD.findall(name):
        joined = _JOINED.fullmatch(word.lower())
        words += joined.groups() if joined else [word.lower()]
    return words


def _is_noun(word: str) -> bool:
    return word in _OTHER_NOUNS or bool(_PASSWORD.fullmatch(word))


def mentions_secret(text: str) -> bool:
    return any(map(_is_noun, words_of(text)))


def _needs(noun: str, before: str, is_variable: bool) -> Needs | None:
    """What a value needs to be a secret under this noun, or None if it never is. `before` is the word before it."""
    if noun == "key":
        if before in _SECRET_KEYS:
            return Needs.LITERAL if is_variable or before in ("api", "secret") else Needs.UNWORDLIKE
        return None if before in _OPEN_KEYS else Needs.GENERATED
    if noun == "token":
        if before in _OPEN_TOKENS:
            return None
        return Needs.LITERAL if is_variable or before in _SECRET_KEYS else Needs.UNWORDLIKE
    if noun == "pass" and before in _OTHER_PASSES:
        return Needs.UNWORDLIKE if before == "proxy" else None
    if noun in ("oauth", "seed"):
        return Needs.GENERATED
    if noun == "auth":
        # In Redis, AUTH is the password. Elsewhere it as often chooses a way of signing in.
        if before == "redis":
            return Needs.LITERAL
        return Needs.UNWORDLIKE if before == "basic" else Needs.MIXED
    if noun in ("salt", "pepper", "credential", "credentials", "creds"):
        return Needs.UNWORDLIKE
    if noun == "secret" and before in ("existing", "pull", "tls"):
        return Needs.GENERATED
    return Needs.LITERAL


def _names_a_pin(words: list[str]) -> bool:
    """Whether it is a name such as ADMIN_PIN or pinCode. As a noun like the others, "pin" has too many meanings."""
    if "pin" not in words or _OTHER_PINS.intersection(words):
        return False
    after = words[words.index("pin") + 1 :]
    return after == ["code"] or _WHICH.issuperset(after)


def is_a_fact(name: str) -> bool:
    """Whether a key, such as `id` or `fileName`, holds a fact about a secret rather than the secret."""
    words = words_of(name)
    return bool(_ABOUT.intersection(words) or _OPEN_KEYS.intersection(words))


def holds_secret_keys(parent: str) -> bool:
    """Whether a bare `key` in a section of this name is a secret."""
    return bool(_SECRET_PARENTS.intersection(words_of(parent))) and not is_a_fact(parent)


def _plural_named(words: list[str]) -> SecretName | None:
    """Names are listed under a plural too, as Docker's secrets and a lexer's tokens are, so its values need more."""
    while words and words[-1] in _WHICH:
        words = words[:-1]
    if not words or not words[-1].endswith("s") or not _is_noun(noun := words[-1][:-1]):
        return None
    needs = _needs(noun, words[-2] if len(words) > 1 else "", False)
    if needs is None:
        return None
    rule = "credential" if noun in _OTHER_NOUNS else "password"
    if needs is not Needs.LITERAL:
        return SecretName(rule, Needs.GENERATED, is_plural=True)
    return SecretName(rule, Needs.CHOSEN if noun == "secret" else Needs.UNWORDLIKE, is_plural=True)


@lru_cache(maxsize=4096)
def secret_named(name: str, is_variable: bool) -> SecretName | None:
    """What kind of secret a key of this name holds, or None if it holds none.

    `is_variable` says that it names an environment variable, where "token" is never a lexer's.
    """
    words = words_of(name)
    nouns = [place for place, word in enumerate(words) if _is_noun(word)]
    if _names_a_pin(words):
        return SecretName("password", Needs.UNWORDLIKE if nouns else Needs.DIGITS)
    if not nouns or _plural_named(words[nouns[-1] + 1 :]):
        return _plural_named(words)
    last = nouns[-1]
    noun, before, after = words[last], words[last - 1] if last else "", words[last + 1 :]
    needs = _needs(noun, before, is_variable)
    if needs is None or _ABOUT.intersection(after):
        return None
    if not _WHICH.issuperset(after):
        needs = Needs.GENERATED
    return SecretName("credential" if noun in _OTHER_NOUNS else "password", needs)
