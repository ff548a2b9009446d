"""The login record, read from real shells."""

import json
import shutil
import stat

import pytest
from scratch import write

POSIX = 'echo Welcome; export PATH="$HOME/tool box:$PATH" TOKEN="hunter2\nFAKE=1" HTTPS_PROXY=http://proxy.test\n'
PROFILES = {
    "bash": (".bash_profile", f"[[ $- == *i* ]] || return\n{POSIX}"),
    "zsh": (".zshrc", POSIX),
    "sh": (".profile", POSIX),
    "fish": (".config/fish/config.fish", f"status is-interactive; or return\n{POSIX}"),
}


def recorded(user):
    return user.home / ".local/share/openskilld/login.json"


def login_check(user):
    return next(check for check in user.json("doctor")["checks"] if check["check"] == "login")


@pytest.mark.parametrize("shell", PROFILES)
def test_the_interactive_login_shell_is_recorded_without_secrets(user, shell):
    user.env["SHELL"] = shutil.which(shell) or pytest.skip(f"needs {shell}")
    write(user.home / PROFILES[shell][0], PROFILES[shell][1])
    (user.home / ".local/share/fish/generated_completions").mkdir(parents=True)  # or fish starts making them
    del user.env["CONDA_CHANNEL_ALIAS"]
    user.run("doctor", "--fix", env={"ONE_OFF": "1", "PIP_INDEX_URL": "https://index.test"})
    record = json.loads(recorded(user).read_text())
    assert record["path"].split(":")[0] == f"{user.home}/tool box"
    assert {"TOKEN", "FAKE", "ONE_OFF"} & set(record["names"]) == {"TOKEN"}
    assert record["network"] == {"HTTPS_PROXY": "http://proxy.test", "PIP_INDEX_URL": "https://index.test"}
    assert "hunter2" not in recorded(user).read_text()
    assert stat.S_IMODE(recorded(user).stat().st_mode) == 0o600


def test_doctor_notices_drift_and_fix_records_again(user):
    user.env["SHELL"] = "/bin/bash"
    write(user.home / ".bash_profile", "export OLD=1 HTTPS_PROXY=http://me:first@proxy.test")
    user.run("doctor", "--fix")
    assert login_check(user)["state"] == "ok"
    write(user.home / ".bash_profile", "export PATH=/opt/new:$PATH NEW=1 HTTPS_PROXY=http://me:second@proxy.test")
    check = login_check(user)
    assert check["detail"].endswith("PATH gained /opt/new; newly set: NEW; no longer set: OLD; changed: HTTPS_PROXY")
    assert "doctor --fix" in check["fix"]
    user.run("doctor", "--fix")
    assert login_check(user)["state"] == "ok"


def test_a_profile_that_never_reaches_our_command_is_named_and_this_environment_is_used(user):
    write(user.home / ".bash_profile", "exec true")
    assert "start another program" in user.run("doctor", "--fix", env={"SHELL": "/bin/bash"}).stderr
    assert json.loads(recorded(user).read_text())["path"] == user.env["PATH"]


def test_a_damaged_record_harms_no_answer_and_fix_replaces_it(user):
    user.skill("a")
    write(recorded(user), '{"version": 1, "path": 7}')
    result = user.run("prompt")
    assert ("Does a." in result.stdout, "doctor --fix" in result.stderr) == (True, True)
    user.run("doctor", "--fix")
    assert login_check(user)["state"] == "ok"
