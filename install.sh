#!/bin/sh
# Install or upgrade hardwon for this user, from this clone.
# Usage: [PYTHON=python3.13] ./install.sh [EXTRAS], where EXTRAS is a list such as server,anthropic.
set -eu
clone=$(cd "$(dirname "$0")" && pwd)
venv="$HOME/.local/lib/hardwon"
bin="$HOME/.local/bin"

# An upgrade keeps the Python that it finds, unless that one is gone or another is named.
if [ -n "${PYTHON:-}" ] || ! "$venv/bin/python" -m pip --version >/dev/null 2>&1; then
  "${PYTHON:-python3}" - <<'PYTHON'
import platform, sys

if sys.version_info < (3, 11):
    sys.exit("hardwon needs Python 3.11 or newer, and this is %s. Name another in PYTHON." % platform.python_version())
libc, version = platform.libc_ver()
if sys.platform == "linux" and (libc != "glibc" or [int(part) for part in version.split(".")[:2]] < [2, 28]):
    sys.exit("hardwon's secret scanner needs glibc 2.28 or newer, which this system lacks. See docs/install.md.")
PYTHON
  "${PYTHON:-python3}" -m venv --clear "$venv"
fi

"$venv/bin/python" -m pip install --quiet --disable-pip-version-check --prefer-binary --upgrade "$clone${1:+[$1]}"
mkdir -p "$bin"
ln -sf "$venv/bin/hardwon" "$venv/bin/hardwon-hook" "$bin"

echo "Installed $("$bin/hardwon" --version) in $venv."
if ! "$venv/bin/python" -m pip show --quiet onnxruntime >/dev/null 2>&1; then
  echo "There is no onnxruntime for this system, so search runs on keywords alone. See docs/install.md."
fi
case ":$PATH:" in
  *":$bin:"*) echo "Next, run \`hardwon init\` in a repository of yours." ;;
  *) echo "Next, add $bin to your PATH, and run \`hardwon init\` in a repository of yours." ;;
esac
