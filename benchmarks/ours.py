"""Measures openskilld through each of its interfaces."""

import asyncio
import contextlib
import itertools
import json
import os
import random
import re
import shutil
import statistics
import sys
import threading
import time
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from urllib.parse import urlencode

import mcp

from benchmarks.stage import Stage, median_ms, running, timed
from openskilld import Client
from openskilld.base.executable import own_command
from openskilld.client.wire import Connection

COMMAND = own_command()


class Socket:
    """Plain GET requests on one kept connection, as curl would send them."""

    def __init__(self, stage: Stage, workspace: Path | None = None) -> None:
        self._connection = Connection(stage.socket, timeout=900)
        self._workspace = workspace or stage.workspace

    def request(self, route: str, **keys: object) -> Callable[[], bytes]:
        line = f"GET {route}?{urlencode({'workspace': self._workspace, **keys})} HTTP/1.1\r\nHost: localhost\r\n\r\n"

        def send() -> bytes:
            self._connection.socket.sendall(line.encode())
            status, body = self._connection.receive()
            assert status == 200, body
            return body

        return send

    def get(self, route: str, **keys: object) -> bytes:
        return self.request(route, **keys)()


def measure(stage: Stage) -> tuple[dict[str, float], set[str]]:
    """Times and memory, and the skills that are ready."""

    def forget() -> None:
        for folder in (".cache", ".local/state/openskilld/parsed"):
            shutil.rmtree(stage.home / folder, ignore_errors=True)

    def with_no_cache() -> None:
        forget()
        stage.run(*COMMAND, "prompt")

    files = [str(file) for file in stage.skills.glob("*/SKILL.md")]
    figures = {
        "empty Python process": median_ms(lambda: stage.run(sys.executable, "-c", "")),
        "bare stat of every skill": median_ms(lambda: [os.stat(file) for file in files]),
        "command, no daemon": median_ms(lambda: stage.run(*COMMAND, "prompt")),
        "command, no daemon, no cache": median_ms(with_no_cache, least=3),
        "command, no daemon: list": median_ms(lambda: stage.run(*COMMAND, "list"), least=3),
    }
    forget()
    began = time.perf_counter()
    with running(stage) as daemon:
        socket = Socket(stage)
        (memory := _PeakMemory(daemon.pid)).start()
        socket.get("/v1/prompt")
        figures["start to first answer"] = (time.perf_counter() - began) * 1000
        assert json.loads(socket.get("/v1/search", query=Path(files[0]).parent.name.replace("-", " ")))["results"]
        figures["start to first search"] = (time.perf_counter() - began) * 1000
        figures["another workspace, worst during index build"] = _worst_beside(stage, lambda: await_index(socket))
        figures["start to whole word index"] = (time.perf_counter() - began) * 1000
        rows = json.loads(socket.get("/v1/skills"))["skills"]
        listed = [row for row in rows if row["appears"]]
        figures |= _over_the_socket(socket, listed)
        figures |= _after_edits(stage, socket, listed[0])
        figures["memory"], figures["memory with the index builder"] = memory.stop()
        figures |= _as_commands(stage, listed) | _from_python(stage, listed) | asyncio.run(_over_mcp(stage, listed))
    message = json.dumps(_hook_input(stage, "UserPromptSubmit", prompt=next(_messages(listed))))
    figures["hook, per message, no daemon"] = median_ms(
        lambda: stage.run(*COMMAND, "hook", "claude", input=message), least=3
    )
    return figures, {row["name"] for row in rows if row["state"] == "ready"}


def await_index(socket: Socket) -> None:
    while any(each["topic"] == "search" for each in json.loads(socket.get("/v1/search", query="a1"))["notice_details"]):
        time.sleep(0.2)


def _messages(listed: list[dict], words: int = 12) -> Iterator[str]:
    """A different message each time, so that no reply can be reused."""
    for start in itertools.cycle(range(len(listed))):
        text = " ".join(row["description"] for row in listed[start : start + 1 + words // 10])
        yield " ".join(text.split()[:words]) + f" {time.monotonic_ns()}"


def _over_the_socket(socket: Socket, listed: list[dict]) -> dict[str, float]:
    short, long, name = _messages(listed), _messages(listed, 400), listed[-1]["name"]
    cached = socket.request("/v1/prompt", max_age=3600)
    return {
        "checked request": median_ms(socket.request("/v1/prompt")),
        "request with max_age": median_ms(cached),
        "requests a second with max_age": 5000 / timed(lambda: [len(cached()) for _ in range(5000)]) * 1000,
        "search": median_ms(lambda: socket.get("/v1/search", query=next(short))),
        "search with max_age": median_ms(lambda: socket.get("/v1/search", query=next(short), max_age=3600)),
        "search, page-long": median_ms(lambda: socket.get("/v1/search", query=next(long)[:2500])),
        "prompt fitted to a query": median_ms(lambda: socket.get("/v1/prompt", query=next(short))),
        "activation": median_ms(socket.request(f"/v1/skills/{name}")),
        "skills": median_ms(socket.request("/v1/skills")),
        "why": median_ms(socket.request("/v1/why", name=name)),
    }


def _after_edits(stage: Stage, socket: Socket, row: dict) -> dict[str, float]:
    file, marks = Path(row["path"]), (f"zq{number}x" for number in itertools.count())
    original, chance = file.read_bytes(), random.Random(0)

    def edit_and_ask(route: str) -> float:
        time.sleep(chance.uniform(0.3, 0.8))  # a fixed pause would keep in step with the daemon's background work
        mark = next(marks)
        content = f"---\nname: {row['name']}\ndescription: {mark}\n---\n".encode() + original
        began = time.perf_counter()
        file.write_bytes(content)
        assert mark.encode() in socket.get(route, **({"query": mark} if "search" in route else {}))
        return (time.perf_counter() - began) * 1000

    figures = {
        "edit to fresh block": statistics.median(edit_and_ask("/v1/prompt") for _ in range(15)),
        "edit to fresh search": statistics.median(edit_and_ask("/v1/search") for _ in range(5)),
    }
    file.write_bytes(original)
    for each in stage.skills.glob("*/SKILL.md"):
        each.touch()
    figures["another workspace, worst during full rescan"] = _worst_beside(stage, socket.request("/v1/prompt"))
    time.sleep(2)
    return figures


def _worst_beside(stage: Stage, job: Callable[[], object]) -> float:
    """The slowest answer to a small workspace while `job` runs."""
    small = stage.home / "small"
    (small / "skills/one").mkdir(parents=True, exist_ok=True)
    (small / "skills/one/SKILL.md").write_text("One small skill.")
    ask, worker = Socket(stage, small).request("/v1/prompt"), threading.Thread(target=job)
    worker.start()
    times = [timed(ask)]
    while worker.is_alive():
        time.sleep(0.01)
        times.append(timed(ask))
    return max(times)


def _hook_input(stage: Stage, event: str, **more: str) -> dict[str, str]:
    return {"session_id": "bench", "cwd": str(stage.workspace), "hook_event_name": event, **more}


def _as_commands(stage: Stage, listed: list[dict]) -> dict[str, float]:
    messages, name = _messages(listed), listed[-1]["name"]

    def hook(event: str, **more: str) -> None:
        stage.run(*COMMAND, "hook", "claude", input=json.dumps(_hook_input(stage, event, **more)))

    return {
        "command, daemon up": median_ms(lambda: stage.run(*COMMAND, "prompt")),
        "command: search": median_ms(lambda: stage.run(*COMMAND, "search", next(messages))),
        "command: show": median_ms(lambda: stage.run(*COMMAND, "show", name)),
        "command: list": median_ms(lambda: stage.run(*COMMAND, "list")),
        "command: why": median_ms(lambda: stage.run(*COMMAND, "why", name)),
        "hook, session start": median_ms(lambda: hook("SessionStart", source="startup")),
        "hook, per message": median_ms(lambda: hook("UserPromptSubmit", prompt=next(messages))),
    }


def _from_python(stage: Stage, listed: list[dict]) -> dict[str, float]:
    messages = _messages(listed)
    with Client(stage.workspace, socket=stage.socket, home=str(stage.home)) as client:
        return {
            "Python: prompt": median_ms(client.prompt),
            "Python: search": median_ms(lambda: client.search(next(messages))),
            "Python: show": median_ms(lambda: client.show(listed[-1]["name"])),
        }


async def _over_mcp(stage: Stage, listed: list[dict]) -> dict[str, float]:
    async def median_of(call: Callable[[], Awaitable[object]]) -> float:
        times = []
        for _ in range(21):
            began = time.perf_counter()
            assert not getattr(await call(), "is_error", False)
            times.append((time.perf_counter() - began) * 1000)
        return statistics.median(times)

    messages, began = _messages(listed), time.perf_counter()
    server = mcp.StdioServerParameters(
        command=COMMAND[0], args=[*COMMAND[1:], "mcp"], env=stage.env, cwd=stage.workspace
    )
    async with mcp.Client(server) as client:
        await client.list_tools()
        return {
            "MCP: start to list of tools": (time.perf_counter() - began) * 1000,
            "MCP: search": await median_of(lambda: client.call_tool("search_skills", {"query": next(messages)})),
            "MCP: load": await median_of(lambda: client.call_tool("load_skill", {"name": listed[-1]["name"]})),
        }


class _PeakMemory(threading.Thread):
    """The most megabytes that a process and its children held at once."""

    def __init__(self, pid: int) -> None:
        super().__init__(daemon=True)
        self.peak = 0.0
        self._pid = pid
        self._done = threading.Event()

    def run(self) -> None:
        while not self._done.wait(0.05):
            with contextlib.suppress(OSError, TypeError):
                tasks = Path(f"/proc/{self._pid}/task").glob("*/children")
                family = [self._pid, *(child for task in tasks for child in task.read_text().split())]
                self.peak = max(self.peak, sum(_megabytes(pid, "VmRSS") for pid in family))

    def stop(self) -> tuple[float, float]:
        """The peak of the process alone, and with its children."""
        self._done.set()
        return (alone := _megabytes(self._pid, "VmHWM")), max(self.peak, alone)


def _megabytes(pid: object, key: str) -> float:
    return int(re.search(rf"{key}:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[1]) / 1024
