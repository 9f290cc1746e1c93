"""The Kingfisher secret scanner. Only its offline scanning is used: no finding is ever tried against a service."""

import os
import threading
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from hardwon.errors import Unavailable

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_loading = threading.Lock()


def _cache_folder() -> Path | None:
    """Compiling the rules takes seconds, so they are kept like bytecode, or failing that in the user's cache."""
    here = Path(__file__).parent
    return here / "__pycache__" / "secret-rules" if os.access(here, os.W_OK) else None


@cache
def _load() -> "Scanner":
    from kingfisher_sdk import Rules, Scanner

    return Scanner(Rules(cache_dir=_cache_folder()))


def scan(text: str) -> list[tuple[str, str]]:
    """The rule and the exact text of each secret found."""
    try:
        with _loading:
            scanner = _load()
        # The leading line end keeps the scanner from taking the first bytes for a mark of another encoding.
        data = f"\n{text}\n".encode()
        findings = scanner.scan(data)
    except Exception as error:
        raise Unavailable(
            f"The secret scanner failed ({type(error).__name__}), so nothing was written.",
            "Run `hardwon doctor`; reinstalling hardwon restores the scanner.",
        ) from error
    found = []
    for finding in findings:
        # An invisible finding is only context, such as a host name, for another.
        if finding.visible:
            place = finding.location
            secret = finding.secret
            if finding.is_base64_encoded or secret not in text:
                secret = data[place["start_offset"] : place["end_offset"]].decode(errors="ignore").strip()
            found.append((finding.rule_id.replace("/", ".").rpartition(".")[2], secret))
    return found
