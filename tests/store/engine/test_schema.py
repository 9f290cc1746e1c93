"""Migrations, and stores of other releases."""

import random
import shutil
import sqlite3
import subprocess
import sys
import uuid
from contextlib import closing

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import make_url

from hardwon.errors import BadInput, Unavailable
from hardwon.project.entries import add, lifecycle
from hardwon.store.engine import backups, schema
from hardwon.store.engine.database import Store
from hardwon.store.tables import whole_schema
from tests.support.postgres import execute, free_port

RULE = "Thumbnails are made by media/thumbs.py in the upload request, so that the gallery never shows a gap."

# Makes the table of entries again, as most changes on SQLite do, and counts how often it has run.
NEXT_REVISION = """
import sqlalchemy as sa
from alembic import op

revision, down_revision = "9999", {head!r}

def upgrade():
    with op.batch_alter_table("entries", recreate="always") as entries:
        entries.add_column(sa.Column("novelty", sa.Text))
    op.execute("CREATE TABLE ran_once (id integer)")
"""

# Opens the store as the next release would, and is killed at that statement if a number is given.
NEXT_RELEASE = """
import itertools, os, sys
from pathlib import Path
from sqlalchemy import Engine, event
from hardwon.store.engine import schema
from hardwon.store.engine.database import Store

schema.HEAD, schema.MIGRATIONS, count = "9999", Path(sys.argv[2]), itertools.count(1)
event.listen(Engine, "after_cursor_execute", lambda *_: next(count) == int(sys.argv[3]) and os.kill(os.getpid(), 9))
Store.in_folder(Path(sys.argv[1]))
print(next(count) - 1)
"""


@pytest.fixture
def next_release(box):
    box.commit(files={"media/thumbs.py": "SIZE = 200\n"})
    assert add.add(box.open(), RULE, "decision").entry.anchors
    migrations = shutil.copytree(schema.MIGRATIONS, box.root / "migrations")
    (migrations / "versions" / "v9999.py").write_text(NEXT_REVISION.format(head=schema.HEAD))

    def start(killed_at=0, home=box.data):
        command = [sys.executable, "-c", NEXT_RELEASE, home, migrations, str(killed_at)]
        return subprocess.Popen(command, stdout=subprocess.PIPE, text=True)

    return start


def contents(path):
    with closing(sqlite3.connect(path)) as connection:
        asked = ("version_num FROM alembic_version", "content FROM entries", "path FROM anchors")
        return [value for query in asked for (value,) in connection.execute(f"SELECT {query}")]


@pytest.mark.both_engines
@pytest.mark.filterwarnings("ignore:Did not recognize type")
def test_the_migrations_make_the_tables_that_the_code_expects(box):
    assert ScriptDirectory(schema.MIGRATIONS).get_current_head() == schema.HEAD
    described = {
        "include_name": lambda name, *_: not (name or "").startswith("keywords"),
        "compare_type": box.store.is_sqlite,
    }
    with box.store.reading() as connection:
        assert compare_metadata(MigrationContext.configure(connection, opts=described), whole_schema()) == []


def test_an_older_store_opened_twice_at_once_is_backed_up_and_migrated_once(box, next_release):
    both = [next_release(), next_release()]
    assert [(bool(process.communicate()[0]), process.returncode) for process in both] == [(True, 0)] * 2
    assert contents(box.data / "hardwon.db") == ["9999", RULE, "media/thumbs.py"]
    [backup] = backups.backups_of(box.data / "hardwon.db")
    assert contents(backup) == [schema.HEAD, RULE, "media/thumbs.py"]


def test_a_migration_killed_at_any_point_leaves_the_old_store(box, next_release):
    box.store.close()
    statements = int(next_release(home=shutil.copytree(box.data, box.root / "rehearsal")).communicate()[0])
    for point in [*random.Random(4).sample(range(statements - 12, statements), 3), statements]:
        killed = next_release(killed_at=point)
        killed.communicate()
        assert killed.returncode == -9
        assert contents(box.data / "hardwon.db") == [schema.HEAD, RULE, "media/thumbs.py"]
    next_release().communicate()
    assert contents(box.data / "hardwon.db") == ["9999", RULE, "media/thumbs.py"]


def test_a_newer_store_is_refused_and_left_alone(box, next_release):
    next_release().communicate()
    done = box.run("entries")
    assert done.returncode == 1 and "newer hardwon" in done.stderr
    assert contents(box.data / "hardwon.db")[0] == "9999"
    assert lifecycle.count_entries(box.open()) == 1


@pytest.mark.parametrize("url", ["nonsense", "mysql://127.0.0.1/kb", "postgresql://127.0.0.1:port/kb"])
def test_a_wrong_url_is_named(url):
    with pytest.raises(BadInput, match="postgresql://user"):
        Store.at_url(url)


def test_a_database_that_is_not_there_is_named_without_its_password(postgres_url):
    absent = make_url(postgres_url).set(password="hunter2", database="no_such_base")
    for url, cause in ((absent, "does not exist"), (absent.set(port=free_port()), "onnection")):
        with pytest.raises(Unavailable, match=cause) as failure:
            Store.at_url(url.render_as_string(hide_password=False))
        assert "hunter2" not in str(failure.value)


def test_a_missing_extension_is_named(postgres_url):
    role = f"plain_{uuid.uuid4().hex}"
    execute(postgres_url, f"CREATE ROLE {role} LOGIN PASSWORD 'x'")
    try:
        with pytest.raises(Unavailable, match="CREATE EXTENSION vector"):
            Store.at_url(make_url(postgres_url).set(username=role, password="x").render_as_string(hide_password=False))
    finally:
        execute(postgres_url, f"DROP ROLE {role}")
