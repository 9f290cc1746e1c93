"""A command that failed, what was done next, and the same command passing."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from msgspec import Struct

from hardwon.capture.extract import shell_commands
from hardwon.text import error_lines
from hardwon.text.sentences import clip
from hardwon.text.shortcuts import adds_a_shortcut, holds_checks, takes_a_shortcut

_MOST_STEPS = 3
_MOST_OPEN = 4
_MOST_PROMPTS = 3
_SETTINGS_FILE = re.compile(
    r"\.(?:toml|ya?ml|json|ini|cfg|conf|lock|mod|gradle|properties)$|(?:^|/)(?:\.[\w.-]+|\w*file|requirements\S*)$"
    r"|config|conftest"
)
_COMMENT = re.compile(r"\s*(?:#|//|--|$)")


class Step(Struct, array_like=True):
    """Something done since a failure, in words that follow "after". `in_code`: it only changed source files.

    `shortcut`: it switched a check off, forced something or skipped a test.
    """

    told: str
    in_code: bool = False
    shortcut: bool = False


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
        if error_lines.gist(earlier.error) == error_lines.gist(error):
            own_doing = earlier.own_doing
            failures.remove(earlier)
        elif error_lines.names_a_cause(earlier.error):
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
    commented_out = bool(after) and not any(map(_COMMENT.match, before)) and all(map(_COMMENT.match, after))
    checks_less = bool(gone) and (commented_out or not come) and holds_checks(file)
    shortcut = checks_less or adds_a_shortcut(gone, come)
    if max(len(gone), len(come)) > 160 or not (gone or come):
        told = f"editing {name}"
    elif gone and come:
        told = f"changing `{gone}` to `{come}` in {name}"
    elif come:
        told = f"adding `{come}` to {name}"
    else:
        told = f"removing `{gone}` from {name}"
    return Step(told, in_code, shortcut)


def note_success(failures: list[Failure], command: str, output: str, hides_status: bool) -> Iterator[Fix]:
    """The fixes that a command's passing proves. If it proves none, it may be a step toward one."""
    ended = [
        failure
        for failure in failures
        if failure.command == command or shell_commands.is_variant(failure.command, command, failure.error)
    ]
    if not ended:
        looks_closer = any(command.startswith(f"{failure.command} |") for failure in failures)
        if shell_commands.changes_something(command) and not looks_closer:
            shortcut = takes_a_shortcut(command)
            note_step(failures, Step(f"running `{clip(command, 240)}`", shell_commands.formats(command), shortcut))
        return
    for failure in ended:
        if hides_status and error_lines.gist(failure.error) in output:
            continue
        failures.remove(failure)
        # A line that the passing run prints too does not identify the failure.
        failure.error = [line for line in failure.error if line not in output]
        fix = _fix(failure, command) if failure.error else None
        if fix:
            yield fix


def _fix(failure: Failure, passed: str) -> Fix | None:
    steps, same = failure.steps, passed == failure.command
    if adds_a_shortcut(failure.command, passed) or any(step.shortcut for step in steps):
        return None
    only_code = all(step.in_code for step in steps)
    if failure.own_doing and only_code and (steps or same):
        return None
    if not steps and (same or failure.moved_on):
        return None
    remedy = "" if same else f" as `{clip(passed, 300)}`"
    if steps:
        remedy += " after " + ", then ".join(step.told for step in steps)
    command, gist = clip(failure.command, 200), clip(error_lines.gist(failure.error), 200)
    return Fix(
        title=f"Fix for `{clip(command, 40)}`: {clip(gist, 70)}",
        content=f'`{command}` failed with "{gist}". It passed{remedy}.',
        failure="\n".join([clip(failure.command, 300), *failure.error])[:1000],
    )
