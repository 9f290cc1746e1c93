"""Telling a person's home folder, which names them, from the routes and container paths that look like one."""

import re

# The accounts of images, servers and CI, and the words that usually follow `/home/` or `/Users/` in a route.
_NOT_PEOPLE = """
    admin airflow app application appuser azureuser build builder centos circleci codespace coder container debian
    default deno deploy docker ec2-user git gitlab-runner gitpod gradle hadoop jenkins jovyan linuxbrew nextjs node
    nobody nonroot opc pi postgres pptruser public pwuser rails root runner runneradmin seluser shared site spark
    travis ubuntu vagrant vcap vscode web worker www www-data
    about account accounts api assets components create current dashboard delete details edit error explore feed
    groups images inbox index list login me members messages new notifications orders overview page pages posts
    profile roles search self settings static tabs teams users views widgets
"""
_NOBODYS = frozenset(_NOT_PEOPLE.split())
_NOT_WITHIN_A_PATH = r"(?<![\w.~})>*-])"
# A name begins with a letter, so `{id}`, `:id`, `$USER`, `<name>` and `42` are none.
_HOME = re.compile(
    _NOT_WITHIN_A_PATH + r"(?:(?:/mnt/[a-z]|/[a-z]|/var)?/(?:home|Users)/(?P<unix>[^\W\d_][\w.@-]{0,63})(?=/)"
    r"|[A-Za-z]:[\\/]+Users[\\/]+(?P<windows>[^\W\d_][\w.@'-]{0,63}(?: [\w.'-]{1,30}){0,3})(?=[\\/]))"
)
# Claude Code names a project's folder after its path, as in `.claude/projects/-home-zoe-shop`.
_DASHED_HOME = re.compile(r"(?<=[/\\])(?:[A-Z]-)?-(?:home|Users)-[A-Za-z][A-Za-z0-9]{0,63}(?=-)")
_SPOKEN_AS_A_ROUTE = re.compile(r"(?:\b(?:GET|POST|PUT|PATCH|DELETE)|(?i:\b(?:route|endpoint|url)s?:?))[ `'\"]+$")
_IDENTIFIER = re.compile(r"[0-9a-f]{8}-[0-9a-f-]+|.*[a-z](?:Id|ID|_id|-id)|id")


def without_homes(text: str, own_home: str = "") -> str:
    """The text with each person's home folder written as `~`. `own_home` is one whatever it looks like."""
    if "/" not in text and "\\" not in text:
        return text
    own_home = own_home.rstrip("/\\")
    if own_home in text and _names_somebody(re.split(r"[/\\]", own_home)[-1]):
        text = re.sub(rf"{_NOT_WITHIN_A_PATH}{re.escape(own_home)}(?![\w-]|\.\w)", "~", text)
    return _HOME.sub(_shortened, _without_dashed_homes(text, own_home))


def _without_dashed_homes(text: str, own_home: str) -> str:
    dashed = re.sub(r"[^A-Za-z0-9]", "-", own_home)
    if dashed and dashed in text:
        text = re.sub(rf"(?<=[/\\]){dashed}(?=-)", "~", text)
    return _DASHED_HOME.sub("~", text)


def _names_somebody(name: str) -> bool:
    return bool(name) and name.lower() not in _NOBODYS


def _shortened(found: re.Match[str]) -> str:
    name = found["unix"] or found["windows"]
    words_before = found.string[max(0, found.start() - 20) : found.start()]
    if _names_somebody(name) and not _IDENTIFIER.fullmatch(name) and not _SPOKEN_AS_A_ROUTE.search(words_before):
        return "~"
    return found[0]
