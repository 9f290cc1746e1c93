"""Leaving pasted images, archives and other encoded data out of what is kept."""

import re

# Real words, paths and hashes are all far shorter. So are keys on one line, which redaction must get to see.
_LEAST_CHARACTERS = 4000
_BASE64 = "[A-Za-z0-9+/=_-]"
_DATA_URL = re.compile(r"\bdata:([\w.+-]{1,40}/[\w.+-]{1,80})?(?:;[\w=.+-]{1,60}){0,4},[^\s\"'<>)]{200,}")
# One long run, or lines of it as `base64` and mail wrap them.
_ENCODED = re.compile(rf"(?<!{_BASE64}){_BASE64}{{60,}}+(?:\n{_BASE64}{{60,}}+)*+")


def _for_data_url(found: re.Match[str]) -> str:
    return f"[{found[1] or 'data'} left out]"


def _for_encoded(found: re.Match[str]) -> str:
    return found[0] if len(found[0]) < _LEAST_CHARACTERS else "[encoded data left out]"


def without_blobs(text: str) -> str:
    """The text with a short notice in place of each `data:` URL and each long stretch of base64 or hex."""
    if "data:" in text:
        text = _DATA_URL.sub(_for_data_url, text)
    if len(text) < _LEAST_CHARACTERS:
        return text
    return _ENCODED.sub(_for_encoded, text)
