import os
import shutil
import subprocess
import sys

import pytest
from registry import Registry
from scratch import write, write_skill


class Scripts:
    """Skills with files, for a user whose Python has no packages and whose registries are on loopback."""

    def __init__(self, user, registry):
        self.user, self.registry = user, registry
        self.data = user.home / ".local/share/openskilld"
        self.venv = user.folder / "venv"
        self.site = self.venv / f"lib/python3.{sys.version_info.minor}/site-packages"
        subprocess.run([sys.executable, "-m", "venv", "--without-pip", self.venv], check=True)
        user.env |= registry.environment | {"PATH": f"{self.venv}/bin:{user.env['PATH']}"}

    def skill(self, files, name="work", root=None, **more):
        folder = write_skill(root or self.user.personal, name, **more).parent
        for file, content in files.items():
            write(folder / file, content)
        return folder

    def use_node(self):
        for program in ("node", "npm"):
            (self.user.bin / program).symlink_to(shutil.which(program) or pytest.skip(f"{program} is not installed"))

    def run(self, *command, name="work", code=0):
        return self.user.run("exec", name, "--", *command, code=code)

    def row(self, name="work"):
        return self.user.json("why", name)["libraries"]

    def closed_address(self):
        (gone := Registry()).close()
        return gone.environment["PIP_INDEX_URL"]

    def built(self):
        return [path for folder in ("builds", "tools") for path in (self.data / folder).glob("*")]


@pytest.fixture
def scripts(user, monkeypatch):
    for name in [name for name in os.environ if name.upper().startswith(("PIP_", "NPM_", "UV_"))]:
        monkeypatch.delenv(name)
    registry = Registry()
    yield Scripts(user, registry)
    registry.close()
