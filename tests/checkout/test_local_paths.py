import pytest

from hardwon.capture.clean_prose import Place
from hardwon.checkout.local_paths import changed_paths, without_roots
from hardwon.project.entries import add
from hardwon.project.wiki.compile import compile_, preview
from hardwon.text.home_paths import without_homes


@pytest.mark.parametrize(
    "text",
    [
        "SCIM groups are at /Users/{id}/groups, /Users/:id/groups, /Users/42/groups and /Users/me/groups.",
        "The members are at /Users/groups/members.",
        "Also /Users/<id>/x, /Users/[id]/x, /Users/userId/x, /home/$USER/bin and /home/*/bin.",
        "The image serves /home/node/app, and CI works in /home/runner/work and /Users/Shared/cache.",
        "GET /home/offers/today and the route `/home/basket/items` redirect to /home/settings/profile.",
        "See https://example.com/home/zoe/page, src/home/zoe/view.ts and ${base}/home/zoe/x.",
        r"Shortcuts go to C:\Users\Public\Desktop and C:\Users\%USERNAME%\bin.",
    ],
)
def test_what_only_looks_like_a_home_stays(text):
    assert without_homes(text, "/home/node") == text
    assert Place.of(["/work/shop"], "").portable(text) == text


@pytest.mark.parametrize(
    "path",
    ["/home/zoe", "/Users/zoë.smith", "/mnt/c/Users/zoe", "/var/home/zoe", "C:/Users/Zoë Smith", "/srv/people/Dev One"],
)
def test_a_persons_home_becomes_a_tilde(path):
    assert without_homes(f"Read ({path}/.netrc) first.", "/srv/people/Dev One/") == "Read (~/.netrc) first."


@pytest.mark.parametrize("home", ["-home-zoe", "-Users-zoe", "C--Users-zoe", "-srv-people-Dev-One"])
def test_so_does_a_home_in_the_name_of_an_agents_folder(home):
    text = "Notes are in ~/.claude/projects/{}-shop/memory, and the style in css/my-home-page-links.css."
    assert without_homes(text.format(home), "/srv/people/Dev One") == text.format("~")


def test_a_root_is_only_taken_from_the_start_of_a_path():
    kept = "src/app/page.tsx, https://example.com/app/a.js, /app/settings, /app and /application/x.py"
    assert Place.of(["/app"], "").portable(f"/app/src/a.py. But {kept}") == f"src/a.py. But {kept}"
    text = "cc -I/w/shop/include in /w/shop and `/w/shop/`, not /w/shop.old or /backup/w/shop/x"
    assert without_roots(text, ["/w/shop"]) == "cc -Iinclude in . and `.`, not /w/shop.old or /backup/w/shop/x"


def test_each_changed_path_is_found_whole():
    text = "Copy `/home/zoe/a.txt` to C:/Users/Zoë Smith/b, not /home/node/c.\nThen read /Users/kim/d."
    assert changed_paths(text, without_homes) == {
        "/home/zoe/a.txt": "~/a.txt",
        "C:/Users/Zoë Smith/b": "~/b",
        "/Users/kim/d": "~/d",
    }


def test_compile_names_each_path_that_it_changes_before_and_after(box):
    text = f"Offers come from /home/offers/today, cached in {box.repo}/cache and sold at the route /home/basket/pay."
    add.add(box.open(), text, "decision")
    for notices in (preview(box.open()).notices, compile_(box.open()).notices):
        home, root = notices
        assert "K001" in home and "`~/today` in place of `/home/offers/today`" in home
        assert f"`cache` in place of `{box.repo}/cache`" in root
