"""The MCP server in this process, driven over pipes by the official SDK's client. Tools run without the worker."""

import os
import threading
from contextlib import asynccontextmanager

import anyio
from mcp import Client
from mcp.shared.message import SessionMessage
from mcp.types import Implementation, ListRootsResult, Root, jsonrpc_message_adapter

from hardwon.mcp.connection import Connection
from hardwon.mcp.server import Server


def start_server(directory, env):
    """The streams that lead to a new server and from it. It ends when the first is closed."""
    (server_reads, to_server), (from_server, server_writes) = os.pipe(), os.pipe()

    def serve():
        with os.fdopen(server_reads, "rb") as incoming, os.fdopen(server_writes, "wb") as outgoing:
            Server(Connection(incoming, outgoing), str(directory), env, lambda *call: None).run()

    threading.Thread(target=serve, daemon=True).start()
    return os.fdopen(to_server, "wb", buffering=0), os.fdopen(from_server, "rb")


@asynccontextmanager
async def _transport(directory, env):
    to_server, from_server = start_server(directory, env)
    arrived, client_reads = anyio.create_memory_object_stream(100)
    client_writes, sent = anyio.create_memory_object_stream(100)

    async def read():
        with arrived, from_server:
            while line := await anyio.to_thread.run_sync(from_server.readline):
                await arrived.send(SessionMessage(jsonrpc_message_adapter.validate_json(line, by_name=False)))

    async def write():
        with sent, to_server:
            async for each in sent:
                to_server.write(each.message.model_dump_json(by_alias=True, exclude_unset=True).encode() + b"\n")

    async with anyio.create_task_group() as tasks:
        tasks.start_soon(read)
        tasks.start_soon(write)
        with client_writes:
            yield client_reads, client_writes


def connect(directory, env, *, agent="other", roots=None, mode="auto"):
    """A client, for `async with`. With `roots`, a list of folders, it offers those when it is asked."""

    async def list_roots(context):
        return ListRootsResult(roots=[Root(uri=root.as_uri()) for root in roots])

    return Client(
        _transport(directory, env),
        client_info=Implementation(name=agent, version="1"),
        list_roots_callback=None if roots is None else list_roots,
        mode=mode,
    )


def listed_tools():
    async def once():
        async with connect(os.curdir, {}) as client:
            return (await client.list_tools()).tools

    return anyio.run(once)


def call_tool(box, tool, *, fails=False, meta=None, cwd=None, agent="other", roots=None, mode="auto", **arguments):
    """The text of one call's result, from a new server started in the sandbox's repository."""

    async def once():
        async with connect(cwd or box.repo, box.env, agent=agent, roots=roots, mode=mode) as client:
            return await client.call_tool(tool, arguments, meta=meta)

    result = anyio.run(once)
    assert result.is_error == fails, result.content
    return result.content[0].text
