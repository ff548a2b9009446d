import os
import subprocess
import time

from scratch import COMMAND, gate, write_skill

from openskilld.base.places import Places
from openskilld.features.usage.log import append
from openskilld.features.usage.record import DAY, usage_file


def used(name, days_ago):
    append(usage_file(Places.of_user()), name, "", int(time.time() - days_ago * DAY))


def kinds(user):
    return {each["name"]: each["kind"] for each in user.json("tidy")["advice"]}


def test_unused_skills_are_shown_only_after_30_days_of_counting(user):
    for name in ("daily", "once", "never", "pinned"):
        os.utime(user.skill(name, f"{name}."), (0, 0))
    user.skill("new", "Fresh.")
    user.configure("skills: {pinned: {pin: true}}")
    used("daily", 29)
    assert kinds(user) == {}
    os.unlink(usage_file(Places.of_user()))
    used("once", 31)
    used("daily", 1)
    assert kinds(user) == {"once": "unused", "never": "unused", "new": "unused_but_new"}


def test_the_commands_save_what_they_promise_and_tidy_itself_changes_nothing(user):
    for name in ("pdf", "pdf-copy", "pdf-old"):
        user.skill(name, "Fill in PDF forms.")
    used("pdf-old", 0)
    user.skill("wordy", "Plans trips. " + "It knows about many trains. " * 30 + "Use when the user travels.")
    user.skill("mac", "Drive Apple Notes.", extra=gate(os=["win32"]))
    user.skill("fixable", "Needs a tool.", extra=gate(requires={"bins": ["nope"]}))
    assert kinds(user) == {"pdf": "copy", "pdf-copy": "copy", "wordy": "costly", "mac": "never"}
    assert not user.config_file.exists()

    before, rows = user.json("list")["used"], [line.split("\t") for line in user.run("tidy").stdout.splitlines()]
    (user.bin / "openskilld").symlink_to(COMMAND)
    subprocess.run(["sh", "-ec", "\n".join(row[4] for row in rows)], env=user.env, cwd=user.workspace, check=True)
    assert before - user.json("list")["used"] == sum(int(row[2]) for row in rows)
    assert user.json("why", "wordy")["description"].endswith("Use when the user travels.")
    assert kinds(user) == {}
    user.run("describe", "wordy", "--clear")
    assert kinds(user) == {"wordy": "costly"}


def test_of_two_near_duplicates_the_pinned_one_stays(user):
    user.skill("a", "Review pull requests for bugs, style, security holes and missing tests before merging.")
    user.skill("bb", "Reviews a pull request for bugs, style, security holes and missing tests, before it is merged.")
    user.skill("c", "Plan a holiday by train.")
    assert kinds(user) == {"bb": "similar"}
    user.configure("skills: {bb: {pin: true}}")
    assert kinds(user) == {"a": "similar"}


def test_different_skills_with_a_templates_description_are_no_copies(user):
    user.skill("rust", "What this skill does.", body="Borrow, and run cargo clippy.")
    user.skill("haskell", "What this skill does.", body="Prefer total functions.")
    user.skill("rustlang", "What this skill does.", body="Borrow, and run cargo clippy.")
    assert kinds(user) == {"haskell": "confusable", "rustlang": "copy"}


def test_a_repositorys_skills_never_cost_the_user_their_own_elsewhere(user):
    user.skill("own-pdf", "Fill in PDF forms.")
    write_skill(user.workspace / "skills", "pdf", "Fill in PDF forms.")
    write_skill(user.workspace / "skills", "wordy", "Long words. " * 60)
    assert [each["command"] for each in user.json("tidy")["advice"]] == ["openskilld disable pdf --project"]
    assert "untrusted" in user.run("describe", "wordy", "--shorten", code=1).stderr
    user.run("trust", "--yes")
    assert user.json("tidy")["advice"][0]["command"] == "openskilld disable own-pdf --project"
