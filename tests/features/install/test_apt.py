"""The real apt and dpkg, with a root folder of their own and a repository on loopback."""

import hashlib
import shutil
import subprocess

import pytest
from scratch import write

CONTROL = (
    "Package: greet\nVersion: 1.2.3\nArchitecture: all\nMaintainer: test <test@example.invalid>\nDescription: Greets\n"
)


@pytest.fixture
def root(installs, user, registry):
    """Its lists are empty, as in a container image."""
    apt = shutil.which("apt-get") or pytest.skip("apt is not installed")
    root, package = user.folder / "root", user.folder / "package"
    write(package / "DEBIAN/control", CONTROL)
    write(package / "bin/greet", "#!/bin/sh\necho hello from greet\n", 0o755)
    (package / "DEBIAN").chmod(0o755)
    subprocess.run(["dpkg-deb", "--build", package], check=True, capture_output=True)
    registry.serve("/apt/greet.deb", content := package.with_suffix(".deb").read_bytes())
    file = f"Filename: greet.deb\nSize: {len(content)}\nSHA256: {hashlib.sha256(content).hexdigest()}\n"
    registry.serve("/apt/Packages", CONTROL + file)

    for folder in ("var/lib/apt/lists", "var/cache/apt/archives", "var/log/apt", "var/lib/dpkg/updates"):
        (root / folder).mkdir(parents=True)
    write(root / "var/lib/dpkg/status", "")
    write(root / "etc/apt/sources.list", f"deb [trusted=yes] {registry.url}/apt /\n")
    dpkg = f'"--root={root}"; "--log={root}/log"; "--force-not-root"; "--force-bad-path";'
    settings = f'Dir "{root}/"; Dir::State::status "{root}/var/lib/dpkg/status"; DPkg::Options {{ {dpkg} }};\n'
    config = write(root / "apt.conf", f'{settings}APT::Sandbox::User "root"; Acquire::Retries "0";\n')
    user.tool("apt-get", f'APT_CONFIG={config} exec {apt} "$@"')
    user.tool("sudo", 'exec env "$@"')
    installs.set(PATH=f"{user.env['PATH']}:{root}/bin")
    installs.skill("tool", {"apt": "greet"})
    return root


@pytest.mark.parametrize("dead_source", [False, True])
def test_empty_lists_are_refreshed(installs, user, root, dead_source):
    if dead_source:
        write(root / "etc/apt/sources.list.d/gone.list", f"deb file:{root}/gone ./\n")
    assert "apt-get update" in user.run("install", "tool", "--yes").stdout
    assert installs.output("tool") == "hello from greet"


def test_a_failure_gives_its_cause(installs, user, root, registry):
    installs.skill("other", {"apt": "absent"}, bins=["absent"])
    assert "apt failed: Unable to locate package absent." in user.run("install", "other", "--yes", code=1).stderr
    shutil.rmtree(root / "var/lib/apt/lists")
    registry.close()
    assert "the package registry cannot be reached" in user.run("install", "tool", "--yes", code=1).stderr
