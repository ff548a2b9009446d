import os
import pty
import subprocess

from scratch import COMMAND, gate, write, write_skill


def test_list_is_plain_in_a_pipe(user):
    user.skill("fine")
    user.skill("stuck", extra=gate(requires={"bins": ["nope"]}))
    assert [line.split("\t") for line in user.run("list").stdout.splitlines()] == [
        ["fine", "ready", "personal", "full", "Does fine."],
        ["stuck", "blocked", "personal", "-", "needs nope on PATH"],
    ]


def test_list_has_columns_in_a_terminal_and_passes_on_no_escapes(user):
    user.skill("fine", "A long description. " * 20)
    write(user.personal / "\x1b]0;title\x07/SKILL.md", "Text.")
    ours, theirs = pty.openpty()
    subprocess.run([COMMAND, "list"], env=user.env, cwd=user.workspace, stdout=theirs, check=True)
    screen = os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert "NAME" in screen
    assert "\x1b[32mready" in screen
    assert "…" in screen
    assert "\x1b]" not in screen


def test_why_tells_the_story_and_the_fix(user):
    older = user.skill("s")
    write_skill(user.workspace / "skills", "s", extra=gate(requires={"bins": ["nope"], "env": ["KEY"]}))
    story = user.run("why", "s", "--verbose").stdout
    for part in ("blocked", "workspace (untrusted)", str(older), "nope", "export KEY", str(user.bin), ".claude/skills"):
        assert part in story


def test_why_of_an_unknown_name_suggests_one_and_lists_the_folders(user):
    user.skill("github")
    message = user.run("why", "githb", code=1).stderr
    assert "Did you mean 'github'" in message
    assert str(user.personal) in message


def test_output_is_utf8_in_any_locale(user):
    user.skill("japanese", "日本語の説明。")
    write(user.personal / "latin/SKILL.md", "café".encode("latin-1"))
    result = user.run("prompt", env={"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"})
    assert "日本語の説明。" in result.stdout
    assert "1 skill invalid" in result.stderr


def test_exit_codes_tell_wrong_usage_from_failure(user):
    assert "Did you mean 'prompt'" in user.run("promt", code=2).stderr
    user.run("prompt", "--budget", "-5", code=2)
    assert user.json("why", "nothing", code=1)["error"]["code"] == "unknown_skill"
    user.configure("budgte: 5")
    assert "budgte" in user.run("prompt", code=1).stderr
    assert "budgte" in user.run("serve", code=1).stderr


def test_asking_the_daemon_imports_nothing_heavy(user):
    user.serve()
    report = user.run("prompt", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "openskilld.client.wire" in imported
    assert not imported & {
        "yaml",
        "pluggy",
        "platformdirs",
        "rich",
        "aiohttp",
        "dataclasses",
        "msgspec",
        "openskilld.engine.engine",
    }
