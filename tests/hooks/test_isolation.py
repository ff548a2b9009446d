import os

import pytest
from scratch import gate, write, write_skill

from openskilld.base.errors import OpenskilldError

HEAD = "from openskilld.plugin import *\n"


def plugin(user, name, source):
    return write(user.config_file.parent / f"plugins/{name}.py", HEAD + source)


def hook(signature, body):
    return f"@hookimpl\ndef {signature}:\n    {body}\n"


def failures(ask):
    return {row["name"]: row["error"] for row in ask("/v1/plugins")["plugins"] if row["state"] == "failed"}


@pytest.mark.parametrize(
    ("source", "error"),
    [
        ("def broken(:", "SyntaxError"),
        ("import no_such_module", "ModuleNotFoundError"),
        ("raise SystemExit(3)", "SystemExit"),
        ("def skill_roots(): pass", "implements no hook"),
        (hook("skill_rots()", "pass"), "unknown hook 'skill_rots'"),
        (hook("skill_roots(ctx)", "pass"), "ctx"),
        ("@hookimpl(wrapper=True)\ndef check_skill(): yield", "none can wrap"),
        (hook("skill_roots()", "return 1 / 0"), "ZeroDivisionError"),
        (hook("skill_roots()", "return ['relative']"), "absolute path"),
        (hook("register_formats()", "return [42]"), "AttributeError"),
        (hook("register_installers()", "raise SystemExit"), "SystemExit"),
    ],
)
def test_a_broken_plugin_is_named_and_harms_no_other(user, ask, source, error):
    write_skill(user.folder / "more", "extra")
    plugin(user, "broken", source)
    plugin(user, "sound", hook("skill_roots()", f"return '{user.folder}/more'"))
    assert ask("/v1/prompt")["full"] == ["extra"]
    assert list(failures(ask)) == ["broken"] and error in failures(ask)["broken"]


def test_the_command_and_doctor_name_a_failure_that_only_the_daemon_saw(user):
    user.skill("deploy")
    plugin(user, "picky", "import sys\n" + hook("check_skill()", "assert 'serve' not in sys.argv, 'not here'"))
    user.serve()
    assert "picky\tfailed" in user.run("plugins").stdout
    assert "picky" in user.run("doctor", code=None).stdout


def test_doctor_names_a_hook_that_no_request_has_needed_yet(user):
    plugin(user, "unused", hook("register_agents()", "1 / 0"))
    assert "Plugin unused failed" in user.run("doctor", code=None).stdout


def test_a_late_failure_reaches_the_list(user, ask):
    user.skill("deploy")
    plugin(user, "late", "class Broken: name = rank = 'broken'\n" + hook("register_rankers()", "return [Broken()]"))
    assert ask("/v1/skills")["notices"] == []
    assert ask("/v1/search", query="deploy")["results"][0]["name"] == "deploy"
    assert "Plugin late failed" in ask("/v1/skills")["notices"][0]


def test_a_failing_gate_blocks_only_the_skill_that_it_failed_on(user, skills):
    user.skill("good")
    user.skill("bad")
    plugin(user, "picky", hook("check_skill(skill)", "assert skill.name == 'good'"))
    assert {name: row["state"] for name, row in skills().items()} == {"good": "ready", "bad": "blocked"}
    assert "picky" in skills()["bad"]["reason"]


def test_a_failing_format_is_blamed_and_leaves_the_others(user, ask):
    user.skill("deploy")
    plugin(user, "odd", hook("register_formats()", "return Format('odd', lambda *_: 1 / 0, lambda *_: '')"))
    with pytest.raises(OpenskilldError, match=r"Plugin odd failed \(ZeroDivisionError"):
        ask("/v1/prompt", format="odd")
    assert ask("/v1/prompt")["full"] == ["deploy"]


def test_a_file_is_reloaded_at_once_even_when_its_size_stays(user, skills):
    user.skill("deploy")
    for word in ("one", "two", "six"):
        file = plugin(user, "gate", hook("check_skill()", f"return '{word}'"))
        assert skills()["deploy"]["reason"] == word
    file.unlink()
    assert skills()["deploy"]["state"] == "ready"


def test_what_is_no_file_is_named(user, ask):
    folder = plugin(user, "_ignored", "1 / 0").parent
    (folder / "folder.py").mkdir()
    (folder / "dangling.py").symlink_to("nothing")
    os.mkfifo(folder / "pipe.py")
    assert set(failures(ask)) == {"folder", "dangling", "pipe"}
    assert "not a regular file" in failures(ask)["pipe"]


def test_printing_does_not_reach_the_block(user):
    user.skill("deploy")
    block = user.run("prompt").stdout
    plugin(user, "chatty", "print('loading')\n" + hook("check_skill()", "print('checking')"))
    result = user.run("prompt")
    assert (result.stdout, result.stderr) == (block, "loading\nchecking\n")


def test_a_package_in_the_current_folder_is_never_loaded(user, ask, monkeypatch):
    write(user.workspace / "local-1.dist-info/entry_points.txt", "[openskilld]\nlocal = no_such_module\n")
    monkeypatch.syspath_prepend(user.workspace)
    monkeypatch.chdir(user.workspace)
    assert failures(ask) == {}
    monkeypatch.chdir("/")
    ask.engine.settings.reload()
    assert list(failures(ask)) == ["local"]


GATE = hook("check_skill(skill)", "return []")


@pytest.mark.parametrize(
    "source", [f"import no_such_module\n{GATE}", f"{GATE}def broken(:", hook("check_skill(skil)", "pass")]
)
def test_a_gate_that_does_not_load_blocks_the_skills_that_count_on_one(user, skills, source):
    user.skill("plain", extra=gate(requires={"bins": ["sh"]}))
    user.skill("anyway", extra=gate(always=True, requires={"files": ["x"]}))
    user.skill("needy", extra=gate(requires={"files": ["x"]}))
    plugin(user, "files", source)
    rows = skills()
    assert {name for name, row in rows.items() if row["state"] != "ready"} == {"needy"}
    assert "plugin files failed" in rows["needy"]["reason"] and "`requires.files`" in rows["needy"]["reason"]
    for harmless in (GATE, "import no_such_module\n" + hook("register_formats()", "pass")):
        plugin(user, "files", harmless)
        assert skills()["needy"]["state"] == "ready"


@pytest.mark.parametrize(
    ("listed", "source", "state"),
    [("odd.py", GATE, "blocked"), ("odd.py", "", "ready"), ("editable.pth", "", "blocked")],
)
def test_so_does_a_package_unless_its_text_shows_no_gate(user, skills, monkeypatch, listed, source, state):
    site = user.folder / "site-packages"
    write(site / "odd.py", f"import no_such_module\n{source}")
    write(site / "odd-1.dist-info/entry_points.txt", "[openskilld]\nodd = odd\n")
    write(site / "odd-1.dist-info/RECORD", f"{listed},,\n")
    monkeypatch.syspath_prepend(site)
    user.skill("needy", extra=gate(requires={"files": ["x"]}))
    assert skills()["needy"]["state"] == state
