"""The units, judged by systemd's own tools."""

import os
import shutil
import subprocess

import pytest
from scratch import PROJECT, write

from openskilld.base.errors import OpenskilldError
from openskilld.daemon.service.units import service_unit, socket_unit

pytestmark = pytest.mark.skipif(not shutil.which("systemd-analyze"), reason="needs systemd-analyze")


def analyze(*arguments, **env):
    done = subprocess.run(["systemd-analyze", *arguments], env=os.environ | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def test_the_shipped_units_are_valid_as_they_stand():
    assert analyze("verify", "--recursive-errors=no", *(PROJECT / "systemd").iterdir()).stderr == ""


def test_the_user_units_are_valid_for_a_users_manager(tmp_path):
    units = (PROJECT / "systemd").glob("openskilld.*")
    assert analyze("--user", "verify", "--recursive-errors=no", *units, XDG_RUNTIME_DIR=str(tmp_path)).stderr == ""


def test_the_system_units_exposure_is_at_most_four():
    report = analyze("security", "--offline=true", "--threshold=40", PROJECT / "systemd/openskilld@.service")
    assert "Overall exposure level" in report.stdout


def test_enabling_an_instance_starts_it_and_its_socket_at_boot(tmp_path):
    folder = tmp_path / "etc/systemd/system"
    write(folder / "openskilld@build-1.service", service_unit("openskilld@", ["/bin/true"], {}))
    write(folder / "openskilld@build-1.socket", socket_unit("openskilld@", None))
    subprocess.run(["systemctl", "--root", tmp_path, "enable", "openskilld@build-1.service"], check=True)
    links = {str(link.relative_to(folder)) for link in folder.glob("*.wants/*")}
    assert links == {
        "multi-user.target.wants/openskilld@build-1.service",
        "sockets.target.wants/openskilld@build-1.socket",
    }


@pytest.mark.parametrize("name", ["with space", "100%h", "$HOME", 'a"b', "it's", "a\\nb", "日本語;", "x\nUser=root"])
def test_a_path_stays_a_path(tmp_path, name):
    program = write(tmp_path / name / "openskilld", "#!/bin/sh\n", 0o755)
    unit = write(tmp_path / "openskilld.service", service_unit("openskilld", [str(program)], {"HOME": f"/{name}"}))
    write(tmp_path / "openskilld.socket", socket_unit("openskilld", "/run/100%h s"))
    dump = analyze(
        "verify", "--recursive-errors=no", unit, unit.with_suffix(".socket"), SYSTEMD_LOG_LEVEL="debug"
    ).stdout
    assert f"Environment: HOME=/{name}\n" in dump
    assert "ListenStream: /run/100%h s\n" in dump


def test_a_socket_path_that_no_unit_can_hold_is_refused():
    with pytest.raises(OpenskilldError, match="OPENSKILLD_SOCKET"):
        socket_unit("openskilld", "/run/a\nSocketMode=0666")
