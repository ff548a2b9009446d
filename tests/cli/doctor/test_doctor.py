import subprocess
import sys

from scratch import COMMAND, gate, write, write_skill


def problems(user, **options):
    checks = user.json("doctor", **options)["checks"]
    return [(check["check"], check["detail"]) for check in checks if check["state"] != "ok"]


def test_a_healthy_set_up_has_nothing_to_mend(user):
    user.skill("a")
    (user.bin / "openskilld").symlink_to(COMMAND)
    user.serve()
    assert problems(user) == []
    checked = {check["check"] for check in user.json("doctor")["checks"]}
    assert checked == {"config", "socket", "service", "watches", "login", "path", "skills", "search"}


def test_a_broken_config_and_no_daemon_still_give_a_whole_report(user):
    user.configure("budgte: 10")
    found = dict(problems(user, code=1))
    assert list(found) == ["config", "socket", "path", "skills"]
    assert "Did you mean 'budget'" in found["config"]


def test_invalid_skills_failed_plugins_and_missing_sources_are_named(user):
    broken = write(user.personal / "broken/SKILL.md", b"caf\xe9")
    write(user.config_file.parent / "plugins/faulty.py", "1 / 0")
    user.configure("sources: {extra: [~/absent]}")
    report = user.run("doctor").stdout
    for expected in (f"invalid: {broken}", "Plugin faulty failed", f"{user.home}/absent is not a folder"):
        assert expected in report


def test_a_daemon_that_keeps_its_records_elsewhere_is_an_error(user):
    user.serve(env={"XDG_DATA_HOME": str(user.folder / "elsewhere")})
    assert "elsewhere/openskilld, but this shell's is" in dict(problems(user, code=1))["socket"]


def test_a_sandbox_that_denies_sockets_is_named(user):
    user.skill("a")
    user.serve()
    sandboxed = """
import sys
def deny(event, _):
    if event == "socket.connect":
        raise PermissionError(1, "Operation not permitted")
sys.addaudithook(deny)
from openskilld.cli.main import main
sys.exit(main(["doctor"]))
"""
    report = subprocess.run(
        [sys.executable, "-c", sandboxed], env=user.env, cwd=user.workspace, capture_output=True, text=True
    )
    assert report.returncode == 0
    assert "allow this Unix socket in the sandbox" in report.stdout
    assert "1 skill ready" in report.stdout


def test_an_install_that_waits_is_named_with_its_command(user):
    recipe = {"kind": "node", "package": "absent-tool", "bins": ["absent-tool"]}
    user.tool("npm")
    write_skill(user.workspace / "skills", "needy", extra=gate(requires={"bins": ["absent-tool"]}, install=[recipe]))
    notice = dict(problems(user))["notices"]
    assert ("needy" in notice, "openskilld trust" in notice) == (True, True)
