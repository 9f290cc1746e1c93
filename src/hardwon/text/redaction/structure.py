"""What stands around a key in a document: its members, its siblings, its parent and its column.

A transcript holds fragments that no parser takes, so each is read from a short stretch of text beside the key.
"""

import re
import string
from collections.abc import Iterator

from hardwon.text.redaction.values import Value, element_text_at, value_at

_NEAR = 400
_LONGEST_LIST = 4000
_DEEPEST = 4

_OPENS = re.compile(
    r"""\\?["']?\]?[ ]{0,8}(?::(?: [\w\[\]]{1,20} =|=)?|=>?)[ ]{0,8}"""
    r"""(?:(?:\[\]string|new\[\] |vec!|%w|(?:list|set|array)(?:Of)?|(?:List|Set)\.of|Arrays\.asList)?([\[{(])"""
    r"""|(?=\r?\n))|>(?=\r?\n)"""
)
_BRACKET_OR_STRING = re.compile(r""""[^"\n]{0,400}"|'[^'\n]{0,400}'|[\[\]{}()]""")
_LINE = re.compile(r"\r?\n([ \t]{0,80})(- )?[^\r\n]+")
_MEMBER = re.compile(
    r"""(?:\\?["']?([\w.@-]{1,60})\\?["']?[ ]{0,20}(?::(?=[\s"'\\])|=>|=(?=[ "']))[ ]{0,20})?"""
    r"""(?:\\?["']([^"'\\\n]{0,400})\\?["']|([^\s,"'\\\[\]{}()<>]{1,400}))|<[^<>\n]{1,200}>"""
)

_FIELD_START = r"(?:(?<![\w.-])|(?<=\\n))"
_NAME_FIELD = r"(?:parameter|option|env)?_?(?:name|key)"
_NAME_ENDINGS = (
    *("name", "key", "id", "header", "field", "property", "setting", "param", "parameter", "var", "env"),
    *("variable", "output", "add_argument", "option"),
)
_NAMES = re.compile(r"""(?:[:=>] ?|(?:--[\w-]+|variable|output) |(?:argument|option)\()\\?["']?$""")
_PATH_CHARACTERS = string.ascii_letters + string.digits + "_/:.-"
_VALUE_FIELD = r"(?:parameter|option|default|string|secret)?_?value|default|(?<= )content(?==)"
_GIVES_VALUE = re.compile(
    rf"""{_FIELD_START}(?:{_VALUE_FIELD})\\?["']? {{0,20}}(?:=>|[:=]) {{0,8}}"""
    r"""|--value |(<(?:[a-z-]{0,20}value|string)>\s{0,40})""",
    re.IGNORECASE,
)
_ENDS_A_RECORD = re.compile(
    rf"""(?<!\w)[}})]|["'\w][}}]|/>|>\s{{0,40}}+<(?![a-z-]{{0,20}}(?:value|string|type|desc))"""
    r"""|\n\s{0,40}- |\n\r?\n|&&|;\s"""
    rf"""|\\n {{0,40}}- |{_FIELD_START}{_NAME_FIELD}\\?["']? {{0,20}}[:=]""",
    re.IGNORECASE,
)
_BLOCK = re.compile(r'" \{')
_VALUE_FIRST = re.compile(
    r"""(?:\{\s{0,40}|- |<\w{1,30} (?:\w{1,30}="[^"\n]{0,60}" ){0,4})["']?value["']? ?[:=] ?"""
    r"""("[^"\n]{1,200}"|'[^'\n]{1,200}'|[^\s,]{1,200}),?\s{1,40}["']?(?:name|key)["']? ?[:=] ?["']?$""",
    re.IGNORECASE,
)

_NESTING = re.compile(
    r"""(?:([\w.-]{1,60})\\?["']?[ :=>]{0,5})?([{\[])|[}\]]|<(/?)([\w:.-]{1,60})[^<>\n]{0,100}(?<!/)>"""
)
_HEADING = re.compile(r"[ \t]*\[([\w. -]{1,60})\]\s*|[ \t-]*([\w.-]{1,60}):\s*")

_HEADER = re.compile(r"""[\w ,|\t"'`*-]{0,200}+(?:\r?\n|(\) ?\s{0,8}(?i:values)\s{0,8})|(= ?))""")
_CELL = re.compile(r"""[ `*]{0,40}+(?:"([^"\n]{0,200})"|'([^'\n]{0,200})'|([^,|\n`]{0,200}))[ `*]{0,40}+[,|]?""")
_HEADINGS = re.compile(r"""(?: *\|[\w |`*-]*|(?:"?\w+"?, ?)+"?| *(?:\w+, )+)""")
_NEXT_TUPLE = re.compile(r"\),\s{0,40}\(")
_MOST_ROWS = 50


def _line_before(text: str, at: int) -> str:
    return text[max(0, at - _NEAR) : at].rpartition("\n")[2]


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t-"))


def _end_of_block(text: str, start: int, indent: int, limit: int) -> int:
    """The end of the lines after `start` that are indented further than `indent`, or are items of a list there."""
    end = start
    while (line := _LINE.match(text, end, limit)) and len(line[1]) + bool(line[2]) > indent:
        end = line.end()
    return end


def _end_of_brackets(text: str, start: int, limit: int) -> int:
    depth = 1
    for sign in _BRACKET_OR_STRING.finditer(text, start, limit):
        if sign[0] in "[{(":
            depth += 1
        elif sign[0] in "]})":
            depth -= 1
        if not 0 < depth <= _DEEPEST:
            return sign.start()
    return min(limit, start + _NEAR)


def body_of(text: str, key_start: int, key_end: int) -> tuple[int, int] | None:
    """The start and end of the list or mapping that a key holds, in brackets or in indented lines."""
    if not (opened := _OPENS.match(text, key_end)):
        return None
    start = opened.end()
    limit = min(len(text), start + _LONGEST_LIST)
    if opened[1]:
        return start, _end_of_brackets(text, start, limit)
    return start, _end_of_block(text, start, _indent(_line_before(text, key_start)), limit)


def members(text: str, start: int, end: int) -> Iterator[tuple[str, Value]]:
    """Each value in a list or mapping, with its key if it has one."""
    for member in _MEMBER.finditer(text, start, end):
        opens_another = text.startswith((":", " =>"), member.end())
        if member.lastindex and not opens_another:
            yield member[1] or "", Value(*member.span(member.lastindex), is_quoted=member[2] is not None)


def value_field(text: str, start: int, end: int) -> Value | None:
    """The `value` or `default` of the record that goes on from `start`."""
    field = _GIVES_VALUE.search(text, start, min(end, start + _NEAR))
    if not field or _ENDS_A_RECORD.search(text, start, field.end()):
        return None
    if field[1]:
        return element_text_at(text, field.end())
    return value_at(text, field.end())


def _own_value_field(text: str, start: int, end: int) -> Value | None:
    """The `value` or `default` in a block whose end is known, whatever else the block holds."""
    field = _GIVES_VALUE.search(text, start, end)
    return value_at(text, field.end()) if field else None


def _is_in_a_name_field(before: str) -> bool:
    if before.endswith(("/", ":")):
        before = before.rstrip(_PATH_CHARACTERS)
    field = before[-40:].lower()
    return field.rstrip("\\\"' :=>(").endswith(_NAME_ENDINGS) and bool(_NAMES.search(field))


def sibling_value(text: str, before: str, start: int, end: int) -> Value | None:
    """The value of a record whose `name` field holds text[start:end]. `before` is the line up to there."""
    if not before.endswith("<") and not _is_in_a_name_field(before):
        return None
    if block := _BLOCK.match(text, end):
        return _own_value_field(text, block.end(), _end_of_brackets(text, block.end(), end + 2 * _NEAR))
    record_end = end + _NEAR
    if (line_end := text.find("\n", end, record_end)) >= 0:
        record_end = _end_of_block(text, line_end, _indent(before) - 1, end + 2 * _NEAR)
    if found := value_field(text, end, record_end):
        return found
    earlier = _VALUE_FIRST.search(text, max(0, start - _NEAR), start)
    return value_at(text, earlier.start(1)) if earlier else None


def parent_of(text: str, key_start: int) -> str:
    """The name of the object, element, block or section that a key is in, or an empty string."""
    above = text[max(0, key_start - _NEAR) : key_start]
    if path := re.search(r"""(\w+)(?::|["']\]\[["'])$""", above[-40:]):
        return path[1]
    unclosed: list[str] = []
    for sign in _NESTING.finditer(above):
        if sign[2] or sign[3] == "":
            unclosed.append(sign[1] or sign[4] or "")
        elif unclosed:
            unclosed.pop()
    if unclosed:
        return unclosed[-1]
    *lines, own = above.split("\n")
    for line in reversed(lines):
        if line.startswith("[") or (line.strip() and _indent(line) < _indent(own)):
            heading = _HEADING.fullmatch(line)
            return heading[1] or heading[2] if heading else ""
    return ""


def _cell(text: str, start: int, place: int) -> Value | None:
    cell = _CELL.match(text, start)
    for _ in range(place):
        if not cell or not cell[0].endswith((",", "|")):
            return None
        cell = _CELL.match(text, cell.end())
    if not cell or not cell.lastindex:
        return None
    if cell[3] is None:
        return Value(*cell.span(cell.lastindex), is_quoted=True)
    return Value(cell.start(3), cell.start(3) + len(cell[3].rstrip()), is_quoted=False)


def _row_starts(text: str, start: int, separator: str, heading: str) -> Iterator[int]:
    """Where each row of a table begins. A repeated heading begins another table."""
    for row in text[start : start + _LONGEST_LIST].split("\n"):
        if separator not in row or row.startswith(heading):
            break
        yield start
        start += len(row) + 1


def column(text: str, before: str, key_end: int) -> Iterator[Value]:
    """The values under a heading: in a Markdown table, in CSV, in SQL's INSERT, or in `a, b = 1, 2`."""
    if not (header := _HEADER.match(text, key_end)):
        return
    earlier = before.rpartition("(")[2] if header[1] else before
    place = earlier.count("|") or earlier.count(",")
    start = header.end()
    if header[1]:
        starts = [start + 1, *(row.end() for row in _NEXT_TUPLE.finditer(text, start, start + _LONGEST_LIST))]
    elif not _HEADINGS.fullmatch(before):
        return
    elif header[2]:
        starts = [start]
    else:
        starts = list(_row_starts(text, start, "|" if "|" in before else ",", before))
    for start in starts[:_MOST_ROWS]:
        if cell := _cell(text, start, place):
            yield cell
