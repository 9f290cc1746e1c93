"""Time the MCP server until it has answered `initialize` and listed its tools, and a call that the worker answers.

Usage: python benchmarks/mcp_start.py [PROGRAM]   (this Python's `hardwon` by default)
"""

import json
import subprocess
import sys
import time
from pathlib import Path
from statistics import median

from made_sessions import Scratch, scratch

ROUNDS = 15
HELLO = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "benchmark", "version": "1"}}
REQUESTS = {
    "initialize": HELLO,
    "tools/list": {},
    "tools/call": {"name": "get_knowledge_health", "arguments": {}},
}


def bare_python() -> float:
    started = time.perf_counter()
    subprocess.run([sys.executable, "-I", "-S", "-c", "pass"], check=True)
    return time.perf_counter() - started


def one_session(program: str, box: Scratch) -> list[float]:
    """The seconds from the server's start to each answer."""
    started, times = time.perf_counter(), []
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([program, "mcp"], cwd=box.repo, env=box.env, **pipes) as server:
        for number, (method, parameters) in enumerate(REQUESTS.items()):
            request = {"jsonrpc": "2.0", "id": number, "method": method, "params": parameters}
            server.stdin.write(json.dumps(request).encode() + b"\n")
            server.stdin.flush()
            assert not json.loads(server.stdout.readline())["result"].get("isError")
            times.append(time.perf_counter() - started)
    return times


def main(program: str = str(Path(sys.executable).with_name("hardwon"))) -> None:
    with scratch() as box:
        subprocess.run([program, "start"], cwd=box.repo, env=box.env, check=True, capture_output=True)
        try:
            rounds = [(bare_python(), *one_session(program, box)) for _ in range(ROUNDS)]
        finally:
            subprocess.run([program, "stop"], cwd=box.repo, env=box.env, check=True, capture_output=True)
    bare, *answers = (median(column) for column in zip(*rounds, strict=True))
    print(f"python -I -S -c pass: {bare * 1000:.0f} ms")
    for method, seconds in zip(REQUESTS, answers, strict=True):
        print(f"until {method} is answered: {seconds / bare:.1f} times that")


if __name__ == "__main__":
    main(*sys.argv[1:])
