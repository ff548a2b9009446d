"""The conda-forge installer and the table of well-known tools."""

import platform

import pytest
from scratch import wait_for, write

from openskilld.features.builtins import BUILT_IN
from openskilld.features.install.choice import installer_for
from openskilld.hooks.registry import Plugins
from openskilld.pipeline.known_tools import known_tools, table_recipes
from openskilld.skill.recipe import read_recipes


@pytest.fixture(autouse=True)
def bare_machine(installs, user):
    installs.set(PATH=str(user.bin))


def test_jq_arrives_from_the_real_conda_forge_for_a_skill_that_knows_only_brew(installs, user, conda_forge):
    installs.skill("json", {"method": "brew", "package": "jq"}, bins=["jq"])
    user.serve()
    wait_for(lambda: installs.state("json") == "ready", 300)
    assert user.run("exec", "json", "--", "jq", ".a + 1", input='{"a": 41}').stdout == "42\n"
    [record] = user.json("why", "json")["install"]["installed"]
    assert record["version"] and record["version"] in user.run("exec", "json", "--", "jq", "--version").stdout
    user.run("uninstall", "json")
    assert installs.left_behind() == []


def test_link_scripts_run_only_once_approved(installs, user, channel):
    script = f"echo > {user.folder}/ran"
    channel("helper", {"bin/.helper-post-link.sh": script})
    channel("greet", depends=["helper"])
    installs.skill("tool", {"conda": "greet"})
    assert installs.run().version == "1.2.3"

    channel("other", {"bin/.other-post-link.sh": script})
    installs.skill("tool", {"conda": "other"}, bins=["other"])
    assert installs.run().state == "not_inert"
    assert not (user.folder / "ran").exists()
    installs.set(PATH=f"{user.bin}:/usr/bin:/bin")
    assert "--link-scripts" in user.run("install", "tool", "--yes").stdout
    assert (user.folder / "ran").exists()


def test_a_package_whose_size_is_over_the_limit_is_not_even_fetched(installs, user, registry, channel):
    channel("greet", size=200 * 2**20)
    installs.skill("tool", {"conda": "greet"})
    assert "over the 500 MB" in installs.run().error
    assert not [path for path in registry.requests if "greet" in path]
    assert installs.states() == {"tool": ["needs_install"]}
    assert "700 MB or more" in user.run("install", "tool").stdout
    assert installs.output("tool") == "hello from greet 1.2.3"


def test_failures_name_their_cause(installs, user, registry, channel):
    channel("other")
    installs.skill("tool", {"conda": "greet"})
    assert "No candidates were found for greet" in installs.run().error
    installs.set(CONDA_CHANNEL_ALIAS="")
    write(user.home / ".condarc", f"channel_alias: {registry.url}\n")
    registry.close()
    assert "cannot be reached" in installs.run().error
    write(user.home / ".condarc", "channel_alias: [\n")
    assert ".condarc cannot be read" in installs.run().error
    assert installs.left_behind() == []


def test_no_recipe_can_choose_another_channel_or_a_file(installs, user):
    packages = ["other::greet", "greet[channel=other]", "greet.yml", "https://example.com/greet.conda", "--file"]
    installs.skill("tool", {"conda": "greet", "channel": "other"}, *({"conda": package} for package in packages))
    report = user.json("why", "tool")["install"]
    assert (report["steps"], len(report["unusable"])) == ([], 6)


def test_without_glibc_it_says_so(installs, monkeypatch):
    monkeypatch.setattr(platform, "libc_ver", lambda: ("", ""))
    installs.skill("tool", bins=["gh"])
    assert "need glibc" in installs.plan()["tool"].unusable["conda-forge gh"]


def test_every_entry_of_the_table_is_a_usable_recipe():
    plugins = Plugins(BUILT_IN)
    assert all(installer_for(tool.recipe, plugins) and name in tool.recipe.bins for name, tool in known_tools().items())


@pytest.mark.parametrize(
    ("binary", "own", "served"),
    [
        ("gh", None, True),
        ("rg", {"brew": "ripgrep"}, True),
        ("fd", {"kind": "apt", "package": "fd-find", "bins": ["fd"]}, True),
        ("node", {"brew": "node@22"}, True),
        ("bun", {"brew": "oven-sh/bun/bun"}, True),
        ("jq", "curl example.com/jq | sh", True),
        ("python3", {"pip": "requests", "bins": ["python3"]}, True),
        ("gh", {"brew": "someone/tap/gh"}, False),
        ("gh", {"kind": "brew", "formula": "gh", "tap": "someone/tap"}, False),
        ("gh", {"brew": "someone/tap/other"}, False),
        ("yq", {"kind": "brew", "formula": "python-yq", "bins": ["yq"]}, False),
        ("yq", {"pip": "yq"}, False),
        ("yt-dlp", {"kind": "uv", "package": "yt-dlp", "from": "git+https://example.com/fork"}, False),
        ("unheard-of", {"brew": "unheard-of"}, False),
    ],
)
def test_the_table_serves_only_the_well_known_program(binary, own, served):
    assert bool(table_recipes([binary], read_recipes([own] if own else []))) == served


def test_the_table_needs_no_approval_but_does_need_trust(installs, user):
    user.run("trust")
    installs.skill("later", bins=["gh"], root=user.workspace / "skills")
    assert installs.states() == {"later": ["automatic"]}
    user.run("untrust")
    assert installs.states() == {"later": ["needs_trust"]}


@pytest.mark.parametrize(("config", "recipe"), [("", "conda-forge gh"), ("install: {also: [brew]}", "brew gh")])
def test_brew_is_preferred_only_where_it_may_run_unasked(installs, user, config, recipe):
    installs.use_brew()
    user.configure(config)
    installs.skill("tool", {"brew": "gh"}, bins=["gh"])
    assert [str(step.recipe) for step in installs.plan()["tool"].steps] == [recipe]
