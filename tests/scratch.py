"""A user of our own for each test: a scratch home folder, with the real command and the real daemon."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from openskilld.client.on_demand import dismiss
from openskilld.client.wire import Connection, Unreachable

PROJECT = Path(__file__).resolve().parent.parent
COMMAND = str(Path(sys.executable).with_name("openskilld"))


def wait_for(condition, seconds=30, message="the condition"):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting for {message}"
        time.sleep(0.02)
    return value


def write(path, content, mode=None):
    path = Path(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    if mode is not None:
        path.chmod(mode)
    return path


def write_skill(root, name, description=None, extra="", body="Follow these steps."):
    """`extra` is further frontmatter. `name` may have category folders before it."""
    description = json.dumps(description or f"Does {name}.", ensure_ascii=False)
    front = f"name: {Path(name).name}\ndescription: {description}\n{extra}".rstrip()
    return write(Path(root, name, "SKILL.md"), f"---\n{front}\n---\n{body}\n")


def gate(**block):
    """Frontmatter with `block` under `metadata.openclaw`."""
    return f"metadata: {json.dumps({'openclaw': block})}"


class User:
    """The site-wide config turns off bundled skills, the daemon on demand and the model, so a test has only its own."""

    def __init__(self, folder):
        self.folder = Path(folder)
        self.home = self.folder / "home"
        self.workspace = self.home / "project"
        self.personal = self.home / ".agents/skills"
        self.bin = self.folder / "bin"
        self.config_file = self.home / ".config/openskilld/config.yaml"
        self.site_config_file = self.folder / "etc/openskilld/config.yaml"
        (self.workspace / ".git").mkdir(parents=True)
        self.bin.mkdir()
        write(self.site_config_file, "sources: {bundled: false}\ndaemon: {on_demand: false}\nsearch: {model: none}\n")
        self._sockets = tempfile.TemporaryDirectory(dir="/tmp")  # a socket's path must be short
        self.socket = f"{self._sockets.name}/socket"
        self.log = self.folder / "daemon.log"
        self.env = {
            "HOME": str(self.home),
            "PATH": f"{self.bin}:/usr/bin:/bin",
            "XDG_CONFIG_DIRS": str(self.folder / "etc"),
            "XDG_DATA_DIRS": str(self.folder / "share"),
            "OPENSKILLD_SOCKET": self.socket,
            "CONDA_CHANNEL_ALIAS": (self.folder / "channels").as_uri(),  # or a skill that lacks `gh` would fetch it
            "HF_HUB_OFFLINE": "1",  # for the tests that drop the site-wide config
        }
        self._daemons = []

    def skill(self, name, description=None, extra="", body="Follow these steps."):
        return write_skill(self.personal, name, description, extra, body)

    def configure(self, text):
        write(self.config_file, text, 0o600)

    def tool(self, name, script="exit 0"):
        return write(self.bin / name, f"#!/bin/sh\n{script}\n", 0o755)

    def run(self, *arguments, code=0, env=None, cwd=None, input="", timeout=120):
        """Runs `openskilld`, and checks its exit code unless `code` is None."""
        result = subprocess.run(
            [COMMAND, *map(str, arguments)],
            env=self.env | (env or {}),
            cwd=cwd or self.workspace,
            input=input,
            capture_output=True,
            encoding="utf-8",
            timeout=timeout,
        )
        assert "Traceback" not in result.stderr, result.stderr
        assert code is None or result.returncode == code, result.stderr
        return result

    def follow(self, script):
        """Runs a manual's commands in a shell, with the default settings, and stops at the first that fails."""
        self.site_config_file.unlink()
        (self.bin / "openskilld").symlink_to(COMMAND)
        script = f"trap 'kill $(jobs -p) 2>/dev/null || true; wait' EXIT\n{script}"
        options = {"env": self.env, "cwd": self.workspace, "stdin": subprocess.DEVNULL, "timeout": 120}
        return subprocess.run(["bash", "-exc", script], capture_output=True, text=True, **options)

    def json(self, *arguments, **options):
        return json.loads(self.run(*arguments, "--json", **options).stdout)

    def serve(self, *arguments, env=None):
        """Starts the daemon and returns its process once it answers."""
        with open(self.log, "ab") as log:
            command = [COMMAND, "serve", *arguments]
            daemon = subprocess.Popen(command, env=self.env | (env or {}), cwd="/", stdout=log, stderr=log)
        self._daemons.append(daemon)

        def answers():
            assert daemon.poll() is None, self.log.read_text()
            try:
                return self.http("/v1/status")[0] == 200
            except Unreachable:
                return False

        wait_for(answers, message="the daemon")
        return daemon

    def http(self, path, /, **keys):
        """The daemon's status and JSON."""
        connection = Connection(self.socket)
        try:
            status, body = connection.ask(
                path, {k: str(v) if isinstance(v, os.PathLike) else v for k, v in keys.items()}
            )
        finally:
            connection.close()
        return status, json.loads(body)

    def close(self):
        for daemon in self._daemons:
            daemon.terminate()
            daemon.wait(30)
        with mock.patch.dict(os.environ, OPENSKILLD_SOCKET=self.socket):
            dismiss()
        self._sockets.cleanup()
