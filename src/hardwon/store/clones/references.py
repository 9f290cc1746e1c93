"""Reading from the schema which tables belong to a project, and which of their columns name an entry or excerpt."""

from sqlalchemy import Table

from hardwon.store.tables import whole_schema

# Made again from the entries and excerpts.
_INDEX = ("documents", "vectors")


def project_tables() -> list[Table]:
    """Every table with rows of a project but the index, each after those that it refers to."""
    return [table for table in whole_schema().sorted_tables if "project_id" in table.c and table.name not in _INDEX]


def item_columns(table: Table) -> dict[str, str]:
    """The columns that hold the number of an item, each with the item's table: `entries` or `excerpts`."""
    if table.name in ("entries", "excerpts"):
        return {"id": table.name}
    columns = {"entry_id": "entries"} if "entry_id" in table.c else {}
    for key in table.foreign_keys:
        if key.column.name == "id" and key.column.table.name in ("entries", "excerpts"):
            columns[key.parent.name] = key.column.table.name
    return columns


def serial_column(table: Table) -> str | None:
    """The column that the database numbers across all projects, which a copied row must leave to it."""
    return "id" if [column.name for column in table.primary_key] == ["id"] else None
