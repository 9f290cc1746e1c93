"""Telling that a text is not English, and which of its terms then say nothing."""

import re
import unicodedata
from functools import cache

from hardwon.text.tokens import STOP_WORDS, terms

_WORD = re.compile(r"[^\W\d_]+")
_CODE = re.compile(r"`[^`]*`|\S*[A-Za-z0-9][_./][A-Za-z0-9]\S*")
_HIRAGANA = re.compile("[\u3040-\u309f]")
_HAN = re.compile("[\u3400-\u4dbf\u4e00-\u9fff]")
# The languages of each script, by the first word of its characters' Unicode names.
_BY_SCRIPT = {
    "LATIN": ["es", "pt", "de", "fr", "it", "nl", "pl", "tr", "id", "vi", "sv", "da", "no", "fi", "cs", "ro", "hu"],
    "CJK": ["zh"],
    "HIRAGANA": ["ja"],
    "HANGUL": ["ko"],
    "CYRILLIC": ["ru", "uk", "bg"],
    "ARABIC": ["ar", "fa", "ur"],
    "DEVANAGARI": ["hi", "mr"],
    "HEBREW": ["he"],
    "GREEK": ["el"],
    "THAI": ["th"],
}
# Please, thanks, look, help and go on: words of any request, which lists of function words leave out.
_COURTESIES = {
    "de": "bitte danke schau schauen hilf helfen mach weitermachen",
    "es": "favor gracias mira ayuda ayúdame vale continúa",
    "fr": "plaît merci regarde aide continue peux",
    "it": "favore grazie guarda aiutami continua",
    "pt": "favor obrigado obrigada olha ajuda continue",
    "ru": "пожалуйста спасибо посмотри помоги продолжай",
    "ko": "주세요 해주세요 감사합니다 고마워 계속 확인",
    "zh": "帮 谢谢 继续 一下",
}
UNLISTED = "other"


@cache
def _function_words(language: str) -> frozenset[str]:
    import stopwordsiso

    return frozenset(stopwordsiso.stopwords(language)).union(_COURTESIES.get(language, "").split())


def _script_of(word: str) -> str:
    return unicodedata.name(word[-1], "").partition(" ")[0]


def _hits(words: list[str], language: str) -> int:
    return sum(word in _function_words(language) for word in words)


def language_of(text: str) -> str | None:
    """The language's code, or `UNLISTED`; None for English, and for a text that could be English."""
    words = _WORD.findall(_CODE.sub(" ", text).lower())
    english = sum(word in STOP_WORDS for word in words if len(word) > 1)
    foreign = [word for word in words if not word.isascii() and _script_of(word) != "LATIN"]
    # A few quoted words of another script leave an English sentence English.
    if sum(map(len, foreign)) > 4 * english:
        if _HIRAGANA.search(text):
            return "ja"
        languages = _BY_SCRIPT.get(_script_of(max(foreign, key=len)), [UNLISTED])
        return max(languages, key=lambda language: _hits(foreign, language))
    if 4 * english >= len(words):
        return None
    others = [word for word in words if len(word) > 1 and word not in _function_words("en")]
    likeliest = max(_BY_SCRIPT["LATIN"], key=lambda language: _hits(others, language))
    signs = _hits(others, likeliest)
    if any(not word.isascii() for word in words):
        signs += 1
    return likeliest if signs > max(english, 1) else None


@cache
def _function_terms(language: str) -> frozenset[str]:
    return frozenset(term for word in _function_words(language) for term in terms(word))


def says_nothing(term: str, language: str) -> bool:
    """Whether a term is only grammar or courtesy. A Chinese or Japanese term is one character or two."""
    if term in _function_terms(language) or _HIRAGANA.search(term):
        return True
    if not _HAN.match(term):
        return False
    return len(term) == 1 or (language == "zh" and any(each in _function_words(language) for each in term))
