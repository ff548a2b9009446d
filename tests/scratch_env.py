"""A virtual environment for real installs, outside the checkout and with no network."""

import subprocess
import venv
from importlib.metadata import distribution
from pathlib import Path

from packaging.requirements import Requirement


class ScratchEnv:
    """It starts with openskilld's declared dependencies, `further` ones and no others, so a stray import fails."""

    def __init__(self, folder, *further):
        self.folder = Path(folder)
        venv.create(self.folder, symlinks=True)
        self.python = self.folder / "bin/python"
        self.command = str(self.folder / "bin/openskilld")
        self.site = next(self.folder.glob("lib/*/site-packages"))
        _link([*_requirements("openskilld"), "pip", *further], self.site)
        _link(["hatchling"], self.folder / "build")

    def pip(self, *arguments):
        env = {"PATH": "/usr/bin:/bin", "PYTHONPATH": str(self.folder / "build"), "HOME": str(self.folder)}
        env |= {"PIP_CONFIG_FILE": "/dev/null", "PIP_NO_INDEX": "1", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
        result = subprocess.run(
            [self.python, "-m", "pip", *arguments], env=env, cwd="/", capture_output=True, text=True
        )
        assert result.returncode == 0, result.stdout + result.stderr

    def install(self, *what):
        self.pip("install", "--no-build-isolation", "--no-compile", *what)


def _requirements(wanted):
    wanted = Requirement(wanted)
    listed = map(Requirement, distribution(wanted.name).requires or ())
    extras = [{"extra": extra} for extra in ("", *wanted.extras)]
    return [
        f"{each.name}[{','.join(sorted(each.extras))}]"
        for each in listed
        if not each.marker or any(map(each.marker.evaluate, extras))
    ]


def _link(wanted, folder):
    folder.mkdir(exist_ok=True)
    for each in wanted:
        package = distribution(Requirement(each).name)
        for top in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (folder / top).exists():
                (folder / top).symlink_to(package.locate_file(top))
        wanted += [other for other in _requirements(each) if other not in wanted]
