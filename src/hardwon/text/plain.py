"""Making any text fit to store, measuring it, and putting a count or a title in words."""

import hashlib
import re
import unicodedata

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_UPPER_CONTROLS = re.compile("[\x7f-\x9f]")
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?=\s|$)|[。！？\n]")
_TERMINAL_CODES = re.compile(
    r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]{0,2000}(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
    # These two make a line read otherwise than it is stored.
    r"|[\u202d\u202e]"
)
_TITLE_LENGTH = 80


def storable(text: str) -> str:
    """The text without what PostgreSQL or UTF-8 cannot hold: NUL is dropped, and a lone surrogate becomes U+FFFD."""
    if text.isascii():
        return text.replace("\x00", "")
    if not _UNSTORABLE.search(text):
        return text
    return text.replace("\x00", "").encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def inert_json(text: str) -> str:
    """The same JSON with the upper control characters escaped too. JSON allows them, and terminals obey them."""
    return _UPPER_CONTROLS.sub(lambda control: f"\\u{ord(control[0]):04x}", text)


def without_terminal_codes(text: str) -> str:
    """The text without escape sequences, and without control characters but for tabs and line feeds."""
    return _TERMINAL_CODES.sub("", text)


def fair_length(text: str) -> int:
    """A text's length, with a wide character counted as three: Chinese or Japanese says about that much more in one."""
    text = text.strip()
    if text.isascii():
        return len(text)
    return sum(3 if unicodedata.east_asian_width(character) == "W" else 1 for character in text)


def folded(text: str) -> str:
    """What is left when case, spacing and a final full stop make no difference."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split()).rstrip(".!。")


def digest(*parts: str | None) -> str:
    return hashlib.sha256("\x00".join(part or "" for part in parts).encode(errors="replace")).hexdigest()[:32]


def counted(count: int, one: str, many: str = "") -> str:
    """A count with its noun, as in "1 entry" or "2 entries". Without `many`, the plural ends in s."""
    if count == 1:
        return f"1 {one}"
    return f"{count:,} {many or one + 's'}"


def title_of(text: str) -> str:
    """The first sentence, cut at a word if it is long."""
    text = re.sub(r"^(?:#+|[-*>])\s+", "", text.strip())
    end = _SENTENCE_END.search(text, 12)
    title = " ".join(text[: end.start() if end else None].split())
    if len(title) <= _TITLE_LENGTH:
        return title
    cut = title.rfind(" ", _TITLE_LENGTH // 2, _TITLE_LENGTH)
    return title[: cut if cut > 0 else _TITLE_LENGTH - 1].rstrip(",;:") + "…"
