"""What tells one repository from another, and who works in it."""

import re
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from urllib.parse import unquote

from hardwon.checkout.git.commands import try_git
from hardwon.checkout.git.refs import modified_at, stamp_of
from hardwon.checkout.repository import Checkout

_URL = re.compile(r"(?P<scheme>[a-z][a-z0-9+.-]*)://(?P<rest>.*)", re.IGNORECASE | re.DOTALL)
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>\[[^\]]+\]|[^:/\\]{2,}):(?P<path>.*)", re.DOTALL)
# Hosts that serve ssh under another name than https.
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
    "ssh.dev.azure.com": "dev.azure.com",
}
_USER_VARIABLES = ("HOME", "XDG_CONFIG_HOME", "GIT_CONFIG_GLOBAL", "GIT_AUTHOR_NAME", "USER", "USERNAME")


def normalised_remote(url: str) -> str:
    """`host/owner/name` however the address is spelt, never with credentials. A folder stays a path."""
    url = re.sub(r"^\w+::", "", url.strip())
    address, scp = _URL.fullmatch(url), _SCP.fullmatch(url)
    if address and address["scheme"].lower() != "file":
        host, _, path = _without_credentials(address["rest"]).partition("/")
        host, path = re.sub(r":\d*$", "", host), unquote(path)
    elif scp and not address:
        host, path = scp["host"], scp["path"]
    else:
        return _without_suffix((address["rest"] if address else url).replace("\\", "/"))
    host = host.lower().removeprefix("www.")
    host, path = _SSH_HOSTS.get(host, host), _without_suffix(re.sub("/+", "/", path.lower())).lstrip("/")
    if host == "dev.azure.com":
        path = path.removeprefix("v3/").replace("/_git/", "/")
    return f"{host}/{path}"


def _without_credentials(address: str) -> str:
    # People paste passwords with a slash or a hash in them, so what follows `user:` runs to the last @.
    has_password = re.match(r"[^/@\[]*:(?!\d*/[^@]*$)", address)
    end = address.rfind("@") if has_password else address.partition("/")[0].rfind("@")
    return re.split(r"[?#]", address[end + 1 :])[0]


def _without_suffix(path: str) -> str:
    return path.rstrip("/").removesuffix(".git").rstrip("/")


def remote_of(checkout: Checkout) -> str | None:
    """The normalised address of `origin`, else of the first remote."""
    if checkout.git_dir is None:
        return None
    keys = try_git(checkout, "config", "--local", "--includes", "--name-only", "--get-regexp", r"^remote\..*\.url$")
    if not (names := [key.removeprefix("remote.").removesuffix(".url") for key in (keys or "").splitlines()]):
        return None
    url = try_git(checkout, "remote", "get-url", "--", "origin" if "origin" in names else names[0])
    if url and not _URL.fullmatch(url) and not _SCP.fullmatch(url):
        url = str((checkout.main_root / url).resolve())
    return normalised_remote(url) if url else None


def root_commit_of(checkout: Checkout) -> str | None:
    """The history's first commit. None if there is none yet, or if the clone is shallow and so lacks it."""
    if checkout.head is None or stamp_of(f"{checkout.common_dir}/shallow"):
        return None
    return try_git(checkout, "rev-list", "--max-parents=0", "--first-parent", "HEAD", "--", timeout=5) or None


def birthmark_of(checkout: Checkout) -> str | None:
    """A value that tells this clone from every other, even from a later one at the same path.

    It is the same in all of the clone's worktrees, and stays so when the clone is moved.
    """
    if checkout.common_dir is None:
        return None
    # The number of a deleted folder is soon used again, so add the time of a file that git only ever writes once.
    made = stamp_of(f"{checkout.common_dir}/description").partition(":")[0]
    return f"{stamp_of(checkout.common_dir).rpartition(':')[2]}:{made}"


def cloned_at(checkout: Checkout) -> float:
    """When the clone was made, in seconds since 1970, going by a file that git writes only then."""
    return modified_at(stamp_of(f"{checkout.common_dir}/description"))


def identity_stamp(checkout: Checkout) -> str:
    """A value that changes whenever the remote or the root commit may have."""
    if checkout.common_dir is None:
        return ""
    shallow = bool(stamp_of(f"{checkout.common_dir}/shallow"))
    return f"{stamp_of(f'{checkout.common_dir}/config')} {checkout.head is None:d}{shallow:d}"


@dataclass(frozen=True)
class _Asker:
    """All that the user's name depends on, as the key of its cache."""

    checkout: Checkout
    variables: tuple[str | None, ...]
    stamps: tuple[str, ...]


def user_of(checkout: Checkout) -> str:
    """The name that a commit made here would carry, else the login name."""
    env, home = checkout.env, checkout.env.get("HOME", "")
    files = (
        f"{checkout.common_dir}/config",
        env.get("GIT_CONFIG_GLOBAL") or f"{home}/.gitconfig",
        f"{env.get('XDG_CONFIG_HOME') or f'{home}/.config'}/git/config",
    )
    return _user(_Asker(checkout, tuple(map(env.get, _USER_VARIABLES)), tuple(map(stamp_of, files))))


@lru_cache(maxsize=64)
def _user(asker: _Asker) -> str:
    env = asker.checkout.env
    name = env.get("GIT_AUTHOR_NAME") or try_git(asker.checkout, "config", "user.name")
    return name or env.get("USER") or env.get("USERNAME") or "me"


def name_of(checkout: Checkout, remote: str | None) -> str:
    """A name for the project: the last part of its remote, else its folder's name."""
    if remote and Path(remote).name:
        return Path(remote).name
    return checkout.main_root.name or "project"
