"""Never stale: change something, ask at once, and compare with what the change should give."""

import os
import random
import shutil
import time

import pytest
from scratch import gate, wait_for, write, write_skill

from openskilld.base.stamps import UNSETTLED, stamp_at
from openskilld.engine.caller import Caller


class Changes:
    """Each change updates `expected`, the description of every skill that should be ready."""

    def __init__(self, user, chance):
        self.user, self.chance, self.count = user, chance, 0
        self.away = user.folder / "away"
        self.expected = {}
        for name in ("edit", "group/deep", "renamed", "off"):
            self.put(user.personal, name)
        user.skill("tool", "tool", gate(requires={"bins": ["some-tool"]}))
        self.put(self.away, "target")
        (user.personal / "target").mkdir()
        (user.personal / "target/SKILL.md").symlink_to(self.away / "target/SKILL.md")

    def put(self, root, name, padding=0):
        self.count += 1
        self.expected[name.split("/")[-1]] = description = f"v{self.count:06}" + "x" * padding
        return write_skill(root, name, description)

    def edit(self):
        self.put(self.user.personal, self.chance.choice(["edit", "group/deep"]), self.chance.randrange(9))

    def same_size_edit_with_the_old_time(self):
        before = os.stat(self.user.personal / "renamed/SKILL.md")
        os.utime(self.put(self.user.personal, "renamed"), ns=(before.st_atime_ns, before.st_mtime_ns))

    def save_by_rename(self):
        self.put(self.away, "renamed").replace(self.user.personal / "renamed/SKILL.md")

    def move_in_or_out(self):
        inside = self.user.personal / "group/moved"
        if self.expected.pop("moved", None):
            inside.rename(self.away / "moved")
        else:
            self.put(self.away, "moved").parent.rename(inside)

    def edit_behind_a_link(self):
        self.put(self.away, "target")

    def retarget_a_link(self):
        draft = self.away / "draft"
        draft.symlink_to(self.put(self.away / str(self.count), "linked").parent)
        draft.replace(self.user.personal / "linked")

    def edit_through_a_hard_link(self):
        draft = self.put(self.away, "edit")
        os.link(self.user.personal / "edit/SKILL.md", link := self.away / f"hard{self.count}")
        link.write_bytes(draft.read_bytes())

    def replace_the_folder_above_a_root(self):
        top = self.user.home / ".openclaw"
        self.put(self.away / "next/skills", "managed")
        if top.exists():
            top.rename(self.away / f"earlier{self.count}")
        (self.away / "next").rename(top)

    def file_appears_or_vanishes(self):
        if self.expected.pop("late", None):
            (self.user.personal / "late/SKILL.md").unlink()
        else:
            self.put(self.user.personal, "late")

    def root_appears_or_vanishes(self):
        name, top = self.chance.choice([("near", self.user.workspace), ("far", self.user.home)])
        if self.expected.pop(name, None):
            shutil.rmtree(top / ".claude")
        else:
            self.put(top / ".claude/skills", name)

    def binary_comes_or_goes(self):
        if self.expected.pop("tool", None):
            tool = self.user.bin / "some-tool"
            tool.unlink() if self.chance.random() < 0.5 else tool.chmod(0o644)
        else:
            self.user.tool("some-tool")
            self.expected["tool"] = "tool"

    def config_edit(self):
        self.count += 1
        if enabled := self.expected.pop("off", None) is None:
            self.expected["off"] = f"c{self.count:06}"
        self.user.configure(f"skills:\n  off: {{enabled: {int(enabled)}, description: c{self.count:06}}}")


@pytest.mark.parametrize("inotify", [True, False])
def test_no_reply_is_stale_in_a_thousand_trials(user, serve_confined, inotify):
    chance = random.Random(1)
    changes = Changes(user, chance)
    kinds = [getattr(changes, name) for name in vars(Changes) if name != "put" and not name.startswith("_")]
    user.serve() if inotify else serve_confined("echo 0 > /proc/sys/user/max_inotify_instances")
    for trial in range(1000):
        if trial % 20 == 0:
            # Most trials meet stamps too new to be trusted. Let some meet settled ones, which take the short path.
            time.sleep(0.1 if inotify else 0.03)
            user.http("/v1/skills", workspace=user.workspace, path=user.env["PATH"])
        (change := chance.choice(kinds))()
        _, reply = user.http("/v1/skills", workspace=user.workspace, path=user.env["PATH"])
        ready = {row["name"]: row["description"] for row in reply["skills"] if row["state"] == "ready"}
        assert ready == changes.expected, (trial, change.__name__)


def test_every_kind_of_change_is_seen_once_stamps_have_settled(user, skills):
    changes = Changes(user, random.Random(2))
    for name in [name for name in vars(Changes) if name != "put" and not name.startswith("_")] * 4:
        time.sleep(0.03)
        skills()
        getattr(changes, name)()
        ready = {name: row["description"] for name, row in skills().items() if row["state"] == "ready"}
        assert ready == changes.expected, name


def test_a_stamp_within_the_clock_tick_is_not_trusted(tmp_path):
    wait_for(lambda: stamp_at(str(write(tmp_path / "file", "x"))) == UNSETTLED)
    wait_for(lambda: stamp_at(str(tmp_path / "file")) != UNSETTLED)


def test_only_changed_files_are_parsed_again(user, ask):
    user.skill("same")
    user.skill("edited")
    before = ask.engine.catalog(Caller()).winners
    user.skill("edited", "New.")
    user.skill("added")
    after = ask.engine.catalog(Caller()).winners
    assert after["same"].file is before["same"].file
    assert after["edited"].description == "New."


def test_the_revision_follows_content_and_survives_a_restart(user):
    user.skill("a", body="One.")
    first = user.json("prompt")["revision"]
    user.skill("a", body="Two.")
    assert user.json("prompt")["revision"] != first
    user.skill("a", body="One.")
    assert user.json("prompt")["revision"] == first


def test_max_age_reuses_a_check_only_until_the_watcher_reports(user):
    user.skill("a", "Old.")
    user.serve()
    wait_for(lambda: user.http("/v1/status")[1]["watching"]["roots"])
    for _ in range(3):
        assert "Old." in user.http("/v1/prompt", max_age=3600)[1]["text"]
    user.skill("a", "New.")
    wait_for(lambda: "New." in user.http("/v1/prompt", max_age=3600)[1]["text"], seconds=10)
