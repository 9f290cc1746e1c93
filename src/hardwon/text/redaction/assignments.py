"""Finding the value of a key that names a secret, in env files, YAML, properties, JSON, XML, code, flags and URLs.

Such a value is a secret unless it is plainly something else: a reference, a placeholder or a piece of code.
"""

import re
from dataclasses import dataclass
from enum import Enum, auto

from hardwon.text.redaction import shapes
from hardwon.text.redaction.key_names import Needs, SecretName, mentions_secret, secret_named, words_of


class Link(Enum):
    """What joins a key to its value."""

    TIGHT = auto()  # NAME=value, as in a shell, a URL or a keyword argument
    SPACED = auto()  # name = value, as in code or an INI file
    COLON = auto()  # name: value, as in YAML, an object, a type or a sentence
    JOINED = auto()  # name:value, as in a log line, or a default in ${NAME:value}
    FIELD = auto()  # the value has a field, an element or a block of its own
    ARGUMENT = auto()  # call("name", "value")
    DEFAULT = auto()  # env.NAME || "value"
    SETTER = auto()  # setName("value")
    SPACE = auto()  # --name value


_QUOTE = r"""\\{0,3}["'`]"""
_LINE_END = r"(?:\r?\n|\\n)"
_LINKS = {
    Link.FIELD: rf"""(?:{_QUOTE})?,?(?:\s|\\n){{1,40}}(?:{_QUOTE})?(?:Parameter)?[Vv]alue(?:{_QUOTE})?[ ]?[:=][ ]?
        | </key>\s{{0,40}}<string> | "?>(?=[^<\s][^<\n]{{2,400}}</) | ><!\[CDATA\[ | "[ ]\{{\s{{1,20}}default[ ]+=[ ]
        | :[ ][|>][-+]?{_LINE_END}[ ]{{1,40}}""",
    Link.TIGHT: r"=(?![=>~\s])|:-(?=[^\s}]+\})",
    Link.SPACED: rf"""(?:{_QUOTE})?\]?(?:\[\])?(?::[ ]?&?[A-Za-z][\w.\[\]|' ]{{1,30}}?|[ ]string)?
        [ \t]{{0,40}}(?::=|\?=|\|\|=|=>|=(?![=~]))[ \t]{{0,8}}""",
    Link.COLON: rf"""(?:{_QUOTE})?\*{{0,2}}[ ]?:(?:(?:\*\*)?[ \t]{{1,40}}|(?={_QUOTE})|(?<=":)\s{{1,40}}(?="))""",
    Link.JOINED: rf"(?:{_QUOTE})?[:：](?![:?+])",
    Link.ARGUMENT: rf"{_QUOTE},[ ]?(?:default=)?(?={_QUOTE})",
    Link.DEFAULT: rf"(?:{_QUOTE}[)\]])?[ ](?:\|\||\?\?|or)[ ](?={_QUOTE})",
    Link.SETTER: rf"\((?={_QUOTE})",
    Link.SPACE: r"[ ]\|[ ]|[ \t]{1,8}(?:--body[ ])?(?!-)",
}
_REST_OF_KEY = re.compile(
    # Most places of a cue are in one of these words, and it saves much time to leave at once.
    r"(?!(?i:author|passe[ds]|passing|tokens|keys|keyboard|keyword|pin[gn]))"
    r"[A-Za-z0-9_]{0,60}+(?:[.-][A-Za-z0-9_]{1,60}+){0,6}+(?:"
    + "|".join(f"(?P<{link.name}>{pattern}\n)" for link, pattern in _LINKS.items())
    + ")",
    re.VERBOSE,
)
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
# Lower-case keys that only a space parts from their value.
_REDIS_SETTINGS = ("requirepass", "masterauth")
_CONTEXT = 100
# A longer value is judged by its beginning.
_JUDGED = 200

# What may stand before the quote of a literal.
_WRAPPER = r"""(?:[bru@]|\[\]byte\(|\(\s+|(?:SecretStr|Some|String::from|Field)\((?:default=)?|""(?="))?"""
_QUOTED = re.compile(
    _WRAPPER + r"""(?:\\+(["'])([^\n]{0,4000}?)\\+\1|(["'`])((?:\\.|''(?=\w)|(?!\3)[^\\\n]){0,4000}+)\3)"""
)
_BARE = re.compile(r"""(?:[^\s"'`\\]{1,4000}+|\\(?![nrt"'\\]|$)|(?<=\w)'(?=\w)){1,20}+""")
# The next field of a query, a connection string or a list.
_NEXT_FIELD = re.compile(r"[&;,](?:amp;)?[A-Za-z_][\w.-]+=")
_END_OF_VALUE = re.compile(r"</|\]\]>|&&|\)\.(?=\w+\()|[，。；]")
_CONNECTION_FIELD = re.compile(r"""[^;\n"'`=]{3,100}(?=;)""")
# What follows the quote that closes a string such as "password=", and would pass for the inside of the next one.
_BETWEEN_STRINGS = re.compile(r"\s.*|.*\s|[,;)\]}](?:.*\s.*|.{0,3})|[+.,][\w.$]*[+.,]")

_DECLARES = re.compile(r"(?:\b(?:ENV|ARG|setx|define|set(?: -\w+)?)|^ ?\|) +$")
_CALL = re.compile(r"""\w\( ?\\*["']$""")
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


def _without_trailing_signs(value: str) -> str:
    """A bare value without the punctuation and the closing brackets of what it stands in."""
    while value:
        opener = {")": "(", "]": "[", "}": "{", ">": "<"}.get(value[-1])
        closes_another = opener is not None and value.count(opener) < value.count(value[-1])
        if not closes_another and (value[-1] not in ".,;:?" or value.endswith("...")):
            break
        value = value[:-1]
    return value


def _value_at(text: str, start: int, among_fields: bool) -> tuple[int, int, bool] | None:
    """The start and end of the value that begins here, and whether it is in quotes."""
    if quoted := _QUOTED.match(text, start):
        group = 2 if quoted[1] else 4
        is_command = quoted[3] == "`" and " " in quoted[4]
        if is_command or _BETWEEN_STRINGS.fullmatch(quoted[group]):
            return None
        return quoted.start(group), quoted.end(group), True
    # A text that was cut short leaves its quote open.
    if text.startswith(('"', "'"), start) and text[start + 1 : start + 2].isalnum():
        start += 1
    if not (bare := _BARE.match(text, start)):
        return None
    value = _END_OF_VALUE.split(bare[0], maxsplit=1)[0]
    if among_fields:
        value = _NEXT_FIELD.split(value, maxsplit=1)[0]
    return start, start + len(_without_trailing_signs(value)), False


def _may_take_a_word(before: str, name: str) -> bool:
    """Whether a key stands where a space leads to its value: as a flag, a declaration or a build file's setting."""
    if name.startswith("-"):
        return len(name) > 3
    if before.strip():
        return bool(_DECLARES.search(before[-12:]))
    return name in _REDIS_SETTINGS or not (name.islower() or name.istitle())


def _is_an_assignment(found: Assignment) -> bool:
    """Whether the key and value really belong together. A space, comma or bracket joins them only in some places."""
    before, name, link = found.before, found.name, found.link
    if link is Link.SPACE:
        return found.is_quoted or bool(before.strip()) or name.startswith(("-", *_REDIS_SETTINGS))
    if link is Link.ARGUMENT:
        return bool(_CALL.search(before))
    if link is Link.DEFAULT:
        return name.isupper() or "env." in name
    if link is Link.SETTER:
        is_setter = re.fullmatch(r"(?:.*\.)?(?:(?:set|with)[A-Z_]\w+|password)|.*\.(?:apiKey|token|secret)", name)
        return bool(is_setter) and found.after[1:2] == ")"
    # A test runner's verdict, and a path in a compiler's or grep's output.
    return link not in (Link.COLON, Link.JOINED) or not (name == "PASS" or re.search(r"(?<!/):?(?<![:/])/$", before))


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
    if found.link is Link.FIELD:
        return True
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
    if found.link is Link.ARGUMENT and "_" in value:
        return True
    repeats_the_key = set(words_of(value)) <= set(words_of(found.name))
    return mentions_secret(value) and (value.isupper() or repeats_the_key)


def _is_a_plain_value(found: Assignment) -> bool:
    """Whether the value is no reference, placeholder, message or code."""
    if not shapes.is_literal(found.value):
        return False
    if found.is_quoted:
        return found.sets_a_variable or not shapes.is_message(found.value)
    return not _is_code(found)


def _is_secret(found: Assignment, named: SecretName) -> bool:
    value = found.value
    if not _is_a_plain_value(found):
        return False
    if named.needs is Needs.DIGITS:
        return value.isdigit() and len(value) >= 4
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


def secret_at(text: str, cue: int) -> tuple[str, int, int] | None:
    """The rule, start and end of the secret that is assigned to the key in whose name `cue` lies, if there is one."""
    key = _REST_OF_KEY.match(text, cue)
    if not key or key.lastgroup is None:
        return None
    link = Link[key.lastgroup]
    line = text[max(0, cue - _CONTEXT) : cue].rpartition("\n")[2]
    before = line.rstrip(_NAME_CHARACTERS)
    name = line[len(before) :] + text[cue : key.start(key.lastgroup)]
    if before.endswith("\\") and name.startswith(("n", "t")):
        before, name = "", name[1:]
    named = secret_named(name, name.isupper() and link is not Link.SPACED)
    if not named or (link is Link.SPACE and not _may_take_a_word(before, name)):
        return None
    is_a_line_of_its_own = name.isupper() and not before.endswith(("?", "&", ";", ","))
    if not (place := _value_at(text, key.end(), among_fields=not is_a_line_of_its_own)):
        return None
    start, end, is_quoted = place
    if link is Link.TIGHT and re.search(r"\w;$", before):
        field = _CONNECTION_FIELD.match(text, key.end())
        if field:
            end = field.end()
    value = text[start : min(end, start + _JUDGED)]
    found = Assignment(before, name, link, value, is_quoted, text[end : end + _CONTEXT])
    return (named.rule, start, end) if _is_an_assignment(found) and _is_secret(found, named) else None
