"""Where hardwon keeps its own files. Quick commands need only this, so it loads next to nothing."""

import os
from collections.abc import Mapping
from pathlib import Path


def data_home(env: Mapping[str, str] = os.environ) -> Path:
    """The folder that holds the store, the logs and the worker's socket."""
    if home := env.get("HARDWON_HOME"):
        return Path(home).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("hardwon", appauthor=False)
