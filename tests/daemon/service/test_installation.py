"""`service install` against a stand-in for systemctl. No real unit folder or manager is touched."""

import os
import stat
import subprocess

import pytest
from scratch import COMMAND, PROJECT, gate, write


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


def left_behind(user):
    return [path.name for path in user.home.rglob("*") if path.name.startswith(("openskilld.s", "login.json"))]


def test_a_failed_install_leaves_nothing_and_its_advice_names_a_command_that_sudo_finds(user):
    user.tool("systemctl", "echo 'Failed to connect to bus: No medium found' >&2; exit 1")
    error = user.run("service", "install", code=1).stderr
    assert all(part in error for part in ("No medium found", f"`sudo {COMMAND} service install --system`", "Nothing"))
    assert left_behind(user) == []


def test_a_service_that_does_not_answer_is_a_failure(user):
    user.tool("systemctl")
    assert "journalctl --user -u openskilld.service" in user.run("service", "install", code=1).stderr
    assert left_behind(user) == []


def test_a_failed_second_install_puts_the_first_back(user, manager):
    user.run("service", "install")
    files = [*(user.home / ".config/systemd/user").iterdir(), user.home / ".local/share/openskilld/login.json"]
    before = [file.read_bytes() for file in files]
    user.tool("systemctl", "exit 1")
    assert "put back" in user.run("service", "install", code=1, env={"XDG_CACHE_HOME": "/other"}).stderr
    assert [file.read_bytes() for file in files] == before


def test_uninstall_with_no_way_to_the_manager_fails_while_the_daemon_runs(user, manager):
    user.run("service", "install")
    working = (user.bin / "systemctl").rename(user.bin / "working")
    user.tool("systemctl", "echo 'Failed to connect to bus: No medium found' >&2; exit 1")
    assert "still runs, so nothing was removed" in user.run("service", "uninstall", code=1).stderr
    subprocess.run([working, "stop", "openskilld.service"], check=True)
    assert user.run("service", "uninstall").stdout.count("Removed") == 3


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_units_that_a_package_enabled_stop_an_install_of_the_other_kind(user, manager):
    link = user.home / ".config/systemd/user/sockets.target.wants/openskilld.socket"
    link.parent.mkdir(parents=True)
    link.symlink_to(PROJECT / "systemd/openskilld.socket")
    for command in (["install", "--system", "--unit-dir", user.folder / "units"], ["uninstall"]):
        assert "systemctl --user disable --now openskilld.socket" in user.run("service", *command, code=1).stderr


def test_doctor_sees_two_daemons(user):
    first = user.serve()
    user.env["XDG_RUNTIME_DIR"] = os.path.dirname(user.socket)
    signpost = user.home / ".local/state/openskilld/socket"
    signpost.parent.mkdir(parents=True, exist_ok=True)
    signpost.symlink_to(user.socket)
    user.socket = f"{user.env['XDG_RUNTIME_DIR']}/openskilld.sock"
    second = user.serve(env={"OPENSKILLD_SOCKET": user.socket})
    report = user.run("doctor", code=1, env={"OPENSKILLD_SOCKET": ""}).stdout
    assert all(part in report for part in ("two daemons", str(first.pid), str(second.pid)))
