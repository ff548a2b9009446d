"""A copy of the package is upgraded while a daemon runs from it."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest
from scratch import COMMAND, PROJECT, wait_for

from openskilld.client.wire import Connection, Unreachable


@pytest.fixture
def upgrade(user):
    site = user.folder / "site"
    shutil.copytree(PROJECT / "openskilld", site / "openskilld")
    user.env["PYTHONPATH"] = str(site)

    def upgrade(version, *, unnoticed=False):
        file = site / "openskilld/__init__.py"
        before = file.stat()
        file.write_text(re.sub(r'__version__ = ".*"', f'__version__ = "{version}"', file.read_text()))
        if unnoticed:
            os.utime(file, ns=(before.st_atime_ns, before.st_mtime_ns))

    return upgrade


def version_at(path):
    try:
        connection = Connection(path, any_setup=True)
        reply = connection.ask("/v1/status", {})[1].decode()
        connection.close()
    except Unreachable:
        return None
    return re.search(r'"version": ?"(.*?)"', reply)[1]


def test_a_daemon_started_by_hand_becomes_the_new_release_once_that_is_whole(user, upgrade):
    daemon = user.serve()
    module = user.folder / "site/openskilld/daemon/server.py"
    module.rename(module.with_suffix(".away"))
    upgrade("99.0.0")
    with pytest.raises(AssertionError):
        wait_for(lambda: "restarting" in user.log.read_text(), 5)
    module.with_suffix(".away").rename(module)
    wait_for(lambda: version_at(user.socket) == "99.0.0", 60)
    assert user.json("status")["pid"] == daemon.pid


def test_it_follows_its_package_to_the_folder_of_a_newer_python(user, upgrade):
    ours, newer = (user.folder / f"lib/python3.{sys.version_info.minor + step}/site-packages" for step in (0, 1))
    ours.parent.mkdir(parents=True)
    ours.symlink_to(user.folder / "site")
    user.env["PYTHONPATH"] = f"{ours}:{newer}"
    user.serve()
    ours.parent.rename(newer.parent)
    upgrade("99.0.0")
    wait_for(lambda: version_at(user.socket) == "99.0.0", 60)


def test_a_daemon_that_an_agent_started_makes_way_for_a_newer_hook(user, upgrade):
    def daemon_after_a_hook():
        user.run("hook", "codex", input='{"hook_event_name": "SessionStart"}')
        return version_at(user.socket) and user.http("/v1/status")[1]["pid"]

    user.configure("daemon: {on_demand: true}")
    user.run("connect", "codex")
    first = wait_for(daemon_after_a_hook, 60)
    upgrade("99.0.0", unnoticed=True)
    wait_for(lambda: daemon_after_a_hook() not in (first, None), 60)


@pytest.mark.skipif(not shutil.which("systemd-socket-activate"), reason="needs systemd-socket-activate")
@pytest.mark.parametrize(("unnoticed", "status"), [(False, 75), (True, 0)])
def test_a_service_makes_way_by_itself_or_for_a_newer_command(user, upgrade, unnoticed, status):
    command = ["systemd-socket-activate", "-l", user.socket, *(f"-E{name}" for name in user.env), COMMAND, "serve"]
    with subprocess.Popen(command, env=user.env, stderr=subprocess.DEVNULL) as daemon:
        try:
            wait_for(lambda: version_at(user.socket))
            upgrade("99.0.0", unnoticed=unnoticed)
            if unnoticed:
                user.run("prompt")
            assert daemon.wait(60) == status
        finally:
            daemon.send_signal(signal.SIGKILL)
