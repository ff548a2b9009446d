"""A later `exec` loads neither the engine nor a YAML parser, and is still never stale."""

import json
import os
import subprocess
import sys

import pytest
from hypothesis import given, strategies as st
from scratch import gate, wait_for, write, write_skill

from openskilld.base import stamps
from openskilld.client.fresh_setup import MOST_SAVED, find_out
from openskilld.client.saved_setup import question_of
from openskilld.settings.locations import locate, value_at

SHOW = ("exec", "work", "-c", 'echo "[$TOKEN]"')


def is_quick(user, *command):
    user.env["PYTHONPROFILEIMPORTTIME"] = "1"  # for later runs too, since the names of variables are part of a question
    imports = user.run(*command or SHOW).stderr.split()
    return not {"msgspec", "yaml"} & set(imports)


def saved_files(user):
    return list(user.home.glob(".local/state/openskilld/exec/*"))


@pytest.fixture
def work(user):
    user.configure("skills: {work: {env: {TOKEN: s3cret}}}")
    return user.skill("work")


def settle(user, *command):
    """A file that has only just been written is not trusted to be unchanged."""
    wait_for(lambda: is_quick(user, *command))


@pytest.mark.parametrize("daemon", [False, True])
def test_a_variable_from_the_config_is_read_in_place_and_written_nowhere(user, work, ask, daemon):
    if daemon:
        user.serve()
    settle(user)
    assert user.run(*SHOW).stdout == "[s3cret]\n"
    assert "s3cret" not in json.dumps(ask("/v1/exec", name="work"))
    holders = [path for path in user.folder.rglob("*") if path.is_file() and b"s3cret" in path.read_bytes()]
    assert holders == [user.config_file]
    user.configure('skills: {work: {env: {TOKEN: "s3\\x43ret"}}}')
    assert user.run(*SHOW).stdout == "[s3Cret]\n"


CHANGES = {
    "the config": (lambda user: user.configure("skills: {work: {env: {TOKEN: others}}}"), "[others]"),
    "the site's config": (lambda user: write(user.site_config_file, "skills: {work: {enabled: no}}"), "is disabled"),
    "a stored secret": (lambda user: user.run("secret", "set", "work", "TOKEN", input="stored"), "[stored]"),
    "the skill": (lambda user: user.skill("work", extra=gate(requires={"env": ["MORE"]})), "MORE is not set"),
    "a deletion": (lambda user: (user.personal / "work/SKILL.md").unlink(), "no skill named"),
    "a new script": (lambda user: write(user.personal / "work/a.py", "import rare"), "gives rare"),
    "a new root": (lambda user: write_skill(user.workspace / "skills", "work"), "untrusted"),
    "a new name": (lambda user: write(user.workspace / ".agents/skills/other/SKILL.md", NAMESAKE), "untrusted"),
    "a binary": (lambda user: (user.bin / "needed").unlink(), "python needed is not installed"),
    "a plugin": (lambda user: write(user.config_file.parent / "plugins/gate.py", PLUGIN), "FROM_PLUGIN is not set"),
    "a variable": (lambda user: user.env.update(XDG_CONFIG_HOME=str(user.folder / "none")), "[]"),
}
NAMESAKE = "---\nname: work\ndescription: Another.\n---\n"
PLUGIN = """
from openskilld.plugin import Lack, hookimpl

@hookimpl
def check_skill(skill, machine):
    return Lack("env", ("FROM_PLUGIN",), "needs it")
"""


@pytest.mark.parametrize("change", CHANGES)
def test_the_next_exec_sees_a_change_to(user, work, change):
    user.configure("skills: {work: {env: {TOKEN: s3cret}}}\ninstall: {auto: false}")
    user.skill("work", extra=gate(requires={"bins": ["needed"]}, install=[{"pip": "needed"}]))
    write_skill(user.workspace / ".agents/skills", "other")
    user.tool("needed")
    settle(user)
    make, expected = CHANGES[change]
    make(user)
    result = user.run(*SHOW, code=None)
    assert expected in result.stdout + result.stderr


def test_an_environment_is_reused_until_the_scripts_need_another(scripts, user):
    for name in ("requests", "rich"):
        scripts.registry.wheel(name)
    folder = scripts.skill({"a.py": "import requests"})
    settle(user, "exec", "work", "--", "python3", folder / "a.py")
    write(folder / "a.py", "import requests, rich")
    scripts.run("python3", folder / "a.py")


def test_each_use_is_counted_also_across_a_merge(user, work):
    settle(user)
    usage = user.home / ".local/share/openskilld/usage.jsonl"
    before, size = user.json("why", "work")["uses"], usage.stat().st_size
    assert is_quick(user)
    line = usage.stat().st_size - size
    with open(usage, "a") as file:
        file.write("\n" * (2**16 - size - 2 * line - 10))
    for _ in range(3):
        user.run(*SHOW)
    assert user.json("why", "work")["uses"] == before + 4 and usage.stat().st_size < 2**15


@pytest.mark.parametrize("content", [b"", b"\0" * 99, b"[]", b'{"question": 1}', b"{}"])
def test_a_damaged_file_is_passed_over(user, work, content):
    settle(user)
    for file in saved_files(user):
        file.write_bytes(content)
    assert user.run(*SHOW).stdout == "[s3cret]\n"


def test_only_so_many_are_kept(user, work, monkeypatch):
    monkeypatch.setattr(stamps, "_FINE_TICK_NS", 0)
    monkeypatch.setattr(stamps, "_COARSE_TICK_NS", 0)
    for number in range(MOST_SAVED + 5):
        find_out({"name": "work"}, str(number))
    assert len(saved_files(user)) == MOST_SAVED


def test_the_question_holds_every_variable_that_the_engine_reads(user, work, monkeypatch):
    script = f"""
import os
from openskilld.client import fresh_setup
from openskilld.settings.login import Login
Login.of_process = classmethod(lambda cls, login=Login.of_process(): login)  # its values matter only to installs
read = os._Environ.__getitem__
os._Environ.__getitem__ = lambda self, name: print(name) or read(self, name)
fresh_setup.find_out({{"name": "work", "workspace": {str(user.workspace)!r}}}, "")
"""
    read = set(subprocess.check_output([sys.executable, "-c", script], env=user.env, text=True).split())
    assert "XDG_CONFIG_HOME" in read
    for name in read - {"HOME"}:
        before = question_of({})
        monkeypatch.setenv(name, "/elsewhere")
        assert question_of({}) != before, name


@given(st.text(min_size=1), st.sampled_from(["a: {}\n", "{{b: '{}', c: d}}", '# x{0}x\r\nb: "{0}" # c']))
def test_a_located_value_is_the_value(tmp_path_factory, value, form):
    file = write(tmp_path_factory.getbasetemp() / f"located-{os.getpid()}", form.format(value))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(stamps, "stamp_at", lambda path: 1)  # as if it had been written a while ago
        location = locate({"KEY": value}, [str(file)])["KEY"]
    assert value_at(location) == value
    write(draft := file.with_suffix(".new"), "changed")
    draft.replace(file)
    assert value_at(location) is None
