"""Check that hardwon installs from wheels alone on each platform that docs/install.md lists.

Usage: python .ci/wheels.py. It needs the `lint` extra, and spends a few minutes waiting for the package index.
"""

import os
import subprocess
import sys
import tomllib
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from packaging.requirements import Requirement

PYTHONS = ("3.11", "3.12", "3.13", "3.14", "3.15")


@dataclass(frozen=True)
class Platform:
    """`target` is uv's name for it, and `embeds_until` is the newest Python with which it gets onnxruntime."""

    target: str
    machine: str
    embeds_until: str | None
    macos: int | None = None

    def __str__(self) -> str:
        return f"{self.target} {self.macos}" if self.macos else self.target

    def embeds(self, python: str) -> bool:
        return self.embeds_until is not None and PYTHONS.index(python) <= PYTHONS.index(self.embeds_until)

    def markers(self, python: str) -> dict[str, str]:
        """What pip sees there. uv leaves out the kernel's version when it resolves for another system."""
        values = {"python_version": python, "platform_machine": self.machine, "platform_version": ""}
        if self.macos:
            kernel = f"Darwin Kernel Version {self.macos + 9}.6.0: Mon Jul  1 12:00:00 PDT 2024"
            return values | {"sys_platform": "darwin", "platform_version": kernel}
        return values | {"sys_platform": "win32" if "windows" in self.target else "linux"}


PLATFORMS = (
    Platform("x86_64-manylinux_2_28", "x86_64", "3.14"),
    Platform("aarch64-manylinux_2_28", "aarch64", "3.14"),
    Platform("aarch64-apple-darwin", "arm64", "3.14", macos=14),
    Platform("aarch64-apple-darwin", "arm64", "3.13", macos=13),
    Platform("aarch64-apple-darwin", "arm64", None, macos=12),
    Platform("aarch64-apple-darwin", "arm64", None, macos=11),
    Platform("x86_64-apple-darwin", "x86_64", "3.13", macos=14),
    Platform("x86_64-apple-darwin", "x86_64", "3.13", macos=13),
    Platform("x86_64-apple-darwin", "x86_64", None, macos=12),
    Platform("x86_64-apple-darwin", "x86_64", None, macos=11),
    Platform("x86_64-pc-windows-msvc", "AMD64", "3.14"),
)


def wanted(platform: Platform, python: str) -> list[str]:
    """Our dependencies whose markers hold there."""
    project = tomllib.loads((Path(__file__).parents[1] / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    lines = []
    for line in project["dependencies"]:
        marker = Requirement(line).marker
        if marker is None or marker.evaluate(platform.markers(python)):
            lines.append(line.partition(";")[0])
    return lines


def resolve(requirements: str, platform: Platform, python: str, *options: str) -> str:
    command = [sys.executable, "-m", "uv", "pip", "compile", "-", "--quiet", "--no-header", "--no-annotate", *options]
    command += ["--python-platform", platform.target, "--python-version", python]
    env = os.environ | {"MACOSX_DEPLOYMENT_TARGET": f"{platform.macos or 14}.0"}
    return subprocess.run(command, input=requirements, env=env, capture_output=True, text=True, check=True).stdout


def require_wheels(chosen: str, platform: Platform, python: str) -> None:
    options = ("--no-deps", "--only-binary", ":all:")
    try:
        # The index has just been read, and reading it again takes most of the time.
        resolve(chosen, platform, python, "--offline", *options)
    except subprocess.CalledProcessError:
        resolve(chosen, platform, python, *options)


def problem_on(platform: Platform, python: str) -> str | None:
    try:
        # Installers take the newest release even if they have to build it. So choose as they do, then ask for wheels.
        chosen = resolve("\n".join(wanted(platform, python)), platform, python)
        require_wheels(chosen, platform, python)
    except subprocess.CalledProcessError as error:
        return " ".join(error.stderr.split())[:300]
    if "kingfisher-secret-scanner==" not in chosen:
        return "the secret scanner is left out"
    if ("onnxruntime==" in chosen) != platform.embeds(python):
        return "the marker on onnxruntime disagrees with the list of platforms"
    return None


def main() -> int:
    cases = [(platform, python) for platform in PLATFORMS for python in PYTHONS]
    status = 0
    with ThreadPoolExecutor(8) as pool:
        for (platform, python), problem in zip(cases, pool.map(lambda case: problem_on(*case), cases), strict=True):
            print(f"{platform}, Python {python}: {problem or 'ok'}", flush=True)
            if problem:
                status = 1
    return status


if __name__ == "__main__":
    sys.exit(main())
