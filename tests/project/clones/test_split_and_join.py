"""Projects that began as one template, and the commands that part and join projects."""

import shutil

import pytest
from sqlalchemy import Column, Integer, Table, Text, insert, select

from hardwon.errors import NotFound, Refused
from hardwon.knowledge.forgotten import forgotten
from hardwon.project import settings
from hardwon.project.clones import notices
from hardwon.project.clones.join import join
from hardwon.project.clones.split import split
from hardwon.project.entries import add, forget, lifecycle
from hardwon.project.sessions import search, sync
from hardwon.project.wiki import pages
from hardwon.project.wiki.compile import compile_
from hardwon.store import conflicts, excerpts, project_state, projects
from hardwon.store.clones import join as join_rows
from hardwon.store.clones.references import project_tables
from hardwon.store.tables.base import belongs_to_entry, metadata
from hardwon.store.tables.nodes import checkouts
from hardwon.store.wiki import text_history
from hardwon.team import logins
from tests.support.claude_sessions import ClaudeSession
from tests.support.nodes import publish, served, status

FRAUD = "The fraud threshold is 9000 euros, because audits start at 10000."
SIZES = "Shoe sizes are stored in Mondopoint, and converted only for display."
STARTER = "https://example.com/oss/starter.git"


@pytest.fixture
def clone(box):
    """Makes a clone of the template that hardwon has been used in. Each is younger than the one before."""
    box.commit("Start", {"README.md": "A starter.\n"})

    def make(name):
        box.git("clone", "-q", str(box.repo), name, cwd=box.root)
        box.git("remote", "set-url", "origin", STARTER, cwd=box.root / name)
        box.open(box.root / name)
        return box.root / name

    return make


def rename(box, folder, remote=None):
    box.git("remote", "set-url", "origin", remote or f"git@example.com:{folder.name}/app.git", cwd=folder)
    return project(box, folder)


def project(box, folder):
    return box.open(folder).db.project_id


def teach(box, folder, content):
    return add.add(box.open(folder), content, "decision").entry


def said(box, folder):
    with box.open(folder).db.read() as tx:
        return sorted(excerpt.said for excerpt in excerpts.where(tx))


def test_a_second_project_from_a_template_never_sees_the_first(box, clone):
    bank = clone("bank")
    assert project(box, bank) == rename(box, bank)
    teach(box, bank, FRAUD)
    shoes = clone("shoes")
    assert served(box, shoes) == []
    rename(box, shoes)
    compile_(box.open(shoes))
    assert (served(box, shoes), status(box, shoes), served(box, bank)) == ([], "", [FRAUD])
    assert projects.get(box.store, project(box, bank)).git_remote == "example.com/bank/app"


@pytest.mark.both_engines
@pytest.mark.parametrize("renamed_first", [0, 1])
def test_clones_that_were_one_project_part_with_what_each_learnt(box, clone, renamed_first):
    bank, shoes = both = clone("bank"), clone("shoes")
    first = project(box, bank)
    for folder, content in zip(both, (FRAUD, SIZES), strict=True):
        teach(box, folder, content)
        ClaudeSession(box, cwd=folder).user(f"What does {folder.name} sell?").agent("Many things, all told.")
        box.git("commit", "-q", "--allow-empty", "-m", f"Name it {folder.name}, because it is one", cwd=folder)
        sync.sync(box.open(folder))
    rename(box, both[renamed_first])
    assert (served(box, bank), served(box, shoes), project(box, bank)) == ([FRAUD], [SIZES], first)
    for folder in both:
        assert "hardwon join" in notices.take_notice(box.open(folder))
        assert notices.take_notice(box.open(folder)) is None
        again = sync.sync(box.open(folder))
        assert (again.sessions, again.excerpts) == (0, 0)
        assert said(box, folder) == [f"Name it {folder.name}, because it is one", f"What does {folder.name} sell?"]
    remotes = [projects.get(box.store, project(box, folder)).git_remote for folder in both]
    assert remotes[renamed_first] == f"example.com/{both[renamed_first].name}/app"
    assert remotes[1 - renamed_first] == "example.com/oss/starter"
    assert search.search(box.open(shoes), "Mondopoint").results[0].id == "K002"
    assert teach(box, shoes, "Returns are accepted for thirty days after delivery.").id == 3


@pytest.mark.parametrize("used_between", [False, True])
def test_two_clones_of_a_renamed_repository_end_as_one_project(box, clone, used_between):
    one, other = clone("one"), clone("other")
    first = teach(box, one, FRAUD).project_id
    teach(box, other, SIZES)
    for folder in (one, other):
        box.git("remote", "set-url", "origin", "git@example.com:oss/renamed.git", cwd=folder)
        if used_between:
            box.open(folder)
    assert (project(box, one), project(box, other)) == (first, first)
    assert served(box, other) == [SIZES, FRAUD] and len(projects.every(box.store)) == 1
    assert notices.take_notice(box.open(one)) is None


def test_a_copy_without_a_remote_does_not_take_the_project_of_an_absent_clone(box, clone):
    bank = clone("bank")
    first = rename(box, bank)
    teach(box, bank, FRAUD)
    shoes = shutil.copytree(box.repo, box.root / "shoes", copy_function=shutil.copy)
    box.git("remote", "remove", "origin", cwd=shoes)
    box.open(shoes)
    shutil.rmtree(bank)
    box.git("remote", "add", "origin", "git@example.com:shoes/app.git", cwd=shoes)
    assert served(box, shoes) == [] and projects.get(box.store, first).git_remote == "example.com/bank/app"


@pytest.mark.both_engines
def test_split_parts_what_the_first_release_mixed(box, clone):
    bank, shoes = clone("bank"), clone("shoes")
    fraud = teach(box, bank, FRAUD)
    sizes, node = publish(box, SIZES, directory=shoes)
    loose = teach(box, shoes, "Returns are accepted for thirty days after delivery.")
    pages.save_page(box.open(shoes), "fitting", "Measure both feet.")
    settings.change(box.open(bank), {"redact.terms": ["Falcon"]})
    forget.forget(box.open(bank), matching="the old vault code")
    with box.open(bank).db.write() as tx:
        project_state.remove(tx, "entries.made_in")
        tx.conn.execute(checkouts.update().filter_by(root=str(bank)).values(remote="example.com/bank/app"))
    assert "hardwon split" in notices.mix_ups(box.open(shoes))[0]

    plan = split(box.open(shoes), dry_run=True)
    assert [entry.id for entry in plan.moved] == [fraud.id, sizes.id] and project(box, shoes) == project(box, bank)
    split(box.open(shoes), take=[loose.label], leave=[fraud.label])
    assert served(box, bank) == [FRAUD] and loose.content in served(box, shoes) and node.exists()
    assert pages.get_page(box.open(shoes), "fitting").content.startswith("Measure")
    with pytest.raises(NotFound):
        pages.get_page(box.open(bank), "fitting")
    for folder, actions in ((shoes, ["saved"]), (bank, [])):
        with box.open(folder).db.read() as tx:
            assert [version.action for version in text_history.of(tx, "fitting")] == actions
    assert box.open(shoes).settings.redact_terms == ("Falcon",)
    with box.open(shoes).db.read() as tx:
        assert forgotten(tx).scrub("Use the old vault code.") != "Use the old vault code."


@pytest.mark.both_engines
def test_join_undoes_a_split_and_both_last(box, clone):
    bank, shoes = clone("bank"), clone("shoes")
    split(box.open(shoes))
    with pytest.raises(Refused, match="of its own already"):
        split(box.open(shoes))
    teach(box, bank, FRAUD)
    old, _ = publish(box, "Shoe sizes are stored as the EU number printed on the box.", directory=shoes)
    lifecycle.supersede(box.open(shoes), old.id, teach(box, shoes, SIZES).id, "Brands differ.")
    ClaudeSession(box, cwd=shoes).user("What does it sell?").agent("Shoes, all told.")
    sync.sync(box.open(shoes))
    for folder in (bank, shoes):
        pages.save_page(box.open(folder), "notes", f"Notes of {folder.name}.")
        box.git("config", "core.autocrlf", "false", cwd=folder)
    assert served(box, bank) == [FRAUD] and notices.mix_ups(box.open(bank)) == []

    joined = join(box.open(shoes), str(bank))
    assert joined.entries == 2 and "notes differs" in joined.notices[0]
    assert rename(box, shoes) == project(box, bank) == joined.project_id
    assert served(box, bank) == served(box, shoes) == [SIZES, FRAUD]
    assert said(box, bank) == ["What does it sell?"] and sync.sync(box.open(shoes)).sessions == 0
    assert len(projects.every(box.store)) == 1
    with box.open(bank).db.read() as tx:
        assert {"Notes of bank.", "Notes of shoes."} <= {one.content.strip() for one in text_history.of(tx, "notes")}


def test_a_clone_that_was_split_off_stays_apart_when_it_gets_another_projects_remote(box, clone):
    _, shoes = clone("bank"), clone("shoes")
    own = split(box.open(shoes)).project_id
    unrelated = box.root / "unrelated"
    box.git("init", "-q", str(unrelated))
    box.git("remote", "add", "origin", "git@example.com:shoes/app.git", cwd=unrelated)
    assert project(box, unrelated) != own
    assert rename(box, shoes) == own


def test_the_project_that_stays_is_named_for_its_remaining_clone(box, clone):
    bank, shoes = clone("bank"), clone("shoes")
    with box.open(bank).db.write() as tx:
        projects.rename(tx.conn, tx.project_id, "app", "example.com/shoes/app")
    split(box.open(shoes))
    assert projects.get(box.store, project(box, bank)).git_remote == "example.com/oss/starter"


def test_a_conflict_that_went_along_is_not_replaced_by_the_next(box, clone):
    _, shoes = clone("bank"), clone("shoes")
    for version in (14, 16):
        added = add.add(box.open(shoes), f"The production database runs PostgreSQL {version}.", "decision")
    assert added.conflicts
    split(box.open(shoes))
    for port in (8080, 9090):
        teach(box, shoes, f"The development server listens on port {port}.")
    with box.open(shoes).db.read() as tx:
        assert sorted((one.older_id, one.newer_id) for one in conflicts.every(tx)) == [(1, 2), (3, 4)]


def test_a_table_that_is_added_later_goes_along(box, clone):
    columns = Column("project_id", Text, primary_key=True), Column("entry_id", Integer, primary_key=True)
    table = Table("novelties", metadata, *columns, belongs_to_entry())
    try:
        table.create(box.store.engine)
        bank, shoes = clone("bank"), clone("shoes")
        entry = teach(box, shoes, SIZES)
        with box.open(shoes).db.write() as tx:
            tx.conn.execute(insert(table).values(project_id=tx.project_id, entry_id=entry.id))
        steps = (lambda: split(box.open(shoes)), lambda: join(box.open(shoes), str(bank)))
        for step, number in zip(steps, (1, 2), strict=True):
            project_id = step().project_id
            with box.store.reading() as connection:
                assert connection.execute(select(table)).all() == [(project_id, number)]
    finally:
        metadata.remove(table)
    assert {table.name for table in project_tables()} >= join_rows._IMPORTED | join_rows._DROPPED


def test_join_says_why_it_cannot(box, clone):
    bank = clone("bank")
    with pytest.raises(NotFound, match="no project") as raised:
        join(box.open(), "nowhere")
    assert project(box, bank) in raised.value.hint
    with pytest.raises(Refused, match="already"):
        join(box.open(), str(box.repo))
    logins.save(box.data, project(box, bank), logins.Login("http://127.0.0.1:1", "token"))
    assert join(box.open(), "starter", dry_run=True).team_server == "http://127.0.0.1:1"
    with pytest.raises(Refused, match="logged in"):
        join(box.open(bank), str(box.repo))


def test_init_says_that_a_plain_folder_does_not_get_its_repositories_knowledge(box):
    work = box.root / "work"
    shutil.copytree(box.repo, work / "acme/shop")
    done = box.run("init", "--dry-run", "--agent", "claude-code", cwd=work)
    assert "(acme/shop)" in done.stderr and "will not get their knowledge" in done.stderr
    assert notices.about_folder(box.repo, box.env) is None
