"""The plugin in plugins/openskilld-conda-forge, installed into an environment of its own."""

import os
import site
import subprocess
import sys
import sysconfig

import pytest
import scratch
from scratch import PROJECT, write

from openskilld.login import Login

NETWORK = Login.of(os.environ).network


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    """An `openskilld` whose environment has the plugin, and borrows everything else from ours."""
    folder = tmp_path_factory.mktemp("environment")
    python = folder / "bin/python"
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    borrow = "".join(f"import site; site.addsitedir({each!r})\n" for each in site.getsitepackages())
    write(f"{sysconfig.get_path('purelib', vars={'base': folder})}/borrowed.pth", borrow)
    offline = ["--no-index", "--no-build-isolation", "--no-deps"]
    subprocess.run([python, "-m", "pip", "install", *offline, PROJECT / "plugins/openskilld-conda-forge"], check=True)
    return str(write(folder / "bin/openskilld", f'#!/bin/sh\nexec {python} -m openskilld "$@"\n', 0o755))


@pytest.fixture(autouse=True)
def with_plugin(command, installs, user, monkeypatch):
    monkeypatch.setattr(scratch, "COMMAND", command)
    installs.set(PATH=str(user.bin), **NETWORK)


def test_jq_from_conda_forge_can_be_run(installs, user):
    installs.use_real("micromamba")
    installs.skill("json", {"method": "brew", "package": "jq"}, bins=["jq"])
    user.configure("skills: {json: {install: [{kind: conda-forge, package: jq}]}}")
    assert [step["state"] for step in user.json("why", "json")["install"]["steps"]] == ["needs_install"]
    user.run("install", "json", "--yes", timeout=600)
    assert user.run("exec", "json", "--", "jq", ".a + 1", input='{"a": 41}').stdout == "42\n"
    [record] = user.json("why", "json")["install"]["installed"]
    assert record["version"] in user.run("exec", "json", "--", "jq", "--version").stdout and record["version"]
    user.run("uninstall", "json")
    assert installs.left_behind() == []


def test_it_runs_unasked_only_where_the_config_says_so(installs, user):
    user.tool("micromamba")
    installs.skill("tool", {"conda": "greet>=1"})
    user.configure("install: {also: [conda-forge]}")
    assert [step["state"] for step in user.json("why", "tool")["install"]["steps"]] == ["automatic"]


def test_no_recipe_can_choose_another_channel_or_a_file(installs, user):
    user.tool("micromamba")
    packages = ["other::greet", "greet[channel=other]", "greet.yml", "https://example.com/greet.conda", "--file"]
    installs.skill("tool", {"conda": "greet", "channel": "other"}, *({"conda": package} for package in packages))
    story = user.json("why", "tool")["install"]
    assert (story["steps"], len(story["unusable"])) == ([], 6)
