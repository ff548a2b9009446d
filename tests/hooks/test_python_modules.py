"""plugins/openskilld-python-modules, installed with pip beside a running daemon."""

import shutil
import sys
import venv

import pytest
import scratch
from scratch import PROJECT, User, gate, write
from scratch_env import ScratchEnv

VERSION = f"{sys.version_info.major}.{sys.version_info.minor}"


@pytest.fixture(scope="module")
def owner(tmp_path_factory):
    """One daemon for all these tests. It is already running when the plugin is installed."""
    env, owner = ScratchEnv(tmp_path_factory.mktemp("env"), "packaging"), User(tmp_path_factory.mktemp("owner"))
    env.install(PROJECT)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(scratch, "COMMAND", env.command)
        owner.serve()
    try:
        env.install(PROJECT / "plugins/openskilld-python-modules")
        yield owner
    finally:
        owner.close()


@pytest.fixture
def site(tmp_path):
    """The site-packages of the caller's own environment."""
    venv.create(tmp_path / "venv", symlinks=True)
    return next(tmp_path.glob("venv/lib/*/site-packages"))


@pytest.fixture
def judge(owner, site, tmp_path):
    def judge(path=tmp_path / "venv/bin", **requires):
        if requires:
            owner.skill("needy", extra=gate(requires=requires))
        return owner.http("/v1/why", name="needy", path=path)[1]

    return judge


def test_it_is_listed(owner):
    assert "python-modules\tok\topenskilld-python-modules 0.1.0\tcheck_skill" in owner.run("plugins").stdout


def test_it_judges_the_callers_python_and_is_never_stale(judge, site, tmp_path):
    verdict = judge(pip=["PyYAML>=6"])  # which the daemon's own Python has
    assert (verdict["state"], verdict["missing"]["python"]) == ("blocked", ["PyYAML>=6"])
    assert f"{tmp_path}/venv/bin/python3 -m pip install 'PyYAML>=6'" in verdict["fix"]
    old = write(site / "pyyaml-5.4.dist-info/METADATA", "").parent
    assert judge()["state"] == "blocked"
    new = old.rename(site / "pyyaml-6.0.1.dist-info")
    assert judge()["state"] == "ready"
    shutil.rmtree(new)
    assert judge()["state"] == "blocked"


def test_modules_are_found_without_running_anything(judge, site, tmp_path):
    trap = f"open('{tmp_path}/ran', 'w')"
    write(tmp_path / "src/shapes/__init__.py", trap)
    write(site / "shapes.pth", f"import os; {trap}\n{tmp_path}/src\n")
    assert judge(python_modules=["json", "shapes", "shapes.round"])["missing"]["python"] == ["shapes.round"]
    write(tmp_path / "src/shapes/round.py", trap)
    assert judge()["state"] == "ready"
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("requires", "state"),
    [
        *(({"python": text}, "ready") for text in (">=3.10", "3.9+", VERSION, ">=3.8, <4", "3.x", "true")),
        *(({"python": text}, "blocked") for text in ("3.99", "<3", ">=soon", "absent", ["absent"])),
        ({"python": {"version": ">=3.8", "packages": ["here"]}}, "ready"),
        ({"pip": "here >= 1, here[a,b]<2"}, "ready"),
        ({"pip": "here absent"}, "blocked"),
        ({"pythonPackages": {"here": "2.0"}}, "blocked"),
        ({"pip": ["absent; python_version < '3'"]}, "ready"),
        ({"pip": ["--index-url=x"]}, "blocked"),
        ({"npm": ["absent"]}, "ready"),
    ],
)
def test_requirements_as_people_write_them(owner, judge, site, requires, state):
    (site / "here-1.5.dist-info").mkdir()
    assert judge(**requires)["state"] == state
    assert owner.http("/v1/status")[1]["notices"] == []


def test_a_shim_is_run_only_from_the_login_path(owner, judge, site, tmp_path):
    (site / "here-1.5.dist-info").mkdir()
    script = f'#!/bin/sh\n: > {tmp_path}/ran\nexec {tmp_path}/venv/bin/python3 "$@"\n'
    stranger = write(tmp_path / "shims/python3", script, 0o755)
    assert "cannot tell which Python" in judge(stranger.parent, pip=["here"])["reason"]
    assert not (tmp_path / "ran").exists()
    write(owner.bin / "python3", script, 0o755)
    assert judge(owner.bin)["state"] == "ready"
    assert judge("/nowhere")["reason"] == "needs python3 on PATH"
