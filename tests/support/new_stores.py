"""Making a new SQLite store quickly, by repeating the statements that the migrations sent for the first one."""

from sqlalchemy import event

from hardwon.store.engine import schema

_real_upgrade = schema.upgrade
_recorded = []


def upgrade(connection, revision):
    """Stands in for `schema.upgrade`. Any database but an empty one on SQLite is migrated as usual."""
    is_new = connection.dialect.name == "sqlite" and schema.revision_of(connection) is None
    if not is_new or revision != schema.HEAD:
        _real_upgrade(connection, revision)
    elif _recorded:
        for statement, parameters in _recorded:
            connection.exec_driver_sql(statement, parameters).close()
    else:
        _recorded[:] = _statements_of_upgrade(connection, revision)


def _statements_of_upgrade(connection, revision):
    sent = []

    def note(_connection, _cursor, statement, parameters, *_):
        sent.append((statement, parameters))

    event.listen(connection, "after_cursor_execute", note)
    try:
        _real_upgrade(connection, revision)
    finally:
        event.remove(connection, "after_cursor_execute", note)
    return sent
