import shutil
import subprocess

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hardwon.checkout.git import commands
from hardwon.checkout.git.identity import normalised_remote
from hardwon.checkout.repository import find_checkout, private_folder
from hardwon.errors import NotFound
from hardwon.project.entries import add
from hardwon.project.workspace import open_project, open_workspace
from hardwon.store import projects
from tests.support.nodes import RULE, status


def project(box, directory=None):
    return box.open(directory).db.project_id


def repository(box, name, remote=None, commit=True):
    folder = box.root / name
    folder.mkdir(parents=True)
    box.git("init", "-q", "-b", "main", cwd=folder)
    if commit:
        box.git("commit", "-q", "--allow-empty", "-m", f"Start {name} {box.clock()}", cwd=folder)
    if remote:
        box.git("remote", "add", "origin", remote, cwd=folder)
    return folder


def clone(box, source, name, remote, *options):
    box.git("clone", "-q", *options, source.as_uri(), name, cwd=box.root)
    box.git("remote", *(("set-url", "origin", remote) if remote else ("remove", "origin")), cwd=box.root / name)
    return box.root / name


@pytest.mark.parametrize(
    "url",
    [
        "git@example.com:acme/shop.git",
        "example.com:/acme/shop",
        "ssh://git@example.com:2222/acme/shop.git/",
        "git+ssh://git@EXAMPLE.com/Acme/Shop",
        "https://example.com:443/acme//shop",
        "https://token@example.com/acme/shop.git",
        "https://dev:p@ss/w#rd@example.com/acme/shop.git",
        "https://dev:123/x@example.com/acme/shop.git",
        " https://www.example.com/acme/shop?access_token=abc\n",
        "example.com/acme/shop",
    ],
)
def test_spellings_of_a_remote_are_equal(url):
    assert normalised_remote(url) == "example.com/acme/shop"


@given(st.text(max_size=60))
def test_no_password_survives_in_a_remote(password):
    assert normalised_remote(f"https://dev:{password}@example.com/acme/shop.git") == "example.com/acme/shop"


def test_credentials_in_a_remote_reach_no_file(box):
    box.git("remote", "set-url", "origin", "https://dev:hunter2-pass@example.com/acme/shop.git")
    assert projects.get(box.store, project(box)).git_remote == "example.com/acme/shop"
    assert not any(b"hunter2" in file.read_bytes() for file in box.data.rglob("*") if file.is_file())


@pytest.mark.both_engines
def test_subfolders_worktrees_clones_and_moves_are_one_project(box):
    box.commit(files={"src/app.py": ""})
    box.git("worktree", "add", "-q", "../feature")
    first = project(box)
    assert project(box, box.repo / "src") == project(box, box.root / "feature") == first
    assert project(box, clone(box, box.repo, "again", "https://example.com/acme/shop")) == first
    assert project(box, box.repo.rename(box.root / "moved")) == first


@pytest.mark.parametrize("commit", [True, False])
def test_folders_of_one_name_are_apart_and_each_survives_a_move(box, commit):
    one, other = repository(box, "a/api", commit=commit), repository(box, "b/api", commit=commit)
    first = project(box, one)
    assert first != project(box, other)
    assert project(box, one.rename(box.root / "moved")) == first


def test_the_host_counts(box):
    assert project(box) != project(box, repository(box, "other", "git@example.org:acme/shop.git"))


def test_a_clone_keeps_its_project_from_plain_folder_to_renamed_remote(box):
    folder = box.root / "young"
    folder.mkdir()
    first = project(box, folder)
    for step in (
        ("init", "-q"),
        ("commit", "-q", "--allow-empty", "-m", "Start"),
        ("remote", "add", "upstream", "git@example.com:acme/young.git"),
        ("remote", "set-url", "upstream", "git@example.com:acme/grown.git"),
    ):
        box.git(*step, cwd=folder)
        assert project(box, folder) == first
    assert projects.get(box.store, first).git_remote == "example.com/acme/grown"
    assert project(box, clone(box, folder, "again", "https://example.com/acme/grown")) == first
    # It may be the next project that is started from the same template.
    assert project(box, clone(box, folder, "next", "https://example.com/acme/young")) != first


def test_a_clone_with_knowledge_keeps_it_when_its_new_remote_is_another_projects(box):
    shop, empty, wise = project(box), repository(box, "empty"), repository(box, "wise")
    project(box, empty)
    own = add.add(box.open(wise), RULE, "convention").entry.project_id
    for folder in (empty, wise):
        box.git("remote", "add", "origin", "git@example.com:acme/shop.git", cwd=folder)
    assert (project(box, empty), project(box, wise)) == (shop, own)


def test_a_fork_is_apart_but_a_copy_without_a_remote_is_not(box):
    box.commit()
    first = project(box)
    assert project(box, clone(box, box.repo, "fork", "git@example.com:zoe/shop.git")) != first
    assert project(box, clone(box, box.repo, "copy", None)) == first


@pytest.mark.parametrize("remote", [None, "git@example.com:acme/other.git"])
def test_an_unrelated_repository_at_a_used_path_is_a_new_project(box, remote):
    folder = repository(box, "work")
    ws = box.open(folder)
    shutil.rmtree(folder)
    repository(box, "work", remote)
    assert open_project(box.store, ws.db.project_id, author=ws.db.author, env=box.env).checkout is None
    assert project(box, folder) != ws.db.project_id


def test_a_shallow_clone_is_known_by_its_remote_and_after_deepening(box):
    box.commit("One")
    box.commit("Two")
    first, shallow = project(box), clone(box, box.repo, "ci", "https://example.com/acme/shop", "--depth=1")
    assert project(box, shallow) == first
    box.git("fetch", "-q", "--unshallow", str(box.repo), cwd=shallow)
    assert project(box, shallow) == first


def test_a_submodule_is_its_own_project(box):
    library = repository(box, "library")
    box.git("-c", "protocol.file.allow=always", "submodule", "add", "-q", str(library), "vendor/library")
    ws = box.open(box.repo / "vendor/library")
    assert ws.db.project_id != project(box)
    assert ws.checkout.main_root == ws.checkout.root == box.repo / "vendor/library"


def test_outside_git_a_subfolder_joins_a_folder_that_holds_knowledge_but_never_the_home(box):
    for folder in ("notes/deep", "home/a", "code/a"):
        (box.root / folder).mkdir(parents=True)
    for folder in ("notes", "home"):
        add.add(box.open(box.root / folder), RULE, "convention")
    assert project(box, box.root / "notes/deep") == project(box, box.root / "notes")
    assert project(box, box.root / "home/a") != project(box, box.home)
    assert project(box, box.root / "code") != project(box, box.root / "code/a")


def test_without_the_git_program_a_repository_still_opens(box):
    ws = open_workspace(box.repo, env=box.env | {"PATH": str(box.home), "USER": "zoe"})
    assert (ws.checkout.branch, ws.db.author.name) == ("main", "zoe")


def test_a_missing_folder_is_named(box):
    with pytest.raises(NotFound, match="nowhere"):
        box.open(box.root / "nowhere")


def test_git_variables_of_another_repository_are_ignored(box):
    other = repository(box, "other", "git@example.com:acme/other.git")
    ws = open_workspace(box.repo, env=box.env | {"GIT_DIR": str(other / ".git"), "GIT_WORK_TREE": str(other)})
    assert projects.get(box.store, ws.db.project_id).git_remote == "example.com/acme/shop"


def test_the_author_is_the_git_user(box):
    assert box.open().db.author.name == "Dev"
    box.git("config", "user.name", "Zoë Smith")
    assert box.open().db.author.name == "Zoë Smith"


@pytest.mark.both_engines
def test_a_project_opens_where_it_was_last_used(box):
    box.commit()
    box.git("worktree", "add", "-q", "../feature")

    def last():
        return open_project(box.store, ws.db.project_id, author=ws.db.author, env=box.env).checkout.root

    for folder in (box.root / "feature", box.repo, box.root / "feature"):
        ws = box.open(folder)
        assert last() == folder
    box.git("worktree", "remove", "../feature")
    assert last() == box.repo


def test_head_and_branch_are_read_without_git_even_when_packed(box, monkeypatch):
    commit = box.commit()
    box.git("worktree", "add", "-q", "-b", "feat/x", "../feature")
    box.git("pack-refs", "--all")
    box.git("checkout", "-q", "--detach")
    monkeypatch.delattr(subprocess, "run")
    main, feature = find_checkout(box.repo), find_checkout(box.root / "feature")
    assert (main.branch, main.head, main.default_branch) == (None, commit, "main")
    assert (feature.branch, feature.head, feature.worktrees) == ("feat/x", commit, (box.repo, box.root / "feature"))
    assert feature.relative(box.repo / "src/a.py") == "src/a.py"
    assert feature.relative("../elsewhere") is None


def test_commits_come_with_their_messages_and_files(box):
    first = box.commit("Start", {"a b.py": "", "dir/é.py": ""})
    second = box.commit("/fix the thing\n\n/because of\nreasons")
    checkout = box.open().checkout
    assert commands.commit_ids(checkout, known=[first, "f" * 40]) == [second]
    found = [
        (one.id, one.subject, one.body, one.files) for one in commands.commits(checkout, commands.commit_ids(checkout))
    ]
    assert found == [
        (first, "Start", "", ("a b.py", "dir/é.py")),
        (second, "/fix the thing", "/because of\nreasons", ()),
    ]


def test_opening_makes_no_file_and_private_folders_hide_themselves(box):
    checkout = box.open().checkout
    assert [path.name for path in box.repo.iterdir()] == [".git"]
    (private_folder(checkout, "_sessions") / "session-1.md").write_text("private")
    assert status(box) == ""
