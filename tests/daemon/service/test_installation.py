"""`service install` against a stand-in for systemctl. No real unit folder or manager is touched."""

import json
import os
import stat
import subprocess

import pytest
from scratch import COMMAND, gate, write


def test_install_gives_a_service_with_the_users_settings_and_login_and_uninstall_undoes_it(user, manager):
    write(user.home / ".nvm/bin/node-tool", "#!/bin/sh\n", 0o755)
    write(user.home / ".bash_profile", 'case $- in *i*) export PATH="$HOME/.nvm/bin:$PATH" TOKEN=hunter2;; esac')
    user.skill("needy", extra=gate(requires={"bins": ["node-tool"], "env": ["TOKEN"]}))
    write(user.workspace / "my config.yaml", "budget: 4321")
    user.env |= {"XDG_DATA_HOME": f"{user.home}/100% data", "XDG_CONFIG_HOME": f"{user.home}/conf"}
    user.env["OPENSKILLD_CONFIG"] = "my config.yaml"

    assert f"answers on {user.socket}" in user.run("service", "install").stdout
    units = user.home / ".config/systemd/user"  # where the manager looks, whatever the shell's XDG_CONFIG_HOME
    assert f"\nExecStart={COMMAND} serve\n" in (units / "openskilld.service").read_text()
    subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", *units.iterdir()], check=True)
    assert "--user enable --now openskilld.socket openskilld.service" in (manager / "calls").read_text()
    record = user.home / "100% data/openskilld/login.json"
    assert (stat.S_IMODE(record.stat().st_mode), "hunter2" in record.read_text()) == (0o600, False)
    without_environment = user.http("/v1/prompt")[1]
    assert (without_environment["full"], without_environment["budget"]) == (["needy"], 4321)
    assert user.json("prompt")["full"] == []  # this caller's own PATH lacks the tool
    checks = {check["check"]: check["state"] for check in user.json("doctor")["checks"]}
    assert [checks[name] for name in ("socket", "service", "login")] == ["ok"] * 3

    first = user.json("status")["pid"]
    user.run("service", "install")
    assert user.json("status")["pid"] != first

    user.run("service", "uninstall")
    assert (list(units.iterdir()), record.exists(), user.json("status", code=1)["running"]) == ([], False, False)
    assert "No service is installed" in user.run("service", "uninstall").stdout


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_system_service_is_an_instance_for_the_user(user, manager):
    units = user.folder / "units"
    write(
        user.bin / "systemctl",
        (user.bin / "systemctl").read_text().replace(f"{user.home}/.config/systemd/user", str(units)),
    )
    user.run("service", "install", "--system", "--unit-dir", units)
    assert "\nenable --now openskilld@root.socket openskilld@root.service\n" in (manager / "calls").read_text()
    subprocess.run(["systemd-analyze", "verify", "--recursive-errors=no", *units.iterdir()], check=True)
    user.run("service", "uninstall", "--system", "--unit-dir", units)
    assert list(units.iterdir()) == []


def test_doctor_sees_a_stopped_service(user, manager):
    user.run("service", "install")
    subprocess.run([user.bin / "systemctl", "stop", "openskilld.service"], check=True)
    report = user.run("doctor", code=1).stdout
    assert "openskilld.service is inactive" in report
    assert "journalctl --user -u openskilld.service" in report


def test_a_broken_config_or_a_daemon_started_by_hand_stops_the_install(user, manager):
    user.configure("budgte: 1")
    assert "budgte" in user.run("service", "install", code=1).stderr
    user.configure("")
    daemon = user.serve()
    assert f"kill {daemon.pid}" in user.run("service", "install", code=1).stderr
    assert not (user.home / ".config/systemd").exists()


def test_with_no_manager_the_units_are_written_and_the_cause_is_told(user):
    user.tool("systemctl", "echo 'Failed to connect to bus: No medium found' >&2; exit 1")
    assert "No medium found. The units are written but not started" in user.run("service", "install", code=1).stderr
    assert json.loads((user.home / ".local/share/openskilld/login.json").read_text())["version"] == 1
    assert user.run("service", "uninstall").stdout.count("Removed") == 3


def test_a_service_that_does_not_answer_is_a_failure(user):
    user.tool("systemctl")
    assert "journalctl --user -u openskilld.service" in user.run("service", "install", code=1).stderr
