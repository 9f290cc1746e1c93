"""What is wrong with a file in the repository, in the form that editors and CI understand."""

import re
from dataclasses import dataclass

from hardwon.errors import BadInput, HardwonError


@dataclass(frozen=True)
class Problem:
    """One fault in a file. `file` is relative to the checkout, and `message` gives the cause and the next step."""

    file: str
    line: int
    message: str

    def __str__(self) -> str:
        return f"{self.file}:{self.line}: {self.message}"


def bad_file(name: str, line: int, cause: str, hint: str = "") -> BadInput:
    return BadInput(f"{name}:{line}: {cause}", hint, file=name, line=line)


def problem_of(error: HardwonError, file: str) -> Problem:
    line = error.details.get("line")
    message = re.sub(rf"^.*?{re.escape(file)}(?::\d+)?: ", "", str(error))
    return Problem(file, line if isinstance(line, int) else 1, message)


def line_of(text: str, pattern: str, after: str = "") -> int:
    """The number of the first line that matches `pattern`, in any case, from the one that matches `after` on.

    If none does, it is the line that matches `after`, or else 1.
    """
    at = 0
    for wanted in (after, pattern):
        if found := re.compile(wanted, re.MULTILINE | re.IGNORECASE).search(text, at):
            at = found.start()
    return text.count("\n", 0, at) + 1
