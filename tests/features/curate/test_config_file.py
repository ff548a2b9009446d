import os
import subprocess

import pytest
import yaml
from hypothesis import given, settings, strategies as st
from scratch import COMMAND, write

from openskilld.base.places import Places
from openskilld.features.curate.config_file import change_config
from openskilld.features.curate.yaml_edit import Unset, patched

LAYOUTS = [
    "# only a comment\nbudget: 9000\n",
    "skills:\n    a: {pin: true}  # mine\n\n# The next part.\nbudget: 9000\n",
    "# top\nskills:\n  # about a\n  a:\n    pin: yes # why\n    # api_key: ...\n\n# next\nbudget: 9_000\n",
    "skills: {a: { pin: true }, z: {pin: true,},}\n",
    "---\nsources:\n  extra: [\n    ., # one\n  ]\nskills:\n  a:\n    description: |\n      Two\n      lines.\n\n...\n",
    "\ufeffskills:\r\n  a:\r\n    pin: true\r\n",
    '{"skills": {"a": {"pin": true}}}\n',
    "skills:\n  a:\n    install:\n    - kind: apt\n      package: a\n  z: {api_key: '007'}\n",
]


@pytest.mark.parametrize("text", LAYOUTS)
def test_a_change_and_its_undoing_leave_every_byte(user, text):
    user.configure(text)
    names = ("a", "plugin: #b", "no")
    change_config(Places.of_user(), {"skills": {name: {"enabled": False} for name in names}})
    changed = user.config_file.read_bytes().decode()
    assert [yaml.safe_load(changed)["skills"][name]["enabled"] for name in names] == [False] * 3
    change_config(Places.of_user(), {"skills": {name: {"enabled": Unset(True)} for name in names}})
    assert user.config_file.read_bytes().decode() == text


def test_a_new_entry_goes_before_the_next_part_and_its_comment():
    text = "skills:\n    a: {pin: true}\n\n# Next.\nbudget: 1\n"
    expected = "skills:\n    a: {pin: true}\n    b:\n        pin: true\n\n# Next.\nbudget: 1\n"
    assert patched(text, {"skills": {"b": {"pin": True}}}) == expected


def test_a_key_with_a_comment_is_reset_and_not_removed():
    text = "skills:\n  a:\n    enabled: no  # too noisy\n"
    assert patched(text, {"skills": {"a": {"enabled": Unset(True)}}}) == text.replace("no ", "true ")


@pytest.mark.parametrize(
    "text", ["", "# note", "---\n", "skills:\n", "skills: {}  # none\n", "skills:\n  a:\n", "skills: ~"]
)
def test_what_is_blank_is_filled(user, skills, text):
    user.skill("a")
    user.configure(text)
    change_config(Places.of_user(), {"skills": {"a": {"pin": True}}})
    assert skills()["a"]["pinned"]
    assert user.config_file.read_text().count("#") == text.count("#")


@pytest.mark.parametrize("shared", [" {enabled: false}", "\n    enabled: false"])
@pytest.mark.parametrize("name", ["a", "b", "c"])
def test_skills_that_share_an_anchor_change_one_at_a_time(user, skills, shared, name):
    for each in "abc":
        user.skill(each)
    user.configure(f"skills:\n  a: &off{shared}\n  b: *off\n  c:\n    <<: *off\n")
    change_config(Places.of_user(), {"skills": {name: {"enabled": Unset(True)}}})
    assert [each for each, row in skills().items() if row["state"] == "ready"] == [name]
    assert "&off" in user.config_file.read_text()


NAMES = st.sampled_from(["a", "b c", "x:y", "é", "1.10", "off", "*", "#", "- x", "'"])
ENTRIES = st.dictionaries(NAMES, st.dictionaries(st.sampled_from(["enabled", "pin"]), st.booleans(), min_size=1))


@settings(max_examples=300)
@given(ENTRIES, ENTRIES, st.sampled_from([True, False, None]), st.integers(2, 5), st.sampled_from([20, 80]))
def test_any_patch_does_just_what_it_says(present, changes, flow, indent, width):
    document = {"skills": present, "z": 1}
    text = yaml.safe_dump(document, default_flow_style=flow, indent=indent, width=width)
    patch = {name: {key: value or Unset(False) for key, value in entry.items()} for name, entry in changes.items()}
    result = yaml.safe_load(patched(text, {"skills": patch}))

    def on(*layers):
        merged = {(name, key): value for layer in layers for name, each in layer.items() for key, value in each.items()}
        return {key for key, value in merged.items() if value}

    assert (on(result.get("skills") or {}), result["z"]) == (on(present, changes), 1)


@pytest.mark.parametrize("link", [os.symlink, os.link])
def test_links_and_the_mode_stay(user, link):
    user.skill("a")
    dotfile = write(user.home / "dotfiles/config.yaml", "# mine\n", 0o640)
    user.config_file.parent.mkdir(parents=True)
    link(dotfile, user.config_file)
    user.run("disable", "a")
    assert dotfile.read_text() == user.config_file.read_text() == "# mine\nskills:\n  a:\n    enabled: false\n"
    assert (dotfile.stat().st_mode & 0o777, os.listdir(dotfile.parent)) == (0o640, ["config.yaml"])


def test_a_read_only_config_gets_the_lines_to_add(user):
    user.skill("a")
    write(user.config_file, "budget: 9000\n", 0o444)
    result = user.run("disable", "a", code=1)
    assert yaml.safe_load(result.stdout) == {"skills": {"a": {"enabled": False}}}
    assert "read-only" in result.stderr
    assert user.config_file.read_text() == "budget: 9000\n"


def test_a_broken_config_is_left_alone(user):
    user.skill("a")
    user.configure("budgte: 1\n")
    assert "Did you mean 'budget'" in user.run("pin", "a", code=1).stderr
    assert user.config_file.read_text() == "budgte: 1\n"


def test_commands_at_the_same_time_lose_nothing(user, skills):
    for name in "abcdef":
        user.skill(name)
    running = [subprocess.Popen([COMMAND, "pin", name], env=user.env, cwd=user.workspace) for name in "abcdef"]
    assert [each.wait() for each in running] == [0] * 6
    assert all(row["pinned"] for row in skills().values())
