import hashlib
import json
import os
import shutil
import socket
import threading
from pathlib import Path

import pytest
from registry import Registry, tar
from scratch import gate, write, write_skill

from openskilld.api.app import App
from openskilld.engine.caller import Caller
from openskilld.features.install.perform import Attempt
from openskilld.features.install.plan import plan
from openskilld.features.install.step import by_recipe
from openskilld.settings.login import Login

NETWORK = Login.of(os.environ).network

# An installer as a plugin would write it. It is inert, and runs the script that the test has put on PATH.
QUICK = """
from openskilld.plugin import hookimpl
from openskilld.features.install.installer import Installer

class Quick(Installer):
    name = program = "quick"

    def is_inert(self, recipe):
        return True

    def commands(self, job):
        return [[job.program, job.prefix, *job.recipe.packages]]

@hookimpl
def register_installers():
    return [Quick()]
"""
MAKE_TOOL = 'mkdir -p "$1/bin"; printf "#!/bin/sh\\necho hello from $2\\n" > "$1/bin/$2"; chmod +x "$1/bin/$2"'


class Installs:
    """Writes skills with recipes, and plans and installs for them in this process, as the daemon would."""

    def __init__(self, user, monkeypatch):
        self.user = user
        self.data = user.home / ".local/share/openskilld"
        self.calls = user.folder / "calls"
        self._monkeypatch = monkeypatch
        for name in [name for name in os.environ if name.upper().startswith(("PIP_", "NPM_", "UV_", "GO", "CARGO_"))]:
            monkeypatch.delenv(name)
        for name in [name for name in os.environ if name.upper().endswith("_PROXY")]:
            monkeypatch.delenv(name)
        self._real_path = os.environ["PATH"]
        self.set(PATH=user.env["PATH"])

    def set(self, **variables):
        self.user.env |= variables
        for name, value in variables.items():
            self._monkeypatch.setenv(name, value)

    def use_real(self, *programs):
        for program in programs:
            (self.user.bin / program).symlink_to(
                shutil.which(program, path=self._real_path) or pytest.skip(f"{program} is not installed")
            )

    def use_quick(self, before="", after=""):
        write(self.user.config_file.parent / "plugins/quick.py", QUICK)
        self.user.tool("quick", f'echo "$2" >> {self.calls}\n{before}\n{MAKE_TOOL}\n{after}')

    def use_brew(self):
        """A stand-in, which installs onto PATH as the real one does."""
        install = f'shift; set -- {self.user.folder} "$1"; {MAKE_TOOL}'
        cases = f'install) {install};; uninstall) rm {self.user.bin}/"$2";; list) echo "$3 4.5"; exit;;'
        self.user.tool("brew", f'given="$*"; case "$1" in {cases} esac; echo "$given" >> {self.calls}')

    def called(self):
        return self.calls.read_text().splitlines() if self.calls.exists() else []

    def skill(self, name, *recipes, bins=("greet",), root=None, **block):
        extra = gate(**{"requires": {"bins": list(bins)}, "install": list(recipes), **block})
        return write_skill(root or self.user.personal, name, extra=extra)

    def catalog(self):
        return App().engine.catalog(Caller(str(self.user.workspace)))

    def plan(self):
        return plan(self.catalog())

    def states(self):
        return {name: [step.state for step in need.steps] for name, need in self.plan().items()}

    def attempts(self, stop=None):
        catalog = self.catalog()
        steps = by_recipe(step for need in plan(catalog).values() for step in need.steps)
        return [Attempt(catalog, each, stop=stop or threading.Event()) for each in steps.values()]

    def run(self):
        """The entry for the one recipe that is planned."""
        [attempt] = self.attempts()
        return attempt.run()

    def state(self, name):
        return self.user.http("/v1/why", name=name, workspace=self.user.workspace)[1].get("state")

    def output(self, name, binary="greet"):
        return self.user.run("exec", name, "--", binary).stdout.strip()

    def has_ended(self, pid_file):
        pid = (self.user.folder / pid_file).read_text().strip()
        try:
            return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("Z")
        except OSError:
            return True

    def left_behind(self):
        return [path for folder in ("builds", "tools", "bin", "packages") for path in Path(self.data, folder).glob("*")]


@pytest.fixture
def installs(user, monkeypatch):
    return Installs(user, monkeypatch)


@pytest.fixture
def registry(installs):
    registry = Registry()
    installs.set(**registry.environment)
    yield registry
    registry.close()


@pytest.fixture
def channel(installs, registry):
    """Adds a package to a conda-forge of our own. By default it has a binary of its name, which greets."""
    installs.set(CONDA_CHANNEL_ALIAS=registry.url)
    packages = {}

    def add(name, files=None, version="1.2.3", **fields):
        files = {f"bin/{name}": f"#!/bin/sh\necho hello from {name} {version}\n", **(files or {})}
        index = {"name": name, "version": version, "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
        paths = [{"_path": path, "path_type": "hardlink"} for path in files]
        info = {"info/index.json": index, "info/paths.json": {"paths": paths, "paths_version": 1}}
        content = tar(files | {path: json.dumps(value) for path, value in info.items()}, "bz2")
        registry.serve(f"/conda-forge/noarch/{(file := f'{name}-{version}-0.tar.bz2')}", content)
        packages[file] = index | {"size": len(content), "sha256": hashlib.sha256(content).hexdigest(), **fields}
        registry.serve("/conda-forge/noarch/repodata.json", json.dumps({"packages": packages}))

    return add


@pytest.fixture
def conda_forge(installs):
    """The real one."""
    try:
        socket.getaddrinfo("conda.anaconda.org", 443)
    except OSError:
        pytest.skip("conda-forge cannot be reached")
    certificates = {name: value for name, value in NETWORK.items() if "CERT" in name.upper()}
    installs.set(CONDA_CHANNEL_ALIAS="", **certificates)
