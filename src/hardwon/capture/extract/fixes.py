"""A command that failed, what was done next, and the same command passing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

from hardwon.capture.extract import shell_commands
from hardwon.text.sentences import clip

_MOST_STEPS = 3
_MOST_OPEN = 4
_MOST_PROMPTS = 3
_SETTINGS_FILE = re.compile(
    r"\.(?:toml|ya?ml|json|ini|cfg|conf|lock|mod|gradle|properties)$|(?:^|/)(?:\.[\w.-]+|\w*file|requirements\S*)$"
    r"|config|conftest"
)


class Step(Struct, array_like=True):
    """Something done since a failure, in words that follow "after". `in_code`: it only changed source files."""

    told: str
    in_code: bool = False


class Failure(Struct):
    """`own_doing`: the agent had been editing, so it may have broken this itself.

    `moved_on`: the command has since failed in another way, so no later step mended this error.
    """

    command: str
    error: list[str]
    own_doing: bool
    steps: list[Step] = []
    prompts: int = 0
    moved_on: bool = False


@dataclass(frozen=True)
class Fix:
    title: str
    content: str
    failure: str


def note_failure(failures: list[Failure], command: str, error: list[str], own_doing: bool) -> None:
    for earlier in [failure for failure in failures if failure.command == command]:
        if shell_commands.gist(earlier.error) == shell_commands.gist(error):
            own_doing = earlier.own_doing
            failures.remove(earlier)
        elif shell_commands.names_a_cause(earlier.error):
            earlier.moved_on = True
        else:
            failures.remove(earlier)
    failures.append(Failure(command, error, own_doing))
    del failures[:-_MOST_OPEN]


def note_step(failures: list[Failure], step: Step) -> None:
    """After many steps nobody can tell which one mattered, and the failure is let go."""
    for failure in failures:
        if not failure.moved_on and step not in failure.steps:
            failure.steps.append(step)
    failures[:] = [failure for failure in failures if len(failure.steps) <= _MOST_STEPS]


def note_prompt(failures: list[Failure]) -> None:
    for failure in failures:
        failure.prompts += 1
    failures[:] = [failure for failure in failures if failure.prompts <= _MOST_PROMPTS]


def edit_step(file: str, old: str, new: str) -> Step:
    """Shows the lines that changed, if they are few."""
    name, in_code = clip(file, 200), not _SETTINGS_FILE.search(file)
    before, after = old.splitlines(), new.splitlines()
    for end in (0, -1):
        while before and after and before[end] == after[end]:
            del before[end], after[end]
    gone, come = (" ".join(" ".join(lines).split()) for lines in (before, after))
    if max(len(gone), len(come)) > 160 or not (gone or come):
        return Step(f"editing {name}", in_code)
    if gone and come:
        return Step(f"changing `{gone}` to `{come}` in {name}", in_code)
    return Step(f"adding `{come}` to {name}" if come else f"removing `{gone}` from {name}", in_code)


def note_success(failures: list[Failure], command: str, output: str) -> Iterator[Fix]:
    """The fixes that a command's passing proves. If it proves none, it may be a step toward one."""
    ended = [
        failure
        for failure in failures
        if failure.command == command or shell_commands.is_variant(failure.command, command, failure.error)
    ]
    if not ended:
        if shell_commands.changes_something(command):
            note_step(failures, Step(f"running `{clip(command, 240)}`", shell_commands.formats(command)))
        return
    for failure in ended:
        # Behind a pipe, a command that fails again still exits with 0.
        if shell_commands.gist(failure.error) not in output:
            failures.remove(failure)
            if fix := _fix(failure, command):
                yield fix


def _fix(failure: Failure, passed: str) -> Fix | None:
    steps, same = failure.steps, passed == failure.command
    only_code = all(step.in_code for step in steps)
    if failure.own_doing and only_code and (steps or same):
        return None
    if not steps and (same or failure.moved_on):
        return None
    remedy = "" if same else f" as `{clip(passed, 300)}`"
    if steps:
        remedy += " after " + ", then ".join(step.told for step in steps)
    command, gist = clip(failure.command, 200), clip(shell_commands.gist(failure.error), 200)
    return Fix(
        title=f"Fix for `{clip(command, 40)}`: {clip(gist, 70)}",
        content=f'`{command}` failed with "{gist}". It passed{remedy}.',
        failure="\n".join([clip(failure.command, 300), *failure.error])[:1000],
    )
