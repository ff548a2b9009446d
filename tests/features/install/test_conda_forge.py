"""The plugin in plugins/openskilld-conda-forge, installed into an environment of its own."""

import os

import pytest
import scratch
from scratch import PROJECT
from scratch_env import ScratchEnv

from openskilld.settings.login import Login

NETWORK = Login.of(os.environ).network


@pytest.fixture(scope="module")
def command(tmp_path_factory):
    env = ScratchEnv(tmp_path_factory.mktemp("environment"))
    env.install(PROJECT, PROJECT / "plugins/openskilld-conda-forge")
    return env.command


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
