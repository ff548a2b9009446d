import json
import os
import subprocess
from pathlib import Path

import pytest
from scratch import COMMAND, wait_for, write

NOBODY = 65534
needs_root = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as a second user")


@needs_root
def test_another_user_is_kept_out_by_the_mode_and_then_by_the_uid(user):
    user.skill("private")
    user.serve()
    Path(user.socket).parent.chmod(0o755)

    def curl(path):
        command = ["curl", "-sS", "--unix-socket", user.socket, f"http://localhost{path}"]
        return subprocess.run(command, user=NOBODY, group=NOBODY, extra_groups=[], cwd="/", capture_output=True)

    assert curl("/v1/prompt").returncode == 7
    Path(user.socket).chmod(0o666)
    for path in ("/v1/prompt", "/v1/events"):
        assert json.loads(curl(path).stdout)["error"]["code"] == "forbidden"


@needs_root
def test_a_socket_that_another_user_owns_is_neither_asked_nor_taken(user):
    user.skill("mine")
    daemon = user.serve()
    os.chown(user.socket, NOBODY, NOBODY)
    result = user.run("prompt")
    assert "Does mine." in result.stdout
    assert "another user owns it" in result.stderr
    assert "another user owns it" in user.run("doctor", code=1).stdout
    daemon.kill()
    daemon.wait()
    assert "another user owns the socket" in user.run("serve", code=1).stderr


def test_a_live_socket_is_kept_and_a_dead_one_is_taken_over(user, status):
    first = user.serve()
    assert "already listening" in user.run("serve", code=1).stderr
    assert status()["pid"] == first.pid
    first.kill()
    first.wait()
    assert user.serve().pid == status()["pid"]


def test_a_file_in_the_sockets_place_is_left_alone(user):
    write(user.socket, "notes")
    assert "not a socket" in user.run("serve", code=1).stderr
    assert Path(user.socket).read_text() == "notes"


def test_clients_find_the_daemon_whatever_their_runtime_folder(user):
    runtime = Path(user.env.pop("OPENSKILLD_SOCKET")).parent
    (other := runtime / "other").mkdir()
    user.socket = str(runtime / "openskilld.sock")
    user.serve(env={"XDG_RUNTIME_DIR": str(runtime)})
    for env in ({}, {"XDG_RUNTIME_DIR": str(other)}):
        assert user.json("status", env=env)["socket"] == user.socket
    assert user.socket in user.run("serve", env={"XDG_RUNTIME_DIR": str(other)}, code=1).stderr


def test_a_stopping_daemon_leaves_a_later_ones_socket(user, status):
    first = user.serve()
    for path in (user.socket, f"{user.socket}.lock"):
        os.unlink(path)
    second = user.serve()
    first.terminate()
    first.wait(30)
    assert status()["pid"] == second.pid


def test_of_daemons_that_start_together_one_survives(user, status):
    daemons = [subprocess.Popen([COMMAND, "serve"], env=user.env, stderr=subprocess.DEVNULL) for _ in range(3)]
    try:
        wait_for(lambda: [daemon.poll() for daemon in daemons].count(1) == 2)
        wait_for(lambda: user.run("status", code=None).returncode == 0)
        assert [daemon.pid for daemon in daemons if daemon.poll() is None] == [status()["pid"]]
    finally:
        for daemon in daemons:
            daemon.terminate()
            daemon.wait(30)
