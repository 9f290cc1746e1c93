"""In which clone each entry was made, so that it can go with that clone if the project is split."""

from hardwon.store import project_state
from hardwon.store.engine.database import Tx

# A list of runs: the first id, the last id, and the clone's birthmark.
_RUNS = "entries.made_in"


def note(tx: Tx, ids: range) -> None:
    """Record new ids as those of the transaction's clone, if it has one."""
    if tx.clone is None or not ids:
        return
    runs = project_state.get(tx, _RUNS, [])
    if runs and runs[-1][1:] == [ids[0] - 1, tx.clone]:
        runs[-1][1] = ids[-1]
    else:
        runs.append([ids[0], ids[-1], tx.clone])
    project_state.put(tx, _RUNS, runs)


def clones(tx: Tx) -> dict[int, str]:
    """The birthmark of the clone in which each entry was made. The first release kept no such record."""
    runs = project_state.get(tx, _RUNS, [])
    return {entry_id: clone for first, last, clone in runs for entry_id in range(first, last + 1)}


def copy(source: Tx, target: Tx) -> None:
    """Copy the record to a project whose entries keep the numbers that they had in `source`."""
    project_state.put(target, _RUNS, project_state.get(source, _RUNS, []))
