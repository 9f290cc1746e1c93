"""Running the program so that file permissions bind it, as they do a user, also where the tests run as root."""

import os
import shutil
import subprocess

import pytest

from tests.support.sandbox import PROGRAM


def run_unprivileged(box, *arguments):
    """The exit status of a command, and all that it printed."""
    prefix = []
    if os.geteuid() == 0:
        if not shutil.which("setpriv"):
            pytest.skip("root ignores file permissions, and setpriv is not installed")
        prefix = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    done = subprocess.run([*prefix, PROGRAM, *arguments], cwd=box.repo, env=box.env, capture_output=True, text=True)
    return done.returncode, done.stdout + done.stderr
