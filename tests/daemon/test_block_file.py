"""`prompt --output` and `--watch`."""

import os
import stat
import subprocess

from scratch import COMMAND, wait_for, write


def test_the_file_stays_current_as_the_daemon_comes_and_goes(user, status):
    user.skill("first")
    file, errors = user.folder / "out/skills.md", user.folder / "errors"

    def shows(name):
        user.skill(name)
        wait_for(lambda: file.exists() and f"Does {name}." in file.read_text())
        assert file.read_text() == user.run("prompt").stdout

    command = [COMMAND, "prompt", "--watch", "--output", file]
    with errors.open("w") as log, subprocess.Popen(command, env=user.env, cwd=user.workspace, stderr=log) as watcher:
        try:
            shows("alone")
            daemon = user.serve()
            wait_for(lambda: status()["connections"]["streams"])
            shows("served")
            daemon.kill()
            shows("orphaned")
            user.configure("budgte: 1")
            wait_for(lambda: "budgte" in errors.read_text())
            user.configure("budget: 30000")
            shows("mended")
        finally:
            watcher.terminate()
    assert watcher.returncode == 0
    assert os.listdir(file.parent) == ["skills.md"]


def test_the_file_is_replaced_whole_and_only_when_it_differs(user):
    user.skill("a")
    target = write(user.folder / "target", "old", 0o640)
    (link := user.workspace / "link").symlink_to(target)
    with target.open() as reader:
        user.run("prompt", "--output", "link")
        assert reader.read() == "old"
    written = target.stat()
    assert (link.is_symlink(), stat.S_IMODE(written.st_mode)) == (True, 0o640)
    user.run("prompt", "--output", "link")
    assert target.stat().st_mtime_ns == written.st_mtime_ns
    assert target.read_text() == user.run("prompt").stdout


def test_wrong_usage(user):
    os.mkfifo(fifo := user.folder / "fifo")
    assert "--output" in user.run("prompt", "--watch", code=2).stderr
    assert "regular file" in user.run("prompt", "--output", fifo, code=2).stderr
    assert "`budget`" in user.run("prompt", "--watch", "--output", "out", "--budget", "x", code=2).stderr
    assert fifo.is_fifo()
