"""The package as users get it: installed outside the checkout, with only what it declares."""

import shutil
import subprocess

import pytest
import scratch
from scratch import PROJECT
from scratch_env import ScratchEnv

from openskilld.cli.main import COMMANDS


@pytest.fixture(params=["wheel", "git"])
def installed(request, user, monkeypatch):
    source = user.folder / "source"
    shutil.copytree(PROJECT, source, ignore=shutil.ignore_patterns(".git", ".venv", ".*cache", "tests", "__pycache__"))
    env = ScratchEnv(user.folder / "env")
    if request.param == "wheel":
        env.pip("wheel", "--no-build-isolation", "--no-deps", "--wheel-dir", user.folder, source)
        env.install(*user.folder.glob("*.whl"))
    else:
        for arguments in (["init"], ["add", "--all"], ["commit", "--message=Release"]):
            identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
            subprocess.run(["git", *identity, *arguments], cwd=source, env=user.env, check=True, capture_output=True)
        env.install(f"git+file://{source}")
    shutil.rmtree(source)
    monkeypatch.setattr(scratch, "COMMAND", env.command)
    return env


def test_it_installs_its_units_and_serves_its_bundled_skills(user, manager, installed):
    user.site_config_file.unlink()
    user.run("service", "install")
    unit = user.home / ".config/systemd/user/openskilld.service"
    assert f"\nExecStart={installed.command} serve\n" in unit.read_text()
    assert user.json("status")["running"]
    bundled = sorted(folder.name for folder in (PROJECT / "openskilld/discovery/sources/bundled").iterdir())
    block = user.http("/v1/prompt")[1]
    assert block["full"] == bundled and f"{installed.site}/openskilld/discovery/sources/bundled/" in block["text"]
    user.run("service", "uninstall")

    imports = "; ".join(f"import_module('openskilld.cli.commands.{name}')" for name in COMMANDS)
    subprocess.run([installed.python, "-I", "-c", f"from importlib import import_module; {imports}"], check=True)
    assert data_files(installed.site) >= data_files(PROJECT)


def data_files(folder):
    files = (path for path in (folder / "openskilld").rglob("*") if path.is_file())
    return {path.relative_to(folder) for path in files if path.suffix not in (".py", ".pyc")}
