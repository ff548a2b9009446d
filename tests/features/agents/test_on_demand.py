import json
import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest
from scratch import COMMAND, wait_for

from openskilld.client.on_demand import claim_file
from openskilld.daemon.jobs import on_demand

START = json.dumps({"hook_event_name": "SessionStart"})


@pytest.fixture
def connected(user):
    user.configure("daemon: {on_demand: true}")
    user.skill("pdf")
    user.run("connect", "codex")
    return user


def started(user):
    claim = Path(claim_file(user.socket))
    return int(wait_for(lambda: claim.exists() and claim.read_text().isdigit() and claim.read_text(), 60))


@pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")
def test_ten_hooks_start_one_daemon_without_the_agents_secrets_and_it_gives_way(connected):
    user = connected
    path = f"{user.workspace}/node_modules/.bin:.:{user.env['PATH']}"
    env = user.env | {
        "OPENAI_API_KEY": "s3cret",
        "HF_HUB_TOKEN": "s3cret",
        "PIP_INDEX_URL": "http://index",
        "PATH": path,
    }
    options = {"env": env, "cwd": user.workspace, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    hooks = [subprocess.Popen([COMMAND, "hook", "codex"], **options) for _ in range(10)]
    for hook in hooks:
        hook.stdin.write(START)
        hook.stdin.close()
    for hook in hooks:
        with hook:
            hook.stdout.read()  # which ends only if the daemon does not hold the pipe
    pid = started(user)
    assert user.http("/v1/status")[1]["on_demand"] and os.getsid(pid) != os.getsid(0)
    assert (user.home / ".local/state/openskilld/daemon.log").read_text().count("istening") == 1
    variables = Path(f"/proc/{pid}/environ").read_text().split("\0")
    assert {f"PATH={user.env['PATH']}", "PIP_INDEX_URL=http://index"} <= {*variables} and "s3cret" not in str(variables)

    own = user.serve()
    wait_for(lambda: user.json("status", code=None).get("pid") == own.pid)


def test_the_mcp_server_starts_one_too(connected):
    connected.run("connect", "cursor")
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([COMMAND, "mcp", "--agent", "cursor"], env=connected.env, cwd="/", **pipes) as server:
        hello = {"protocolVersion": "2025-11-25", "capabilities": {}, "clientInfo": {"name": "test", "version": "1"}}
        print(json.dumps({"jsonrpc": "2.0", "id": 1, "method": "initialize", "params": hello}), file=server.stdin)
        server.stdin.flush()
        assert "result" in server.stdout.readline()
    assert started(connected) == connected.http("/v1/status")[1]["pid"]


def test_none_starts_for_an_agent_that_is_not_connected_or_against_the_config(connected):
    connected.run("hook", "claude", input=START)
    connected.configure("daemon: {on_demand: false}")
    connected.run("hook", "codex", input=START)
    assert not os.path.exists(claim_file(connected.socket))


def test_a_daemon_that_cannot_listen_is_not_tried_again_at_once(connected):
    env = {"OPENSKILLD_SOCKET": f"{connected.socket}-file"}
    Path(env["OPENSKILLD_SOCKET"]).touch()
    log = connected.home / ".local/state/openskilld/daemon.log"
    connected.run("hook", "codex", input=START, env=env)
    wait_for(lambda: "Cannot listen" in log.read_text())
    log.unlink()
    connected.run("hook", "codex", input=START, env=env)
    assert not log.exists()


def test_it_leaves_when_idle_when_another_listens_and_when_the_config_says_so(connected, ask):
    status = {"requests": {"total": 1}, "installing": [], "connections": {"streams": 0}}
    stay, now = on_demand.Stay(ask.engine, f"{connected.socket}-ours", lambda: status), time.monotonic()
    assert not stay.reason_to_leave(now) and not stay.reason_to_leave(now + 1799)
    status["installing"] = ["a tool"]
    assert not stay.reason_to_leave(now + 1800)
    status["installing"] = []
    assert "half an hour" in stay.reason_to_leave(now + 3600)
    with socket.socket(socket.AF_UNIX) as service:
        service.bind(connected.socket)
        service.listen()
        assert "another daemon" in stay.reason_to_leave(now)
    connected.configure("daemon: {on_demand: false}")
    assert "on_demand" in stay.reason_to_leave(now)
