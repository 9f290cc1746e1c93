"""The lines in tests/fixtures/redaction/, all made up and model-labelled.

A secret stands between single angle quotes, and ⏎ is a line end. «a32» stands for 32 seeded characters of the alphabet
`a`, so that no file holds anything like a real key. `python -m tests.support.redaction_corpus` prints the scores.
"""

import random
import re
import string
from pathlib import Path

from hardwon.text.redaction.redactor import Redactor

FOLDER = Path(__file__).parents[1] / "fixtures" / "redaction"
ALPHABETS = {
    "a": string.ascii_letters + string.digits,
    "b": string.ascii_letters + string.digits + "+/",
    "u": string.ascii_letters + string.digits + "-_",
    "l": string.ascii_lowercase + string.digits,
    "U": string.ascii_uppercase + string.digits,
    "h": "0123456789abcdef",
    "d": string.digits,
}


def lines(name, seed=0):
    for line in (FOLDER / f"{name}.txt").read_text(encoding="utf-8").splitlines():
        dice = random.Random(f"{seed} {line}")
        filled = re.sub(r"«(\w)(\d+)»", lambda m, dice=dice: "".join(dice.choices(ALPHABETS[m[1]], k=int(m[2]))), line)
        yield filled.replace("⏎", "\n")


def is_caught(line, around="{}"):
    """Caught means that no five characters in a row of the secret are left, beyond any that the rest has too."""
    before, secret, after = re.split("[‹›]", line)
    left = re.sub(r"\[REDACTED:[\w.-]+\]", "\0", Redactor()(around.format(before + secret + after)))
    pieces = {secret[at : at + 5] for at in range(max(1, len(secret) - 4))}
    rest = around.format(f"{before}\0{after}")
    return "\0" in left and not any(piece in left and piece not in rest for piece in pieces)


def missed(name, seed=0, around="{}"):
    return [line for line in lines(name, seed) if not is_caught(line, around)]


def eaten(name, seed=0, around="{}"):
    return [line for line in lines(name, seed) if Redactor().redact(around.format(line)).rules]


if __name__ == "__main__":
    print(f"secrets: {len(missed('secrets'))} of {len(list(lines('secrets')))} missed")
    print(f"harmless: {len(eaten('harmless'))} of {len(list(lines('harmless')))} changed")
