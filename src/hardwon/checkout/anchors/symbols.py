"""Finding a definition in source code, and a digest of code that reformatting does not change.

Patterns and indentation stand in for parsers. They serve any language, and a half-edited file too.
"""

import hashlib
import re
from functools import lru_cache

_HASH_COMMENTS = frozenset(("py", "pyi", "rb", "rake", "sh", "bash", "zsh", "pl", "r", "ex", "exs", "jl", "ps1", "tf"))
_SLASH_COMMENTS = frozenset(
    (
        *("js", "jsx", "mjs", "cjs", "ts", "tsx", "mts", "cts", "vue", "svelte", "go", "rs", "swift", "dart", "zig"),
        *("java", "kt", "kts", "scala", "groovy", "cs", "fs", "php", "proto", "sol"),
        *("c", "h", "cc", "cpp", "cxx", "hh", "hpp", "m", "mm"),
    )
)
_DASH_COMMENTS = frozenset(("lua", "sql", "hs", "elm"))
SOURCE_SUFFIXES = _HASH_COMMENTS | _SLASH_COMMENTS | _DASH_COMMENTS

_STRING = r""""(?:[^"\\\n]|\\.){0,2000}+"|'(?:[^'\\\n]|\\.){0,2000}+'"""
_PROSE = {
    _HASH_COMMENTS: re.compile(
        rf"(?P<comment>(?<![^\s])#.*)|\"\"\"[\s\S]*?(?:\"\"\"|\Z)|'''[\s\S]*?(?:'''|\Z)|{_STRING}"
    ),
    _SLASH_COMMENTS: re.compile(rf"(?P<comment>//.*|(?<![\w/*])/\*[\s\S]*?(?:\*/|\Z))|`[^`]{{0,5000}}+`|{_STRING}"),
    _DASH_COMMENTS: re.compile(rf"(?P<comment>--.*)|{_STRING}"),
}
# What formatters add and take away, besides white space: quotes, separators and brackets round an expression.
_LAYOUT = re.compile(r"""[\s"'`,;()\\]+""")

_KEYWORD = (
    r"def|defp|defmacro|defmodule|class|module|function\*?|func|fn|fun|sub|struct|enum|union|trait|interface|protocol"
    r"|type|typealias|record|object|namespace|mod|message|service|contract|macro_rules!|#\s*define"
    r"|(?i:table|view|procedure|function|if not exists)"
)
_STATEMENT = (
    r"(?!(?:return|else|new|throw|await|yield|case|if|elif|while|for|match|switch"
    r"|import|from|use|assert|raise|not|go)\b)"
)
# Each is matched against what stands before the name on its line, and against what follows it.
_DEFINITIONS = [
    (re.compile(before), re.compile(after))
    for before, after in (
        # def run(   export async function run(   func (s *Server) Run(   def self.run
        (
            rf"(?!\s*(?:import|from|use)\b)(?:[\w\s@]|\(\w+\))*?(?<!\w)(?:{_KEYWORD})\s+(?:\(.*\)\s*|<.*>\s*)?(?:\w+[.:])*",
            r"",
        ),
        # export const run =   static RETRIES: u8 =
        (
            r"(?:[\w\s]|\(\w+\))*?\b(?:const|let|var|val|static|final|readonly)\s+(?:[\w<>\[\],.?]+\s+)*",
            r"\s*[:=;]|\s+\S+\s*=",
        ),
        # RETRIES = 3   timeout: float = 3   exports.run =
        (r"(?:(?:module\.)?exports\.)?", r"\s*(?::[^=\n]+)?=(?!=)"),
        # a constant in a class, an enum or a Go block, and a field that holds a function
        (r"\s+", r"(?<=[A-Z0-9]{2})\s*(?::[^=\n]+)?=(?!=)|\s*[:=]\s*(?:async\s+)?(?:function\b|\([^()]*\)[^=\n]*=>)"),
        # public List<Tax> run(Cart cart) {   async run(cart) {   int Shop::run() const {
        (
            rf"\s*{_STATEMENT}(?:[\w<>\[\],.?*&:@~]+\s+)*[*&]*(?:\w+::)*",
            r"\s*(?:<[^<>\n]*>)?\((?:[^()]|\([^()]*\)){0,1000}+\)(?:[^;{}()=\n]*\s*\{|\s*=>)",
        ),
    )
]
_LONGEST_LINE = 300


def suffix_of(path: str) -> str:
    return path.rpartition(".")[2].lower()


def is_source(path: str) -> bool:
    return suffix_of(path) in SOURCE_SUFFIXES


@lru_cache(maxsize=8)
def _blanked(text: str, suffix: str) -> tuple[str, str]:
    """The text with spaces in place of its comments, and with its strings filled in too. Positions stay."""
    prose = next((pattern for suffixes, pattern in _PROSE.items() if suffix in suffixes), None)
    if prose is None:
        return text, text
    if suffix == "rs":  # The quote of a lifetime opens no string.
        text = re.sub(r"(?<=[&<\s])'(?=\w+\b(?!'))", " ", text)
    code = prose.sub(lambda found: re.sub(r".", " ", found[0]) if found["comment"] else found[0], text)
    return code, prose.sub(lambda found: '"' * len(found[0]), code)


def _digest(code: str) -> str:
    return hashlib.sha256(_LAYOUT.sub("", code).encode(errors="replace")).hexdigest()[:12]


def file_digest(text: str, path: str) -> str:
    return _digest(_blanked(text, suffix_of(path))[0])


def _uses(text: str, name: str) -> list[int]:
    return [found.start() for found in re.finditer(rf"{re.escape(name)}(?![\w$])(?<![\w$]{re.escape(name)})", text)]


def _parts(symbol: str) -> list[str]:
    return [part for part in re.split(r"\.|::|#", symbol) if part] or [symbol]


def own_name(symbol: str) -> str:
    """The last part of a dotted name: `total` of `Cart.total`."""
    return _parts(symbol)[-1]


def mentions(text: str, path: str, symbol: str) -> bool:
    return bool(_uses(_blanked(text, suffix_of(path))[0], own_name(symbol)))


def symbol_digest(text: str, path: str, symbol: str) -> str | None:
    """The digest of the symbol's definitions, of which overloading makes several; None if the file has none."""
    if own_name(symbol) not in text or not is_source(path):
        return None
    code, bare = _blanked(text, suffix_of(path))
    *owners, name = _parts(symbol)
    spans = _definitions(bare, name)
    if owners:
        spans = _belonging_to(owners[-1], spans, bare, suffix_of(path))
    if not spans:
        return None
    return _digest("".join(code[start:end] for start, end in spans))


def _belonging_to(owner: str, spans: list[tuple[int, int]], bare: str, suffix: str) -> list[tuple[int, int]]:
    """The definitions that are members of a class or type. If the file does not define that, all of them."""
    owner_spans = _definitions(bare, owner)
    if not owner_spans:
        return spans
    inside = [span for span in spans if any(start <= span[0] < end for start, end in owner_spans)]
    if inside:
        return inside
    # Rust's methods stand in a block of their own. Those of Go and C++ name their type on their first line.
    if suffix == "rs":
        return spans
    return [(start, end) for start, end in spans if owner in bare[start:end].partition("\n")[0]]


def _definitions(bare: str, name: str) -> list[tuple[int, int]]:
    """The start and end of each definition of a name, in code whose comments and strings were blanked."""
    spans: list[tuple[int, int]] = []
    for use in _uses(bare, name):
        start = bare.rfind("\n", max(0, use - _LONGEST_LINE), use) + 1
        if use - start > _LONGEST_LINE or (spans and use < spans[-1][1]):
            continue
        lead = bare[start:use]
        if any(after.match(bare, use + len(name)) and before.fullmatch(lead) for before, after in _DEFINITIONS):
            spans.append((start, _end_of_block(bare, start)))
    return spans


def _end_of_block(bare: str, start: int) -> int:
    """Where the definition that begins at `start` ends.

    It goes on while a bracket is open or lines are indented further, and takes in its `{` or `end`.
    """
    lines = re.compile(r"([ \t]*)(.*)\n?").finditer(bare, start)
    first = next(lines)
    depth, end = _opened(first[2]), first.end()
    for line in lines:
        if not (words := line[2].strip()):
            continue
        indented = len(line[1].expandtabs()) > len(first[1].expandtabs())
        belongs = len(line[1]) == len(first[1]) and (words.startswith(("{", "where")) or words == "end")
        if depth <= 0 and not indented and not belongs:
            break
        depth, end = depth + _opened(words), line.end()
    return end


def _opened(line: str) -> int:
    """How many more brackets a line opens than it closes."""
    return sum(map(line.count, "([{")) - sum(map(line.count, ")]}"))
