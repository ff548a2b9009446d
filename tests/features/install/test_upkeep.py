"""`tools`, `install --upgrade`, the summary of a plan, and a full disk."""

import json
import os
import pty
import subprocess

import pytest
from scratch import COMMAND, write

from openskilld.features.install.space import disk_use

QUICK = {"kind": "quick", "package": "greet", "bins": ["greet"]}


def test_a_plan_opens_with_a_summary(installs, user):
    installs.use_quick()
    installs.use_brew()
    installs.skill("one", QUICK)
    installs.skill("twin", QUICK)
    installs.skill("brewed", {"brew": "greet"})
    installs.skill("stuck", {"gem": "greet"})
    summary = "2 installs for 3 skills: 1 inert, 1 may run a package's own code. No usable recipe: stuck."
    assert user.run("install", "--dry-run").stdout.splitlines()[0] == summary


def test_tools_says_what_is_there_for_whom_and_its_size(installs, user):
    assert user.run("tools", "--prune").stdout.endswith("Nothing is installed.\n") and not installs.data.exists()
    installs.use_quick(after='head -c 3145728 /dev/zero > "$1/data"')
    installs.skill("tool", QUICK)
    installs.run()
    installs.skill("twin", QUICK)
    assert user.run("tools").stdout.splitlines()[1].split() == ["quick", "greet", "3", "MB", "tool,", "twin"]


def test_prune_frees_only_what_no_skill_needs(installs, user):
    installs.use_quick()
    installs.use_brew()
    files = {name: installs.skill(name, {"quick": name}, bins=[name]) for name in ("gone", "edited", "off", "mid-edit")}
    files["brewed"] = installs.skill("brewed", {"brew": "greet"})
    installs.skill("elsewhere", {"quick": "far"}, bins=["far"], root=user.workspace / "pkg/skills")
    user.run("trust")
    user.run("install", "--yes", cwd=user.workspace / "pkg")
    files["gone"].unlink()
    files["brewed"].unlink()
    installs.skill("edited", {"quick": "edited2"}, bins=["edited"])
    write(files["mid-edit"], b"\xff\0\0")
    user.configure("skills: {off: {enabled: false}}")
    assert "no skill (was gone)" in user.run("tools", cwd="/").stdout
    report = user.json("tools", "--prune", cwd="/")
    assert sorted(row["recipe"] for row in report["pruned"]) == ["quick edited", "quick gone"]
    assert len(report["tools"]) == 4 and report["freed"] > 0
    assert sorted(path.name for path in installs.data.glob("bin/*")) == ["far", "mid-edit", "off"]
    installs.skill("gone", {"quick": "gone"}, bins=["gone"])
    assert installs.states()["gone"] == ["automatic"]


def test_upgrade_moves_on_and_keeps_the_old_build_if_the_new_one_fails(installs, user, channel):
    channel("greet")
    installs.skill("tool", {"conda": "greet"})
    installs.run()
    channel("greet", version="2.0", files={"bin/greet": "<html>"})
    assert "The installed build is kept" in user.run("install", "--upgrade", code=1).stderr
    assert installs.output("tool") == "hello from greet 1.2.3"
    channel("greet", version="2.1")
    assert user.run("install", "--upgrade", "--dry-run").stdout.startswith("1 upgrade for 1 skill")
    assert "greet 2.1 (was 1.2.3)" in user.run("install", "--upgrade", "tool").stdout
    assert installs.output("tool") == "hello from greet 2.1"
    [row] = user.json("tools")["tools"]
    assert (row["version"], row["by_hand"], len(list(installs.data.glob("builds/*/*")))) == ("2.1", False, 1)


@pytest.mark.parametrize("command", [["install", "--upgrade"], ["uninstall", "tool"]])
def test_a_build_stays_until_the_commands_that_run_from_it_have_ended(installs, user, channel, command):
    channel("greet")
    installs.skill("tool", {"conda": "greet"})
    installs.run()
    channel("greet", version="2.1")
    line = [COMMAND, "exec", "tool", "-c", "exec 3>&- 4>&-; echo begun; read _; greet"]
    with subprocess.Popen(line, env=user.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as running:
        assert running.stdout.readline() == "begun\n"
        user.run(*command)
        user.run("tools", "--prune")
        assert running.communicate("\n")[0] == "hello from greet 1.2.3\n"
    kept = len(user.json("tools", "--prune")["tools"])
    assert len(list(installs.data.glob("builds/*/*"))) == kept == ("--upgrade" in command)


def test_an_upgrade_that_would_run_code_needs_approval_again(installs, user, registry):
    registry.sdist("greet", user.folder / "built")
    installs.skill("tool", {"pip": "greet", "build": True})
    user.run("install", "--yes")
    assert "--yes" in user.run("install", "--upgrade", code=1).stderr


def test_at_a_terminal_an_install_that_needs_more_shows_that_and_asks(installs, user, registry):
    registry.sdist("greet", user.folder / "built")
    installs.skill("tool", {"pip": "greet"})
    ours, theirs = pty.openpty()
    os.write(ours, b"y\n")
    result = subprocess.run([COMMAND, "install"], stdin=theirs, env=user.env, cwd=user.workspace, capture_output=True)
    os.close(ours)
    os.close(theirs)
    assert (result.returncode, result.stderr.count(b"[y/N]")) == (0, 1)
    assert installs.output("tool") == "hello from greet"


@pytest.mark.parametrize("kind", ["pip", "npm", "conda", "go", "download"])
def test_offline_is_a_clear_error_that_leaves_nothing(installs, user, registry, channel, kind):
    registry.close()
    installs.skill("tool", {kind: {"go": "example.com/greet", "download": registry.url}.get(kind, "greet")})
    installs.use_real(*{"npm": ["npm", "node"], "go": ["go"]}.get(kind, []))
    error = user.run("install", "tool", "--yes", code=1).stderr
    assert "cannot be reached" in error or "Cannot connect" in error
    assert installs.left_behind() == []


@pytest.fixture
def small_disk(installs):
    installs.data.mkdir(parents=True)
    mount = ["mount", "-t", "tmpfs", "-o", "size=1m", "tmpfs", installs.data]
    if subprocess.run(mount, capture_output=True).returncode:
        pytest.skip("a small file system cannot be mounted")
    yield
    subprocess.run(["umount", installs.data], check=True)


@pytest.mark.parametrize("kind", ["pip", "conda", "download"])
def test_a_full_disk_is_a_clear_error_that_leaves_nothing(installs, user, registry, channel, small_disk, kind):
    big = {"data": "0" * 2**21}
    registry.wheel("greet", files=big)
    channel("greet", big)
    installs.skill("tool", {kind: registry.serve("/big", big["data"]) if kind == "download" else "greet"})
    assert "the disk is full" in user.run("install", "tool", "--yes", code=1).stderr
    assert installs.left_behind() == []
    [entry] = json.loads((installs.data / "installs.json").read_text())["installs"].values()
    assert entry["state"] == "failed"


def test_uninstall_makes_room_on_a_full_disk(installs, user, registry, small_disk):
    registry.wheel("greet")
    installs.skill("tool", {"pip": "greet"})
    installs.run()
    with pytest.raises(OSError, match="No space"):
        write(installs.data / "filler", bytes(2**20))
    user.run("uninstall", "tool")
    assert (installs.left_behind(), installs.states()) == ([], {"tool": ["removed"]})


def test_the_shared_cache_keeps_only_what_a_build_uses(installs, user, registry):
    for name in ("one", "two"):
        registry.wheel(name, files={"data": name * 2**20})
        installs.skill(name, {"pip": name}, bins=[name])
    user.run("install")
    user.run("uninstall", "two")
    assert 3 * 2**20 < disk_use([str(installs.data)]) < 4 * 2**20
    user.run("install", "two")
    assert installs.output("two", "two") == "hello from two"
