"""Carrying over to a restored backup what an export does not hold: which project is which, and how each is set up."""

from sqlalchemy import Connection, insert, select

from hardwon.store import checkouts as checkout_rows
from hardwon.store import projects as project_rows
from hardwon.store.checkouts import Known
from hardwon.store.engine.database import Store
from hardwon.store.engine.sql import insert_missing, upsert
from hardwon.store.preferences import MACHINE
from hardwon.store.projects import ProjectRecord
from hardwon.store.tables.nodes import checkouts
from hardwon.store.tables.projects import project_keys, projects, settings
from hardwon.store.tables.transcripts import sessions


def carry_project(interim: Store, restored: Store, project: ProjectRecord) -> str:
    """Find or make the project in the restored store, and return its id there.

    It gets the working trees, keys and settings that it has gained since, and the sessions that ran with hardwon off.
    """
    with interim.reading() as source, restored.writing() as target:
        trees = checkout_rows.where(source, checkouts.c.project_id == project.id)
        keys = source.scalars(select(project_keys.c.key).filter_by(project_id=project.id)).all()
        project_id = _same_project(target, project, trees)
        if project_id is None:
            project_id = project.id
            target.execute(insert(projects).values(vars(project)))
        project_rows.add_keys(target, project_id, keys)
        insert_missing(target, checkouts, [vars(tree) | {"project_id": project_id} for tree in trees])
        for old_scope, new_scope in ((MACHINE, MACHINE), (project.id, project_id)):
            values = source.execute(select(settings).filter_by(scope=old_scope)).mappings()
            upsert(target, settings, [{**row, "scope": new_scope} for row in values])
        turned_off = source.execute(select(sessions).filter_by(project_id=project.id, off=True)).mappings()
        upsert(target, sessions, [{**row, "project_id": project_id} for row in turned_off])
    return project_id


def _same_project(restored: Connection, project: ProjectRecord, trees: list[Known]) -> str | None:
    """The restored project with this one's id, one of its clones or folders, its remote, or else its history."""
    if restored.scalar(select(projects.c.id).filter_by(id=project.id)):
        return project.id
    for tree in trees:
        is_same = checkouts.c.birthmark == tree.birthmark
        if tree.birthmark is None:
            is_same &= checkouts.c.root == tree.root
        if known := checkout_rows.where(restored, is_same):
            return known[0].project_id
    # Projects with different remotes may have a template's history in common.
    if project.git_remote:
        return project_rows.with_remote(restored, project.git_remote)
    roots = [f"root:{tree.root_commit}" for tree in trees if tree.root_commit]
    found: str | None = restored.scalar(select(project_keys.c.project_id).where(project_keys.c.key.in_(roots)))
    return found
