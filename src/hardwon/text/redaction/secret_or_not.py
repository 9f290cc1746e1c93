"""Whether the value of a key that names a secret is one.

It is, unless it is plainly something else: a reference, a placeholder or a piece of code.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from hardwon.text.redaction import shapes
from hardwon.text.redaction.key_names import Needs, SecretName, mentions_secret, words_of

_JUDGED_PARTS = 6
_IN_CODE = re.compile(r"(?:\b(?:const|let|var|val|final|self|this|return|if|for|while)\b.*|[$@(,] ?)$")
_CODE_VALUE = re.compile(r"[&*!(\[{]*[A-Za-z_$][\w$]*(?:(?:[?!]?\.|::|->)[A-Za-z_$][\w$]*)*!?[(\[<{]")
_WELL_KNOWN_ROOT = re.compile(
    r"(?:self|this|cls|os|process|import|env|settings|conf\w*|cfg|var|local|data|req\w*|res\w*|args|opt\w*|params|props"
    r"|ctx|form|body|user|values?)(?:\??\.|::|->)",
    re.IGNORECASE,
)
_TYPE_OR_VARIABLE = re.compile(
    r"[A-Z]\w*(?:Str|String|Type|Field|Array|Buffer)|(?i:str|buffer|hashed|encrypted|bcrypt|bytes|bool|boolean|int|integer|number|any|object|char|varchar|symbol|input"
    r"|raw|hash|result|data|line|entry|arg|param|other|await|new|lambda|async|function|typeof|not)"
)
_ENDS_THE_LINE = re.compile(r"""[ \t]*(?:\r?\n|\\[rn]|$|[ \t]#|[`"'](?!\w)|\|)""")


class Link(Enum):
    """What joins a key to its value."""

    TIGHT = auto()  # NAME=value, as in a shell, a URL or a keyword argument
    SPACED = auto()  # name = value, as in code or an INI file
    COLON = auto()  # name: value, as in YAML, an object, a type or a sentence
    JOINED = auto()  # name:value, as in a log line, or a default in ${NAME:value}
    FIELD = auto()  # the value has a field of its own, beside the name or under it
    ELEMENT = auto()  # <name>value</name>
    BLOCK = auto()  # name: |, and the value below
    BELOW = auto()  # name:, and the value below
    ARGUMENT = auto()  # call("name", "value"), or ["--name", "value"]
    DEFAULT = auto()  # env.NAME || "value"
    SETTER = auto()  # setName("value"), or find("name").fill("value")
    SPACE = auto()  # --name value


@dataclass(frozen=True)
class Assignment:
    """A key and its value as found in a text. `before` is the line up to the key, and `after` follows the value."""

    before: str
    name: str
    link: Link
    value: str
    is_quoted: bool
    after: str

    @property
    def sets_a_variable(self) -> bool:
        """Whether it is NAME=value, as in an env file or a shell, where the value is no expression."""
        return self.link is Link.TIGHT and self.name.isupper()


def _is_code(found: Assignment) -> bool:
    """Whether a bare value is an expression that gives the secret."""
    value = found.value
    if found.link is Link.COLON and re.fullmatch("![A-Za-z]+", value) and found.after.startswith(" "):
        return True
    if shapes.is_random(value) and re.search(r"[#%^~@]|\w[$!&]\w", value):
        return False
    if _TYPE_OR_VARIABLE.fullmatch(value.lstrip("&")) and found.link is not Link.TIGHT:
        return True
    opened = _CODE_VALUE.match(value)
    if opened and not (found.sets_a_variable and not re.fullmatch(r"[a-z_.]+.|[A-Z_]{3,}.", opened[0])):
        goes_on_after_closing = re.search(r"[)\]>}][A-Za-z0-9]", value)
        is_closed = re.search(r"[)\]>}]", value[opened.end() :] + found.after.partition("\n")[0])
        if not goes_on_after_closing and not shapes.is_random(opened[0]) and (is_closed or opened.end() == len(value)):
            return True
    if value[0] in "[{(" and found.link is not Link.TIGHT and not shapes.is_random(value):
        return True
    bare = value.lstrip("&*!:@").rstrip("!")
    if not re.fullmatch(r"[A-Za-z_]\w*(?:(?:\??\.|::|->)[A-Za-z_]\w*)*", bare):
        return False
    if found.link is not Link.TIGHT and bare.endswith(("Key", "Token", "Types")):
        return True
    if shapes.is_random(bare):
        return False
    is_member = bool(re.search(r"[.:>]", bare))
    # A person's password may hold the word too, but then it is a boast or has digits, as a variable seldom has.
    is_variable = mentions_secret(bare) and not re.search("(?i:super|top)|[0-9].|[A-Z].*[0-9]", bare)
    if found.sets_a_variable and not is_member:
        return is_variable and bare.isupper()
    is_plain_member = is_member and found.link is Link.SPACED and not re.search("[0-9]", bare) and not bare.istitle()
    return is_variable or is_plain_member or bool(_WELL_KNOWN_ROOT.match(bare))


def _is_a_settings_word(found: Assignment) -> bool:
    """Whether a bare word is a value, as in a settings file, rather than a variable, a type or a sentence's start."""
    if found.link in (Link.ELEMENT, Link.BLOCK):
        return True
    if found.link in (Link.FIELD, Link.ARGUMENT):
        return not found.after.startswith((",", " }", "}", ")")) and not shapes.is_state(found.value)
    is_variable_name = found.name.isupper() and (len(found.name) > 8 or "_" in found.name)
    if found.link is Link.TIGHT:
        is_argument = found.after.startswith((",", ")")) and not is_variable_name and not found.name.startswith("-")
        is_label = found.value.istitle() and found.after.startswith(" ") and "." in found.name
        return not is_argument and not is_label
    if found.link is Link.SPACE:
        is_help = found.value.isupper() or bool(re.match(r" +[A-Za-z]+\b(?![=:/.])", found.after))
        return len(found.value) > 4 and not is_help and not shapes.is_predicate(found.value)
    if found.link is Link.JOINED:
        return found.before.endswith("${") or (is_variable_name and bool(_ENDS_THE_LINE.match(found.after)))
    if not _ENDS_THE_LINE.match(found.after):
        ends_a_clause = re.match(r"[,.] | (?:and|but) ", found.after)
        is_a_long_word = re.fullmatch("[a-z]{7,}[a-rt-z]", found.value) and not found.value.endswith(("ed", "ing"))
        return is_variable_name and found.link is Link.COLON and bool(ends_a_clause and is_a_long_word)
    if found.link is Link.SPACED:
        is_identifier = found.value.isupper() or re.search("_|[a-z][A-Z]", found.value)
        if is_identifier or _IN_CODE.search(found.before + found.name):
            return False
    if is_variable_name or (found.before.isspace() and not found.name.istitle()):
        return True
    if _is_written_as_a_key(found):
        return not shapes.is_state(found.value)
    return not shapes.is_predicate(found.value)


def _is_written_as_a_key(found: Assignment) -> bool:
    """Whether the name is no word of a sentence: it is a compound, or it begins its line without a capital."""
    if found.name.istitle():
        return False
    return not found.before or len(words_of(found.name)) > 1


def _is_a_keys_name(found: Assignment) -> bool:
    """Whether a quoted value names a key itself, as in TOKEN_VARIABLE = "API_TOKEN"."""
    value = found.value
    if not shapes.is_name(value):
        return False
    if found.link is Link.ARGUMENT and "_" in value and not found.name.startswith("-"):
        return True
    repeats_the_key = set(words_of(value)) <= set(words_of(found.name))
    return mentions_secret(value) and (value.isupper() or repeats_the_key)


def is_a_plain_value(found: Assignment) -> bool:
    """Whether the value is no reference, placeholder, message or code."""
    if not shapes.is_literal(found.value):
        return False
    if found.name.endswith("-secret") and re.match(r"(?:id|type|src|source)=", found.value):
        return False
    if found.is_quoted:
        return found.sets_a_variable or not shapes.is_message(found.value)
    return not _is_code(found)


def is_a_listed_secret(value: str, named: SecretName) -> bool:
    if named.needs is Needs.GENERATED:
        return shapes.is_opaque(value)
    if named.needs is Needs.UNWORDLIKE and re.search("[0-9]{2}", value) and not re.search("[=:/]", value):
        return shapes.is_unwordlike(value)
    return shapes.is_chosen(value)


def is_secret(found: Assignment, named: SecretName) -> bool:
    value = found.value
    if not is_a_plain_value(found):
        return False
    if named.needs is Needs.DIGITS:
        return value.isdigit() and len(value) >= 4
    if named.is_plural:
        return any(is_a_listed_secret(part, named) for part in re.split("""[,; "'\\[\\]]""", value)[:_JUDGED_PARTS])
    if named.needs is Needs.MIXED and shapes.is_mixed(value):
        return True
    if named.needs in (Needs.MIXED, Needs.GENERATED):
        is_variable = found.name.isupper() and "_" in found.name
        if named.rule == "password" and shapes.is_passwordlike(value):
            return True
        return shapes.is_generated(value) or (is_variable and shapes.is_random(value))
    if value.isdigit():
        return len(value) >= (4 if named.rule == "password" and found.name != "pass" else 10)
    in_query = found.link is Link.TIGHT and found.before.endswith(("?", "&"))
    if named.needs is Needs.UNWORDLIKE and not in_query:
        return shapes.is_unwordlike(value)
    if found.is_quoted:
        return not _is_a_keys_name(found)
    if shapes.is_unwordlike(value):
        return True
    return _is_a_settings_word(found)
