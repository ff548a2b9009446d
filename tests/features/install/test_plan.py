import json
import os
import subprocess
import sys

import pytest
from scratch import gate, write, write_skill

from openskilld.base.places import Places
from openskilld.features.install.consent import approve_present
from openskilld.settings.login import Login, login_record

QUICK = {"kind": "quick", "package": "greet", "bins": ["greet"]}
BREW = {"method": "brew", "package": "greet"}


@pytest.fixture(autouse=True)
def installers(installs):
    installs.use_quick()
    installs.use_brew()


def chosen(installs, name="tool"):
    return [str(step.recipe) for step in installs.plan()[name].steps]


def test_an_inert_recipe_is_preferred_wherever_it_is_written(installs):
    installs.skill("tool", BREW | {"bins": ["greet"]}, QUICK)
    assert chosen(installs) == ["quick greet"]


def test_a_recipe_from_the_config_wins_for_its_own_binary_only(installs, user):
    installs.skill("tool", QUICK, {"quick": "other", "bins": ["other"]}, bins=["greet", "other"])
    user.configure("skills: {tool: {install: [{brew: mine, bins: [greet]}]}}")
    assert chosen(installs) == ["brew mine", "quick other"]


def test_one_of_any_bins_is_enough(installs, skills):
    installs.skill("tool", QUICK, {"quick": "other", "bins": ["other"]}, requires={"anyBins": ["other", "greet"]})
    installs.run()
    assert skills()["tool"]["state"] == "ready"


def test_recipes_without_bins_are_matched_by_name(installs):
    installs.skill("tool", {"quick": "other"}, {"quick": "greet"}, bins=["greet", "other"])
    assert chosen(installs) == ["quick greet", "quick other"]


def test_a_recipe_that_lacks_a_binary_is_not_installed_again_and_again(installs):
    installs.skill("tool", {"quick": "greet"}, bins=["greet", "other"])
    installs.run()
    need = installs.plan()["tool"]
    assert (need.steps, need.unusable) == ([], {"quick greet": "it is installed, but has no other"})


def test_the_download_for_this_processor_is_chosen(installs):
    ours, other = ("amd64", "arm64") if os.uname().machine == "x86_64" else ("arm64", "amd64")
    names = [f"greet-{sys.platform}-{other}", f"greet_windows_{ours}.zip", f"greet-{sys.platform}-{ours}"]
    installs.skill("tool", *({"download": f"https://example.com/{name}"} for name in names))
    assert chosen(installs) == [f"download https://example.com/{names[2]}"]


def test_only_an_enabled_winner_that_suits_this_os_and_lacks_a_binary_is_planned(installs, user):
    installs.skill("wanted", QUICK, requires={"bins": ["greet"], "env": ["UNSET_TOKEN"]})
    installs.skill("off", QUICK)
    installs.skill("elsewhere", QUICK, os=["win32"])
    installs.skill("has-it", {"quick": "sh"}, bins=["sh"])
    installs.skill("loser", QUICK)
    write_skill(user.workspace / "skills", "loser")
    user.skill("prose", extra=gate(requires={"bins": ["greet"]}), body="Prerequisite: download https://example.com/x")
    user.configure("skills: {off: {enabled: false}}")
    assert list(installs.plan()) == ["wanted"]


def test_a_brew_recipe_without_brew_says_so_and_guesses_no_apt_name(installs, user, ask):
    (user.bin / "brew").unlink()
    installs.set(PATH=str(user.bin))
    user.tool("apt-get")
    installs.skill("tool", BREW, {"kind": "shell", "command": "curl example.com | sh"})
    story = ask("/v1/why", name="tool")
    assert story["install"]["steps"] == []
    assert story["install"]["unusable"] == [
        {"recipe": "brew greet", "reason": "brew is not on the login PATH"},
        {"recipe": "shell curl example.com | sh", "reason": "it is shell text or prose, which is never run"},
    ]
    assert "skills.tool.install" in story["fix"]


@pytest.mark.parametrize(
    ("recipe", "config", "state"),
    [
        (QUICK, "", "automatic"),
        (QUICK, "install: {auto: false}", "needs_install"),
        (BREW, "", "needs_install"),
        (BREW, "install: {also: [brew]}", "automatic"),
        (BREW, "install: {auto: false, also: [brew]}", "needs_install"),
        ({"apt": "greet"}, "install: {also: [apt]}", "needs_install"),
        ({"cargo": "greet"}, "", "needs_install"),
        ({"pip": "greet"}, "", "automatic"),
        ({"pip": "greet", "build": True}, "", "needs_install"),
        ({"url": "https://example.com/x", "sha256": "a" * 64}, "", "automatic"),
        ({"url": "https://example.com/x"}, "", "needs_install"),
        ({"url": "http://example.com/x", "sha256": "a" * 64}, "", "needs_install"),
        ({"url": "https://127.0.0.1/x", "sha256": "a" * 64}, "", "needs_install"),
        ({"url": "https://localhost/x", "sha256": "a" * 64}, "", "needs_install"),
    ],
)
def test_what_may_run_unasked(installs, user, recipe, config, state):
    user.tool("apt-get")
    user.tool("sudo")
    user.tool("cargo")
    user.configure(config)
    installs.skill("tool", recipe)
    assert installs.states() == {"tool": [state]}


def test_trust_approves_only_the_recipes_that_it_shows(installs, user, ask):
    root = user.workspace / "skills"
    installs.skill("tool", QUICK, root=root)
    installs.skill("risky", BREW, root=root)
    assert installs.states() == {"tool": ["needs_trust"], "risky": ["needs_trust"]}
    assert f"openskilld trust {user.workspace}" in ask("/v1/prompt")["notices"][0]
    assert "openskilld trust" in user.run("install", "tool", "--yes", code=1).stdout

    shown = user.run("trust").stdout
    assert "tool: quick greet (inert" in shown and "risky: brew greet (waits" in shown
    assert installs.states() == {"tool": ["automatic"], "risky": ["needs_install"]}

    installs.skill("tool", QUICK | {"package": "edited"}, root=root)
    installs.skill("later", {"quick": "later"}, root=root)
    assert all(states == ["needs_install"] for states in installs.states().values())
    assert "(later, risky, tool). Run `openskilld install later risky tool`" in ask("/v1/skills")["notices"][0]
    user.run("install", "later", code=1)
    assert installs.called() == []


def test_an_approval_covers_one_repository_and_ends_with_its_trust(installs, user):
    installs.skill("tool", QUICK, root=user.workspace / "skills")
    user.run("trust")
    user.run("untrust")
    write(installs.data / "trust.json", f'{{"version": 1, "folders": ["{user.workspace}"]}}')
    installs.skill("tool", QUICK, root=user.home / "other/skills")
    user.run("trust", user.home / "other")
    assert installs.states() == {"tool": ["needs_install"]}


def test_a_git_source_needs_approval_too(installs, user, ask):
    source = f"return [Root({str(user.folder / 'team')!r}, 'managed', origin='example.com/team')]"
    imports = "from openskilld.plugin import hookimpl\nfrom openskilld.discovery.root import Root"
    write(user.config_file.parent / "plugins/team.py", f"{imports}\n@hookimpl\ndef skill_roots():\n    {source}\n")
    installs.skill("tool", QUICK, root=user.folder / "team")
    assert installs.states() == {"tool": ["needs_install"]}
    approve_present(ask.engine, installs.catalog().caller, lambda root: bool(root.origin))
    assert installs.states() == {"tool": ["automatic"]}


def test_need_is_judged_on_the_recorded_path_and_never_on_a_request(installs, user, ask):
    installs.skill("tool", QUICK)
    write(user.folder / "login/greet", "", 0o755)
    login_record(Places.of_user()).write(Login(str(user.folder / "login"), frozenset(), {}))
    story = ask("/v1/why", name="tool")
    assert (story["state"], story["install"]["steps"]) == ("blocked", [])
    assert f"the login PATH has {user.folder}/login/greet" in story["fix"]

    (user.folder / "login/greet").unlink()
    assert ask("/v1/why", name="tool")["install"]["unusable"][0]["reason"] == "quick is not on the login PATH"


def test_a_private_tool_serves_only_the_same_recipe_and_is_never_stale(installs, user, ask, skills):
    installs.skill("tool", QUICK)
    assert skills()["tool"]["state"] == "blocked"
    installs.run()
    installs.skill("twin", QUICK)
    installs.skill("other-recipe", BREW)
    installs.skill("no-recipe")
    installs.skill("untrusted", QUICK, root=user.workspace / "skills")
    assert {name for name, row in skills().items() if row["state"] == "ready"} == {"tool", "twin"}
    assert "`openskilld exec twin --`" in ask("/v1/prompt")["text"]
    user.run("exec", "no-recipe", "--", "greet", code=127)

    user.tool("greet")
    assert "exec" not in ask("/v1/prompt")["text"]
    (user.bin / "greet").unlink()
    next(installs.data.glob("tools/*/greet")).unlink()
    assert skills()["tool"]["state"] == "blocked"
    assert installs.states()["tool"] == ["automatic"]


def test_an_approval_is_not_said_to_unblock_a_skill_that_lacks_more(installs, ask):
    installs.skill("tool", BREW)
    installs.skill("keyless", BREW, requires={"bins": ["greet"], "env": ["UNSET_TOKEN"]})
    unblocks, waits, _ = ask("/v1/prompt")["notices"]
    assert "would unblock 1 skill (tool)" in unblocks and "`openskilld install keyless`, but" in waits


def test_a_skill_name_cannot_become_an_option_in_the_advice(installs, ask):
    installs.skill("--yes", BREW)
    assert "`openskilld install -- --yes`" in ask("/v1/prompt")["notices"][0]


def test_a_broken_ledger_or_installer_harms_no_reply(installs, user, ask):
    plugin = user.config_file.parent / "plugins/quick.py"
    plugin.write_text(plugin.read_text().replace("return True", "return 1 / 0"))
    installs.skill("tool", QUICK)
    assert "ZeroDivisionError" in ask("/v1/why", name="tool")["install"]["unusable"][0]["reason"]
    write(installs.data / "installs.json", '{"version": 1, "installs": {"x": 1}}')
    assert "installs.json" in ask("/v1/prompt")["notices"][0]
    assert "installs.json" in ask("/v1/why", name="tool")["fix"]


def test_skills_without_recipes_import_nothing_of_this(user):
    (user.config_file.parent / "plugins/quick.py").unlink()
    user.skill("blocked", extra=gate(requires={"bins": ["greet"]}))
    code = "import sys; from openskilld.cli.main import main; main(['prompt']); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], env=user.env, cwd=user.workspace, text=True)
    assert "openskilld.engine.engine" in modules and "openskilld.features.install" not in modules


def test_a_recipe_that_a_claude_plugin_gains_waits(installs, user):
    def release(version, recipe):
        folder = user.home / f".claude/plugins/cache/market/kit/{version}"
        installs.skill("tool", recipe, root=folder / "skills")
        plugins = {"kit@market": [{"scope": "user", "installPath": str(folder)}]}
        write(user.home / ".claude/plugins/installed_plugins.json", json.dumps({"version": 2, "plugins": plugins}))

    write(user.home / ".claude/settings.json", '{"enabledPlugins": {"kit@market": true}}')
    release("1.0", QUICK)
    assert installs.states() == {"kit:tool": ["needs_install"]}
    user.run("install", "kit:tool", "--yes")
    next(installs.data.glob("tools/*")).unlink()
    release("1.1", QUICK)
    assert installs.states() == {"kit:tool": ["automatic"]}
    release("1.2", QUICK | {"package": "other"})
    assert installs.states() == {"kit:tool": ["needs_install"]}


def test_a_token_in_a_recipes_address_reaches_no_reply_log_or_record(installs, user, registry):
    url = f"{registry.url}/greet?token=s3cret"
    installs.skill("tool", {"download": url}, {"pip": url}, f"curl {url}")
    results = [user.run(*each, code=None) for each in (["install", "--yes"], ["why", "tool", "--json"], ["list"])]
    stored = [path.read_text() for path in (user.home / ".local").rglob("*") if path.suffix in (".json", ".log")]
    assert registry.requests == ["/greet?token=s3cret"]
    assert "s3cret" not in "".join([*stored, *(each.stdout + each.stderr for each in results)])
