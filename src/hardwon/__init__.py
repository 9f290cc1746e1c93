"""Keeps what coding agents learn the hard way, and hands it back when it is needed.

The names here are the whole public Python API. They load on first use, so that the hook and the commands start quickly.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from hardwon.errors import HardwonError
    from hardwon.model import Entry
    from hardwon.project.api import Project, Result

__version__ = "0.2.0"
__all__ = ["Entry", "HardwonError", "Project", "Result"]

_MODULES = {"Entry": "model", "HardwonError": "errors", "Project": "project.api", "Result": "project.api"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'hardwon' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"hardwon.{_MODULES[name]}"), name)
