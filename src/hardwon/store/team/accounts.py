"""Tokens, browsers' sign-ins and the members of projects. Only digests of secrets get here."""

import uuid
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import delete, insert, select
from sqlalchemy.exc import IntegrityError

from hardwon.store.engine.database import Store, Tx
from hardwon.store.engine.sql import upsert
from hardwon.store.tables.accounts import members, sign_ins, tokens
from hardwon.store.tables.projects import project_keys, projects

Role = Literal["reader", "writer", "admin"]
SignIn = Literal["link", "cookie"]


@dataclass(frozen=True)
class Caller:
    """Somebody who has shown a secret. `admin` makes them an admin of every project."""

    user: str
    admin: bool


@dataclass(frozen=True)
class TokenRecord:
    digest: str
    user: str
    admin: bool
    created_at: datetime


def add_token(store: Store, digest: str, caller: Caller, now: datetime) -> None:
    with store.writing() as connection:
        connection.execute(
            insert(tokens).values(digest=digest, user_name=caller.user, admin=caller.admin, created_at=now)
        )


def token_holder(store: Store, digest: str) -> Caller | None:
    with store.reading() as connection:
        row = connection.execute(select(tokens.c.user_name, tokens.c.admin).filter_by(digest=digest)).first()
    return Caller(*row) if row else None


def every_token(store: Store) -> list[TokenRecord]:
    with store.reading() as connection:
        rows = connection.execute(select(tokens).order_by(tokens.c.user_name, tokens.c.created_at))
        return [TokenRecord(*row) for row in rows]


def remove_tokens(store: Store, digests: list[str]) -> None:
    with store.writing() as connection:
        connection.execute(delete(tokens).where(tokens.c.digest.in_(digests)))


def add_sign_in(
    store: Store, digest: str, kind: SignIn, caller: Caller, *, token_digest: str | None, now: datetime, until: datetime
) -> None:
    row = {"user_name": caller.user, "admin": caller.admin, "token_digest": token_digest, "expires_at": until}
    with store.writing() as connection:
        connection.execute(delete(sign_ins).where(sign_ins.c.expires_at <= now))
        connection.execute(insert(sign_ins).values(digest=digest, kind=kind, **row))


def cookie_holder(store: Store, digest: str, now: datetime) -> Caller | None:
    query = select(sign_ins.c.user_name, sign_ins.c.admin).filter_by(digest=digest, kind="cookie")
    with store.reading() as connection:
        row = connection.execute(query.where(sign_ins.c.expires_at > now)).first()
    return Caller(*row) if row else None


def take_sign_in(store: Store, digest: str, kind: SignIn, now: datetime) -> Caller | None:
    """Remove a sign-in and say whose it was. Of two callers at once, only one is told."""
    removal = delete(sign_ins).filter_by(digest=digest, kind=kind).where(sign_ins.c.expires_at > now)
    with store.writing() as connection:
        row = connection.execute(removal.returning(sign_ins.c.user_name, sign_ins.c.admin)).first()
    return Caller(*row) if row else None


def roles_of(store: Store, user: str) -> dict[str, Role]:
    """A user's role in each of their projects."""
    with store.reading() as connection:
        rows = connection.execute(select(members.c.project_id, members.c.role).filter_by(user_name=user))
        return {row.project_id: row.role for row in rows}


def project_with_key(store: Store, key: str) -> str | None:
    with store.reading() as connection:
        project_id: str | None = connection.scalar(select(project_keys.c.project_id).filter_by(key=key))
    return project_id


def found_project(
    store: Store, admin: str, name: str, git_remote: str | None, key: str | None, now: datetime
) -> str | None:
    """Create a project together with its first admin. None if another project has the key."""
    project_id = uuid.uuid4().hex[:16]
    try:
        with store.writing() as connection:
            connection.execute(insert(projects).values(id=project_id, name=name, git_remote=git_remote, created_at=now))
            connection.execute(insert(members).values(project_id=project_id, user_name=admin, role="admin"))
            if key:
                connection.execute(insert(project_keys).values(key=key, project_id=project_id))
    except IntegrityError:
        return None
    return project_id


def members_of(tx: Tx) -> dict[str, Role]:
    query = select(members.c.user_name, members.c.role).filter_by(project_id=tx.project_id)
    return dict(sorted((row.user_name, row.role) for row in tx.conn.execute(query)))


def put_member(tx: Tx, user: str, role: Role) -> None:
    upsert(tx.conn, members, [{"project_id": tx.project_id, "user_name": user, "role": role}])


def remove_member(tx: Tx, user: str) -> None:
    tx.conn.execute(delete(members).filter_by(project_id=tx.project_id, user_name=user))
