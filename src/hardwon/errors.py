"""The failures that we expect. Every door shows them as a cause and a next step, never as a traceback."""


class HardwonError(Exception):
    """`message` names the cause, `hint` the next step, and `details` what a program needs, such as the field."""

    code = "error"

    def __init__(self, message: str, hint: str = "", **details: object) -> None:
        super().__init__(message)
        self.message = message
        self.hint = hint
        self.details = details

    def __str__(self) -> str:
        return f"{self.message} {self.hint}".strip()


class BadInput(HardwonError):
    """A value or a file is not what it has to be."""

    code = "bad_input"


class TooLarge(BadInput):
    """Input is past one of the limits."""

    code = "too_large"


class NotFound(HardwonError):
    code = "not_found"


class Refused(HardwonError):
    """The request is well formed but conflicts with the present state: a cycle, a repeat, a concurrent edit."""

    code = "conflict"


class Unauthenticated(HardwonError):
    code = "unauthenticated"


class Forbidden(HardwonError):
    code = "forbidden"


class Unavailable(HardwonError):
    """Something that we depend on failed: the disk, the database, git, a model or a server."""

    code = "unavailable"


class StoreDamaged(Unavailable):
    """The store's file, or the index in it, is corrupt."""

    code = "store_damaged"


def first_line(error: BaseException | None) -> str:
    """What another library's failure says, as a clause that fits into a message of ours."""
    lines = str(error).strip().splitlines() or [type(error).__name__]
    return " ".join(lines[0].split())[:300].rstrip(".")
