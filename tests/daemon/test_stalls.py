"""A real mount, made with bindfs in the daemon's own namespace, whose server is stopped and continued."""

import json
import os
import shutil
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from scratch import COMMAND, gate, wait_for, write, write_skill

from openskilld.client.events import changes

pytestmark = pytest.mark.skipif(
    not (shutil.which("bindfs") and os.access("/dev/fuse", os.W_OK)), reason="needs bindfs and FUSE"
)


@pytest.fixture
def nas(user, serve_confined):
    """What is written below `store` shows to the daemon below `mount`."""
    store, mount, pids = user.folder / "store", user.folder / "nas", write(user.folder / "pids", "")
    store.mkdir(), mount.mkdir()
    user.skill("mine")
    # The script is run twice: once to see whether it can be.
    daemon = serve_confined(
        f"bindfs -f --no-allow-other {store} {mount} >/dev/null 2>&1 & echo $! >> {pids}\n"
        f"until mountpoint -q {mount}; do kill -0 $!; sleep 0.02; done"
    )
    servers = list(map(int, pids.read_text().split()))
    yield SimpleNamespace(
        store=store,
        mount=mount,
        daemon=daemon,
        stall=lambda: os.kill(servers[-1], signal.SIGSTOP),
        recover=lambda: os.kill(servers[-1], signal.SIGCONT),
    )
    for pid in servers:
        os.kill(pid, signal.SIGKILL)


def block(user, **keys):
    status, reply = user.http("/v1/prompt", **keys)
    assert status == 200, reply
    return reply


def test_only_the_stalled_workspaces_suffer_and_they_recover(user, nas, status):
    stalled = [nas.mount / f"w{number}" for number in range(20)]
    for workspace in stalled:
        write_skill(nas.store / workspace.name / "skills", "theirs")
    for workspace in stalled[::2]:
        assert block(user, workspace=workspace)["full"] == ["theirs", "mine"]
    healthy, waiting = (changes({"workspace": str(each)}) for each in (user.workspace, stalled[0]))
    next(healthy), next(waiting)
    nas.stall()
    with ThreadPoolExecutor(60) as threads:
        asked = [threads.submit(user.http, "/v1/prompt", workspace=workspace) for workspace in stalled * 3]
        user.skill("added")
        assert block(user, workspace=user.workspace)["full"] == ["added", "mine"]
        assert next(healthy)["added"] == ["added"]
        for code, reply in (each.result(30) for each in asked):
            assert (code, reply["error"]["code"]) == (504, "stalled")
            assert reply["error"]["message"].startswith(f"{nas.mount} is not responding")
    assert status()["stalled"] == [str(nas.mount)]
    assert f"{nas.mount} is not responding" in user.run("doctor", code=None).stdout
    threads_before = len(os.listdir(f"/proc/{nas.daemon.pid}/task"))
    for workspace in stalled * 3:
        assert user.http("/v1/skills", workspace=workspace)[0] == 504
    assert len(os.listdir(f"/proc/{nas.daemon.pid}/task")) < threads_before + 5
    write_skill(nas.store / "w0/skills", "meanwhile")
    nas.recover()
    heard = set()
    while heard != {"added", "meanwhile"}:
        heard.update(next(waiting)["added"])
    assert (block(user, workspace=stalled[1])["full"], status()["stalled"]) == (["theirs", "added", "mine"], [])


def test_a_stalled_root_or_path_folder_of_the_users_is_left_out_with_a_notice(user, nas):
    write_skill(nas.store / "team", "shared")
    write(nas.store / "bin/tool", "#!/bin/sh\n", 0o755)
    user.skill("needy", extra=gate(requires={"bins": ["tool"]}))
    user.configure(f"sources: {{extra: [{nas.mount}/team]}}")
    path = f"{nas.mount}/bin:/usr/bin"
    assert block(user, path=path)["full"] == ["mine", "needy", "shared"]
    nas.stall()
    wait_for(lambda: block(user, path=path)["full"] == ["mine"])  # for a moment the kernel's cache still answers
    for keys in ({}, {"workspace": user.workspace}):
        notices = " ".join(block(user, path=path, **keys)["notices"])
        assert f"the skills in {nas.mount}/team are left out" in notices and "count as missing" in notices
    nas.recover()
    wait_for(lambda: block(user, path=path)["full"] == ["mine", "needy", "shared"])


def test_a_link_into_a_stalled_mount_is_named_and_the_daemon_still_stops(user, nas):
    write_skill(nas.store, "far")
    write_skill(user.workspace / "skills", "near")
    (user.workspace / "skills/far").symlink_to(nas.mount / "far")
    user.run("trust")
    nas.stall()
    code, reply = user.http("/v1/prompt", workspace=user.workspace)
    assert (code, f"{user.workspace}/skills/far is not responding" in json.dumps(reply)) == (504, True)
    assert block(user)["full"] == ["mine"]
    alone = ["nsenter", f"--target={nas.daemon.pid}", "--user", "--mount", "--preserve-credentials", COMMAND, "prompt"]
    env = user.env | {"OPENSKILLD_SOCKET": "/none"}
    done = subprocess.run([*alone, "--workspace", nas.mount], env=env, capture_output=True, text=True, timeout=60)
    assert (done.returncode, f"{nas.mount} is not responding" in done.stderr) == (1, True)
    nas.daemon.terminate()
    assert nas.daemon.wait(30) == 0
