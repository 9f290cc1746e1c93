"""The words and word pairs by which a person might name what a claim is about."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache

from hardwon.model import Entry
from hardwon.text.tokens import terms
from hardwon.wiki import claim_lines

# Verbs, qualifiers and all-purpose nouns: they recur everywhere and name no subject.
_UNSPECIFIC = """
    add allow always already another anything apply approach ask avoid back bad base become begin best better big
    break bring call case cause change choose chose come contain create current default define depend different
    directly done drop due easy either end enough ensure etc even ever every everything example exist expect
    explicit fail false fast file find first fix follow found full get give go goes good handle happen help high hold
    however important include inside instead issue keep kept know known large last later latest least leave less like
    line live local long look low made main make many match may mean move much multiple name need never new next none
    note nothing number often old one open order otherwise outside part pass per place plain please point possible
    prefer problem project provide put raise rather read real reason redacted remove require result return right run
    say second see send sent separate set several short show simple since single slow small something start stay step
    still stop sure take thing three time top true try turn two unless use used uses using value via want way well
    whole within work write written wrong
    code convention decide decision discovery pattern bug dependency minute hour day week month year src
"""
_UNSPECIFIC_STEMS = frozenset(terms(_UNSPECIFIC))
# Nouns that any program's notes are full of. Alone they name no subject, though "pull request" does.
_TOO_BROAD = """
    argument array behaviour behavior block check claim codebase column command component condition content context
    count cure data definition detail directory dist entry error failure feature field finding flag folder format
    function implementation input instance integration internal item key level limit list location logic message method
    mode module object operation option output overview parameter path plan process property reference request response
    root rule section setup size source state status string structure summary symptom system target task type update
    usage user variable verification version
"""
_TOO_BROAD_STEMS = frozenset(terms(_TOO_BROAD))
_BEFORE_NOUNS = frozenset({"the", "a", "an", "our", "its", "each", "every", "all"}) | frozenset(
    {"of", "for", "in", "on", "with", "from", "by", "use", "uses"}
)
# The folders that lead to a file, such as src/ or pkg/, say where it is and not what it is about.
_FOLDERS = re.compile(r"(?<![\w.@/-])[\w.@-]*(?:/[\w.@-]+)*/(?=[\w.-])")
_CJK = "\u3040-\u30ff\u3400-\u9fff"
_TOKEN = re.compile(rf"[{_CJK}]+|[^\W_{_CJK}]+(?:(?:[._'’]|\+\+|#)[^\W{_CJK}]*)*|[^\w\s`*/-]")
_OPENING = 300

TAG, TITLE, OPENING = 3, 2, 1


@dataclass
class Phrase:
    """`weights` says how prominent the phrase is in each claim that has it."""

    key: tuple[str, ...]
    weights: dict[int, int] = field(default_factory=dict)
    spellings: Counter[str] = field(default_factory=Counter)
    noun_signs: int = 0

    @property
    def tagged(self) -> set[int]:
        """The claims that somebody has filed under this phrase."""
        return {number for number, weight in self.weights.items() if weight == TAG}

    @property
    def is_too_broad(self) -> bool:
        return all(stem in _TOO_BROAD_STEMS for stem in self.key) and len(self.tagged) < 2

    @property
    def title(self) -> str:
        spelling = max(self.spellings, key=lambda each: (self.spellings[each], each))
        spelling = f"{spelling}s" if f"{spelling}s" in self.spellings else spelling
        first = spelling.split()[0]
        return spelling[0].upper() + spelling[1:] if first.isalpha() and first.islower() else spelling


@lru_cache(maxsize=50_000)
def _key(word: str) -> str | None:
    plain = word.casefold()
    if not plain[0].isalpha() or len(plain) > 40 or "'" in plain or "’" in plain:
        return None
    if len(plain) < 3 and plain.isascii() and not (len(word) == 2 and word.isupper()):
        return None
    stems = terms(plain)
    return stems[0] if stems and stems[0] not in _UNSPECIFIC_STEMS and plain not in ("e.g", "i.e") else None


def _found(text: str) -> Iterator[tuple[tuple[str, ...], str, bool]]:
    """Each phrase's key, its spelling, and whether it stands where a noun would."""
    before, before_key, before_noun = ".", None, False
    for token in _TOKEN.findall(_FOLDERS.sub(", the ", text)):
        if "\u3040" <= token[0] <= "\u9fff":
            for size in (2, 3, 4):
                pieces = (token[at : at + size] for at in range(len(token) - size + 1))
                yield from ((tuple(piece), piece, True) for piece in pieces)
            before, before_key = token, None
            continue
        word = token
        if token[-1] in "s._":
            word = re.sub(r"['’]s$", "", token).rstrip("._") or token
        key, opens = _key(word), before in ".!?:"
        named = not word.islower() and not (opens and word[1:].islower())
        noun = named or opens or before_noun or before.casefold() in _BEFORE_NOUNS or not word.isalpha()
        spelling = word if named else word.lower()
        if key:
            yield (key,), spelling, noun and not word.endswith(("ed", "ly"))
            if before_key and before_key != key:
                yield (before_key, key), f"{before} {spelling}", noun and not word.endswith(("ed", "ly"))
        before, before_key, before_noun = spelling, key, bool(key) and noun
        if token.endswith("."):
            before, before_key = ".", None


def phrases_of(claims: Sequence[Entry], least: int) -> list[Phrase]:
    """The phrases that at least so many of the claims have."""
    sightings: dict[tuple[str, ...], list[tuple[int, int, str, bool]]] = defaultdict(list)
    for claim in claims:
        places = [(TAG, tag) for tag in claim.tags[:20]]
        places += [
            (TITLE, claim.title),
            (TITLE if claim_lines.is_brief(claim) else OPENING, claim_lines.gist(claim)[:_OPENING]),
        ]
        for weight, text in places:
            for key, spelling, noun in _found(text):
                sightings[key].append((claim.id, weight, spelling, noun))
    found = []
    for key, seen in sightings.items():
        if len(seen) < least or len({sighting[0] for sighting in seen}) < least:
            continue
        phrase = Phrase(key)
        for number, weight, spelling, noun in seen:
            phrase.weights[number] = max(weight, phrase.weights.get(number, 0))
            # Tags are in lower case by habit, so running text knows better how a name is spelt.
            phrase.spellings[spelling] += 1 if spelling.islower() or (spelling.isupper() and len(spelling) > 4) else 3
            phrase.noun_signs += noun
        found.append(phrase)
    return found
