"""The ledger of model calls, across all projects."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import func, insert, select, update

from hardwon.store.engine.database import Tx
from hardwon.store.tables.model_calls import model_calls


@dataclass(frozen=True)
class Totals:
    """The sums of some model calls. `cost_usd` is None unless a back end reported a price."""

    calls: int
    input_tokens: int
    output_tokens: int
    cost_usd: float | None


@dataclass(frozen=True)
class Call:
    time: datetime
    outcome: str | None


def begin(tx: Tx, pipeline: str, backend: str, model: str) -> int:
    row = {"project": tx.project_id, "time": tx.now, "pipeline": pipeline, "backend": backend, "model": model}
    return int(tx.conn.execute(insert(model_calls).values(row).returning(model_calls.c.id)).scalar_one())


def finish(tx: Tx, number: int, outcome: str, input_tokens: int, output_tokens: int, cost_usd: float | None) -> None:
    row = {"outcome": outcome, "input_tokens": input_tokens, "output_tokens": output_tokens, "cost_usd": cost_usd}
    tx.conn.execute(update(model_calls).filter_by(id=number).values(row))


def totals(tx: Tx, since: datetime) -> Totals:
    call = model_calls.c
    query = select(func.count(), func.sum(call.input_tokens), func.sum(call.output_tokens), func.sum(call.cost_usd))
    calls, read, written, cost = tx.conn.execute(query.where(call.time >= since)).one()
    return Totals(calls, int(read or 0), int(written or 0), cost)


def latest(tx: Tx) -> Call | None:
    query = select(model_calls.c.time, model_calls.c.outcome).order_by(model_calls.c.id.desc()).limit(1)
    row = tx.conn.execute(query).first()
    return Call(*row) if row else None
