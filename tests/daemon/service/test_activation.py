"""The daemon under the real systemd-socket-activate."""

import os
import shutil
import signal
import socket
import subprocess

import pytest
from scratch import COMMAND, wait_for, write

pytestmark = pytest.mark.skipif(not shutil.which("systemd-socket-activate"), reason="needs systemd-socket-activate")


@pytest.fixture
def activated(user):
    """The process, which waits for a first client, and a function that waits for a notice from it."""
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notices, user.log.open("w") as log:
        notices.bind(f"{user.socket}.notify")
        env = {name: value for name, value in user.env.items() if name != "OPENSKILLD_SOCKET"} | {
            "NOTIFY_SOCKET": notices.getsockname(),
            "WATCHDOG_USEC": "900000",
            "JOURNAL_STREAM": f"{user.log.stat().st_dev}:{user.log.stat().st_ino}",
        }
        command = ["systemd-socket-activate", "-l", user.socket, *(f"-E{name}" for name in env), COMMAND, "serve"]
        with subprocess.Popen(command, env=env, stderr=log) as daemon:
            wait_for(lambda: "Listening on" in user.log.read_text())

            def notice(state, seconds=30):
                notices.settimeout(seconds)
                wait_for(lambda: state in notices.recv(1000).decode().split("\n"))

            yield daemon, notice
            daemon.kill()


def test_ready_watchdog_reload_and_stop(user, activated):
    daemon, notice = activated
    user.skill("a")
    assert user.http("/v1/prompt")[1]["full"] == ["a"]
    for state in ("READY=1", "WATCHDOG=1", "WATCHDOG=1"):
        notice(state)
    assert user.json("status", env={"OPENSKILLD_SOCKET": ""})["service"] is True
    daemon.send_signal(signal.SIGHUP)
    notice("RELOADING=1")
    notice("READY=1")
    daemon.terminate()
    notice("STOPPING=1")
    assert daemon.wait(30) == 0
    assert os.path.exists(user.socket)  # it is systemd's
    assert user.log.read_text().splitlines()[-3:] == [f"<6>Listening on {user.socket}", "<6>Reloading", "<6>Stopping"]


WEDGE = """
import os, threading
from openskilld.engine.engine import Engine
Engine.catalog = lambda *_, **__: (open(os.path.expanduser("~/wedged"), "w"), threading.Event().wait())
"""


def test_pings_stop_when_requests_are_no_longer_answered(user, activated):
    _, notice = activated
    user.http("/v1/status")
    notice("WATCHDOG=1")
    write(user.config_file.parent / "plugins/wedge.py", WEDGE)
    wait_for((user.home / "wedged").exists)
    with pytest.raises(TimeoutError):
        for _ in range(30):  # those that were already on their way
            notice("WATCHDOG=1", seconds=2)


def test_systemds_variables_and_socket_reach_no_child(user, activated):
    seen = user.folder / "seen"
    write(user.config_file.parent / "plugins/child.py", f"import os\nos.system('(env; ls -l /proc/self/fd) > {seen}')")
    user.http("/v1/status")
    assert "HOME=" in seen.read_text()
    assert not any(word in seen.read_text() for word in ("LISTEN_", "NOTIFY_", "WATCHDOG_", " 3 -> socket"))


def test_a_config_broken_from_the_start_is_each_answer_until_it_is_mended(user, activated):
    user.configure("budgte: 10")
    assert "Did you mean 'budget'" in user.run("prompt", code=1).stderr
    wait_for(lambda: "<4>" in user.log.read_text())
    user.configure("budget: 10")
    assert user.json("prompt")["budget"] == 10
    wait_for(lambda: user.http("/v1/status")[1]["reloads"])
