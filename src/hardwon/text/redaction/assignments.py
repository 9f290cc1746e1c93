"""Finding the value of a key that names a secret, in env files, YAML, JSON, XML, code, flags and URLs."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from hardwon.text.redaction import key_names, shapes, structure, values
from hardwon.text.redaction.key_names import Needs, SecretName, secret_named
from hardwon.text.redaction.secret_or_not import Assignment, Link, is_a_listed_secret, is_a_plain_value, is_secret
from hardwon.text.redaction.values import Value

_QUOTE = r"""(?:\\{0,3}["'`]|&quot;)"""
_LINE_END = r"(?:\r?\n|\\n)"
_LINKS = {
    Link.ELEMENT: r"""</key>\s{0,40}<string>
        | "?(?:\s{1,40}[\w:-]{1,40}=(?:"[^"\n]{0,200}"|'[^'\n]{0,200}')){0,6}+>
        \s{0,40}+(?=<!\[CDATA\[|[^<\n]{3,400}+\s{0,40}</)""",
    Link.BLOCK: rf":[ ][|>][-+]?{_LINE_END}[ ]{{1,40}}",
    Link.BELOW: rf"""(?:{_QUOTE})?\*{{0,2}}[ ]?[:=]\*{{0,2}}[ ]?(?:{_LINE_END}(?:```\w{{0,10}})?){{1,3}}[ \t]{{0,40}}+
        (?=\S{{1,4000}}+(?:\r?\n|$))""",
    Link.TIGHT: r"=(?![=>~\s])|:-(?=[^\s}]+\})|%3[Dd]",
    Link.SPACED: rf"""(?:{_QUOTE})?\]?(?:\[\w{{0,20}}\])?
        (?::[ ]?&?[A-Za-z][\w.\[\]|' ]{{1,30}}?|[ ](?i:(?:as[ ])?string))?
        [ \t]{{0,40}}(?::=|\?=|\|\|=|=>|=(?![=~]))[ \t]{{0,8}} | "[ ]to[ ](?=")""",
    Link.COLON: rf"""(?:{_QUOTE}|[ ][0-9])?\*{{0,2}}[ ]?:
        (?:(?:\*\*)?[ \t]{{1,40}}|(?={_QUOTE})|(?<=":)\s{{1,40}}(?="))""",
    Link.JOINED: rf"(?:{_QUOTE})?[:：](?![:?+])",
    Link.ARGUMENT: rf"""(?:{_QUOTE})?,\s{{0,40}}+(?:default=)? | (?:{_QUOTE})?\r?\n[ ]{{0,40}}-[ ]
        | </\w{{1,20}}>\s{{0,40}}<(?:string|arg|argument)>""",
    Link.DEFAULT: rf"(?:{_QUOTE}[)\]])?[ ](?:\|\||\?\?|or)[ ](?={_QUOTE})",
    Link.SETTER: rf"""(?:["'\]/i]{{1,3}}\)\)?\.(?:fill|type|send_?[Kk]eys|setValue))?\((?={_QUOTE})""",
    Link.SPACE: r"""`?[ ]{1,40}+\|[ ]{1,40}+ | ["'][ ](?=["'])
        | [ \t]{1,40}+(?:(?:--body|-b|-string|->|=>|\.{3,40})[ ]|[057][ ](?=\w))?(?!-)""",
}
_LINK = re.compile("|".join(f"(?P<{link.name}>{pattern}\n)" for link, pattern in _LINKS.items()), re.VERBOSE)
_REST_OF_KEY = re.compile(
    # Most places of a cue are in one of these words, and it saves much time to leave at once.
    r"(?!(?i:author|passe[ds]|passing|keyboard|keyword|pin[gn]"
    r"""|(?:token|key)s(?!tore|_(?:prod|dev)|>|\[[0-9]+\]=|\\?["']? ?(?::=?|=>?) ?+(?![0-9]{1,12}\b|number))))"""
    r"[A-Za-z0-9_]{0,60}+(?:[.-][A-Za-z0-9_]{1,60}+){0,6}+"
)
_NAME_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_.-"
# Lower-case keys that only a space parts from their value.
_REDIS_SETTINGS = ("requirepass", "masterauth")
_CONTEXT = 100
# A longer value is judged by its beginning.
_JUDGED = 200

_DECLARES = re.compile(r"(?:\b(?:ENV|ARG|SetEnv|setx|setenv|define|set(?: -\w+)?)|^ ?\|) +$")
_CONFIGURES = re.compile(r"""(?i:\b(?:config\w*|secrets?)[ :](?:set|--\w+)) (?:[-\w.=/:]+ ){0,3}["']?[\w./:@-]*$""")
_SWITCH = re.compile(r"--(?:no|ask|with|without|use|skip|show|prompt|require|generate|reset)-")
_ENDS_A_COMMAND = re.compile(r"""["'`]?(?:[ \t]*(?:\r?\n|\\n|$|;|&&)| +(?:--?\w|#|\\\n))|`""")
_NAMES_AN_ELEMENT = re.compile(r"""<(?:[\w.-]+:)?$|\b(?i:name|key)="[\w:/]*$|<key>$""")
_KUBERNETES_DATA = re.compile(r"""\b(?:data|stringData)(?="?:)""")
_CALL = re.compile(r"""\w\( ?\\*["']$""")


@dataclass(frozen=True)
class Key:
    """A name in a text, and its line up to it."""

    text: str
    start: int
    end: int
    before: str
    name: str

    def assigned(self, link: Link, value: Value) -> Assignment:
        judged = self.text[value.start : min(value.end, value.start + _JUDGED)]
        after = self.text[value.end : value.end + _CONTEXT]
        return Assignment(self.before, self.name, link, judged, value.is_quoted, after)


def _space_assigns(found: Assignment) -> bool:
    """Whether a space leads from a key to its value: after a flag, in a declaration, a command or a settings file."""
    before, name = found.before, found.name
    is_a_word = name.isalpha() and (name.islower() or name.istitle()) and name not in _REDIS_SETTINGS
    if name.startswith("-"):
        return len(name) > 3 and not _SWITCH.match(name)
    if before.strip():
        if _DECLARES.search(before[-12:]) or (before.endswith(("{:", " :", "set(")) and found.is_quoted):
            return True
    elif name in _REDIS_SETTINGS or (found.is_quoted and not is_a_word and not name.islower()):
        return True
    if before.lstrip().startswith("|") and found.after.lstrip("` ").startswith("|"):
        return shapes.is_chosen(found.value)
    if not _ENDS_A_COMMAND.match(found.after):
        return False
    if _CONFIGURES.search(before) or (before.endswith(" config ") and "." in name):
        return True
    if is_a_word and not name.lower().endswith(("password", "passwd", "pw", "secret", "psk")):
        return False
    return shapes.is_chosen(found.value)


def _comma_assigns(found: Assignment) -> bool:
    """Whether the next argument or element is the key's value."""
    if found.name.startswith("-"):
        if len(found.name) <= 3 or _SWITCH.match(found.name) or found.value.startswith("-") or " " in found.value:
            return False
        is_a_whole_element = found.is_quoted or not found.after or found.after.startswith(("\n", "\r", "</"))
        return is_a_whole_element or shapes.is_chosen(found.value)
    if not found.is_quoted or not found.before.endswith(('"', "'")):
        return False
    return bool(_CALL.search(found.before)) or shapes.is_opaque(found.value)


def _is_an_assignment(found: Assignment) -> bool:
    """Whether the key and value really belong together. A space, comma or bracket joins them only in some places."""
    before, name, link = found.before, found.name, found.link
    if link is Link.SPACE:
        return _space_assigns(found)
    if link is Link.ARGUMENT:
        return _comma_assigns(found)
    if link is Link.ELEMENT:
        return bool(_NAMES_AN_ELEMENT.search(before)) or shapes.is_chosen(found.value)
    if link is Link.BELOW:
        return not found.after.startswith(":") and (found.is_quoted or shapes.is_chosen(found.value))
    if link is Link.DEFAULT:
        return name.isupper() or "env." in name
    if link is Link.SETTER:
        is_setter = re.fullmatch(r"(?:.*\.)?(?:(?:set|with)[A-Z_]\w+|password)|.*\.(?:apiKey|token|secret)", name)
        is_typed = re.search(r"""[(,] ?["'/]""", before)
        return bool(is_setter or is_typed) and found.after[1:2] == ")"
    # A test runner's verdict, a path in a compiler's or grep's output, and a part of an Amazon resource's name.
    is_other = name == "PASS" or re.search(r"(?<!/):?(?<![:/ ])/$|\barn:\S*$", before)
    return link not in (Link.COLON, Link.JOINED) or not is_other


def _value_after(key: Key, link: Link, start: int) -> Value | None:
    if link is Link.ELEMENT:
        return values.element_text_at(key.text, start)
    if link in (Link.BLOCK, Link.BELOW):
        return values.block_at(key.text, start)
    if link is Link.TIGHT and re.search(r"[\w}]; ?$", key.before[-3:]) and not _is_a_shell_variable(key):
        return values.connection_field_at(key.text, start)
    is_a_line_of_its_own = key.name.isupper() and not key.before.endswith(("?", "&", ";", ","))
    return values.value_at(key.text, start, among_fields=not is_a_line_of_its_own)


def _is_a_shell_variable(key: Key) -> bool:
    return key.before.endswith(" ") and "=" not in key.before


def _may_be_a_parents_key(found: Assignment) -> bool:
    """Whether it is a bare `key` whose value is more than the name of a field or a header."""
    if found.name.lower() != "key":
        return False
    is_long = len(found.value) >= 24 and not re.search(r"[ .]|-[A-Z]", found.value)
    return (is_long or shapes.is_unwordlike(found.value.replace(" ", "-"))) and is_a_plain_value(found)


def _is_a_word_in_a_sentence(key: Key) -> bool:
    """Whether the name is a common word with no command or table before it. Most are, so this saves much time."""
    if key.name.lower() not in ("auth", "token", "key", "pass", "pin", "credential", "credentials"):
        return False
    return key.name.islower() and "set " not in key.before and "config" not in key.before and "|" not in key.before


def _linked_value(key: Key, named: SecretName) -> Value | None:
    """The secret that directly follows a key."""
    if not (linked := _LINK.match(key.text, key.end)) or not linked.lastgroup:
        return None
    link = Link[linked.lastgroup]
    if link is Link.SPACE and _is_a_word_in_a_sentence(key):
        return None
    if not (value := _value_after(key, link, linked.end())):
        return None
    found = key.assigned(link, value)
    if link is Link.SPACED and key.name.isupper():
        named = secret_named(key.name, False) or named
    if not _is_an_assignment(found):
        return None
    if is_secret(found, named):
        return value
    if _may_be_a_parents_key(found) and key_names.holds_secret_keys(structure.parent_of(key.text, key.start)):
        return value
    return None


def _listed_values(key: Key, named: SecretName, start: int, end: int) -> Iterator[Value]:
    """The secrets in a list, or in a mapping under a plural. A mapping may as well hold settings."""
    for name, value in structure.members(key.text, start, end):
        word = key.text[value.start : value.end]
        if name and (not named.is_plural or key_names.is_a_fact(name)):
            continue
        if name and named.rule != "password":
            is_one = shapes.is_opaque(word)
        elif name:
            is_one = shapes.is_chosen(word)
        elif named.is_plural:
            is_a_word_as_password = named.rule == "password" and value.is_quoted and word.isalnum()
            is_one = shapes.is_literal(word) if is_a_word_as_password else is_a_listed_secret(word, named)
        else:
            is_one = shapes.is_opaque(word) or (named.needs is Needs.LITERAL and shapes.is_passwordlike(word))
        if is_one:
            yield value


def _manifests_values(key: Key) -> Iterator[Value]:
    """The data of a Kubernetes Secret, whatever its keys are called."""
    data = _KUBERNETES_DATA.search(key.text, key.end, key.end + 4 * _CONTEXT)
    if data and "kind" not in key.text[key.end : data.start()] and (body := structure.body_of(key.text, *data.span())):
        for name, value in structure.members(key.text, *body):
            word = key.text[value.start : value.end]
            if name and (shapes.is_chosen(word) or re.fullmatch("[A-Za-z0-9+/]{6,}==?", word)):
                yield value


def _values_around(key: Key, named: SecretName) -> Iterator[Value]:
    """The secrets that a document's structure gives to a key."""
    if body := structure.body_of(key.text, key.start, key.end):
        yield from _listed_values(key, named, *body)
        field = structure.value_field(key.text, *body)
    else:
        field = structure.sibling_value(key.text, key.before, key.start, key.end)
    if field and is_secret(key.assigned(Link.FIELD, field), named):
        yield field
    if key.name == "Secret" and key.before.endswith(("kind: ", '"kind": "', '"kind":"')):
        yield from _manifests_values(key)
    if key.before.rstrip(""" "'`*""").endswith((",", "|", "(")):
        for cell in structure.column(key.text, key.before, key.end):
            found = key.assigned(Link.FIELD, cell)
            if (cell.is_quoted or shapes.is_chosen(found.value)) and is_secret(found, named):
                yield cell


def secrets_at(text: str, cue: int) -> list[tuple[str, int, int]]:
    """The rule, start and end of each secret that is assigned to the key in whose name `cue` lies."""
    if not (rest := _REST_OF_KEY.match(text, cue)):
        return []
    line = text[max(0, cue - _CONTEXT) : cue].rpartition("\n")[2]
    before = line.rstrip(_NAME_CHARACTERS)
    name = line[len(before) :] + rest[0]
    if before.endswith("%"):
        name = name[2:]
    elif before.endswith("\\") and name.startswith(("n", "t")):
        before, name = "", name[1:]
    if not (named := secret_named(name, name.isupper())):
        return []
    key = Key(text, rest.end() - len(name), rest.end(), before, name)
    found = list(_values_around(key, named))
    if not found and (linked := _linked_value(key, named)):
        found = [linked]
    return [(named.rule, value.start, values.end_of(text, value)) for value in found]
