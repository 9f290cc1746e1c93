"""Where a value begins and ends, however it is quoted, so that no tail of a secret is left."""

import re
from typing import NamedTuple


class Value(NamedTuple):
    start: int
    end: int
    is_quoted: bool


# A bare value is read in full only once it proves a secret, or a long run of keys would be read again from each.
_FIRST_READ = 400

# What may stand before a literal: a prefix, a conversion, or YAML's tag or anchor.
_WRAPPER = re.compile(
    r"""(?:[bruLN@$]|\[\]byte\(|\(\s{0,40}|(?:SecretStr|Secret|Some|String::from|Field|Buffer\.from|\w{0,20}\.GetBytes)"""
    r"""\((?:default=)?)(?=\\*["'])|(?:!!\w{3,6}|&[\w-]{1,40}) (?=[^\s|&])"""
)
# In these a single quote, or a line end, does not close the value. The last group is the value.
_FENCED = re.compile(
    r"""("{3}|'{3})\s{0,40}+(.{1,4000}?)\s{0,40}+\1(?!["'])"""
    r"""|r(#{1,3})"(.{1,4000}?)"\3"""
    r"""|<!\[CDATA\[\s{0,40}+(.{1,4000}?)\s{0,40}+\]\]>"""
    r"""|<<[-~]?["']?([A-Z]{2,20})["']?\r?\n\s{0,40}+(.{1,4000}?)\r?\n[ \t]{0,40}\6\b"""
    r"""|&quot;([^\n]{1,400}?)&quot;|“([^\n”]{1,400})”""",
    re.DOTALL,
)
# Literals that are joined into one: 'it'\''s', "a" + "b", and "a" "b" over two lines.
_JOINT = r"""\\\3\3|"'"\3|\s{0,40}\+\s{0,40}\3(?=\w)|[ \\]{0,2}\n {1,40}\3(?=[\w+/=-]{12,400}\3(?![:,]))"""
_QUOTED = re.compile(
    r"""\\+(["'])([^\n]{0,4000}?)\\+\1"""
    rf"""|(["'`])((?:\\.|\3\3(?=\w)|\3(?:{_JOINT})|(?!\3)[^\\\n]){{0,4000}}+)\3"""
)
_BARE = re.compile(r"""(?:[^\s"'`\\]{1,4000}+|\\ (?=\w)|\\(?![nrt"'\\]|$)|(?<=\w)'(?=\w)){1,20}+""")
# The next field of a query, a connection string or a list.
_NEXT_FIELD = re.compile(r"[&;,](?:amp;)?[A-Za-z_][\w.-]+=")
_END_OF_VALUE = re.compile(r"</|\]\]>|&&|\)\.(?=\w+\()|[，。；]")
_CONNECTION_FIELD = re.compile(r"""\{((?:[^}\n]|\}\}){3,200}+)\}(?![^\s;"'])|([^;\n"'`=]{3,100})(?=;)""")
# What follows the quote that closes a string such as "password=", and would pass for the inside of the next one.
_BETWEEN_STRINGS = re.compile(r"\s(?!\w+[0-9]\w*$).*|.*\s|[,;)\]}](?:.*\s.*|.{0,3})|[+.,][\w.$]*[+.,]")
_ELEMENT_TEXT = re.compile(r"[^<\n]{1,400}?(?=\s{0,40}</)")
_WRAPPED_LINES = re.compile(r"(?:\r?\n[ \t]{1,40}[\w+/-]{4,400}={0,2}(?=\r?\n|$)){1,100}")


def _without_trailing_signs(value: str) -> str:
    """A bare value without the punctuation and the closing brackets of what it stands in."""
    if value[-1:].isalnum():
        return value
    unopened = {closer: value.count(closer) - value.count(opener) for opener, closer in ("()", "[]", "{}", "<>")}
    end = len(value)
    while end:
        last = value[end - 1]
        if unopened.get(last, 0) > 0:
            unopened[last] -= 1
        elif last not in ".,;:?" or value.endswith("...", 0, end):
            break
        end -= 1
    return value[:end]


def value_at(text: str, start: int, among_fields: bool = True) -> Value | None:
    """The value that begins here. `among_fields` says that `&`, `;` or `,` may lead on to another key."""
    if wrapper := _WRAPPER.match(text, start):
        start = wrapper.end()
    if (fenced := _FENCED.match(text, start)) and fenced.lastindex:
        return Value(*fenced.span(fenced.lastindex), is_quoted=True)
    if quoted := _QUOTED.match(text, start):
        group = 2 if quoted[1] else 4
        is_command = quoted[3] == "`" and " " in quoted[4]
        if is_command or _BETWEEN_STRINGS.fullmatch(quoted[group]):
            return None
        return Value(*quoted.span(group), is_quoted=True)
    # A text that was cut short leaves its quote open.
    if text.startswith(('"', "'"), start) and text[start + 1 : start + 2].isalnum():
        start += 1
    if not (bare := _BARE.match(text, start, start + _FIRST_READ)):
        return None
    value = _END_OF_VALUE.split(bare[0], maxsplit=1)[0]
    if among_fields:
        value = _NEXT_FIELD.split(value, maxsplit=1)[0]
    return Value(start, start + len(_without_trailing_signs(value)), is_quoted=False)


def end_of(text: str, value: Value) -> int:
    """Where a secret ends, however long it is."""
    if value.is_quoted or value.end - value.start < _FIRST_READ // 2:
        return value.end
    rest = _BARE.match(text, value.end)
    return value.end + len(_without_trailing_signs(rest[0])) if rest else value.end


def connection_field_at(text: str, start: int) -> Value | None:
    """A value in a connection string. It runs to the next `;`, unless it is in ODBC's braces."""
    field = _CONNECTION_FIELD.match(text, start)
    if not field or re.fullmatch(r"[A-Za-z_.]+[0-9]?|\{.*", field[1] or ""):
        return value_at(text, start)
    if field[1]:
        return Value(*field.span(1), is_quoted=True)
    return Value(*field.span(2), is_quoted=False)


def element_text_at(text: str, start: int) -> Value | None:
    """The text of an XML element. Several words are a label, unless they hold a digit and do not begin a sentence."""
    if text.startswith("<![CDATA[", start):
        return value_at(text, start)
    found = _ELEMENT_TEXT.match(text, start)
    if not found or (" " in found[0] and not re.match(r"[^A-Z].*[0-9]", found[0])):
        return None
    return Value(*found.span(), is_quoted=False)


def block_at(text: str, start: int) -> Value | None:
    """A value that begins on a line of its own, with the further lines that it is wrapped over."""
    first = value_at(text, start, among_fields=False)
    if first and (more := _WRAPPED_LINES.match(text, first.end)):
        return first._replace(end=more.end())
    return first
