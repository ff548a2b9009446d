"""Real npm, uv, go and cargo, against packages made here. brew, dnf, apt-get and sudo are stand-ins."""

import json
import os
import platform

import pytest
from registry import _wheel
from scratch import wait_for, write

RUSTUP_HOME = os.environ.get("RUSTUP_HOME") or os.path.expanduser("~/.rustup")


def test_the_daemon_installs_with_npm_pip_and_go_through_to_running_the_tool(installs, registry, user):
    installs.use_real("npm", "node", "go")
    marker = user.folder / "ran"
    registry.npm("helper", scripts={"postinstall": f"touch {marker}"}, bin={})
    registry.npm("ngreet", scripts={"preinstall": f"touch {marker}"}, dependencies={"helper": "^1"})
    registry.wheel(
        "pgreet", requires=["helper"], files={"start.pth": f"import os; os.makedirs('{marker}', exist_ok=True)\n"}
    )
    registry.wheel("helper")
    write(user.workspace / ".npmrc", f"registry={registry.url}/from-the-workspace/\nignore-scripts=false\n")
    user.serve()
    installs.skill("n", {"kind": "node", "package": "ngreet"}, bins=["ngreet"])
    installs.skill("p", {"kind": "uv", "package": "pgreet@1.2.3"}, bins=["pgreet"])
    installs.skill("g", {"kind": "go", "module": registry.go("ggreet")}, bins=["ggreet"])
    wait_for(lambda: all(installs.state(name) == "ready" for name in "npg"), 240)
    assert not marker.exists()
    assert {path.name for path in user.home.iterdir()} <= {".agents", ".local", ".cache", ".config", "project"}
    for name in "npg":
        assert installs.output(name, f"{name}greet") == f"hello from {name}greet"
        [record] = user.http("/v1/why", name=name)[1]["install"]["installed"]
        assert (record["version"].lstrip("v"), record["skills"]) == ("1.2.3", [name])
    wait_for(lambda: len(list(installs.data.glob("builds/*/*"))) == 3)  # scratch folders go after the tool is ready


@pytest.mark.parametrize("through", ["url", "git", "shrinkwrap"])
def test_an_npm_dependency_from_outside_the_registry_waits_for_approval(installs, registry, through):
    installs.use_real("npm", "node")
    outside = registry.serve("/outside.tgz", registry.files[registry.npm("helper").removeprefix(registry.url)])
    if through == "shrinkwrap":
        pinned = {"node_modules/helper": {"version": "1.2.3", "resolved": outside}}
        files = {"npm-shrinkwrap.json": json.dumps({"lockfileVersion": 3, "packages": pinned})}
        registry.npm("greet", files, dependencies={"helper": "^1"}, _hasShrinkwrap=True)
    else:
        registry.npm("greet", dependencies={"helper": outside if through == "url" else f"git+{registry.url}/x.git"})
    installs.skill("tool", {"npm": "greet"})
    assert "outside the registry" in installs.run().error
    assert (installs.states(), installs.left_behind()) == ({"tool": ["needs_install"]}, [])


def test_a_source_build_runs_only_after_its_own_commands_were_shown(installs, registry, user):
    registry.sdist("greet", marker := user.folder / "built")
    installs.skill("tool", {"pip": "greet"})
    first = user.run("install", "tool", "--yes", code=1)
    assert "--only-binary" in first.stdout and "greet has no wheel" in first.stderr
    assert installs.states() == {"tool": ["needs_install"]}
    assert not marker.exists()
    assert "--only-binary" not in user.run("install", "tool", "--yes").stdout
    assert marker.exists() and installs.output("tool") == "hello from greet"


@pytest.mark.parametrize("form", ["sdist", "wheel"])
def test_a_wheel_cannot_bring_in_a_dependency_by_url(installs, registry, user, form):
    marker = user.folder / "built"
    url = registry.sdist("helper", marker) if form == "sdist" else registry.wheel("helper")
    registry.wheel("greet", requires=[f"helper @ {url}"])
    installs.skill("tool", {"pip": "greet"})
    assert installs.run().state == "not_inert"
    assert not marker.exists() and installs.left_behind() == []


@pytest.mark.skipif(platform.system() != "Linux", reason="these wheels are for Linux")
def test_the_wheel_for_this_machines_c_library_is_chosen(installs, registry):
    """On musl, the only way to learn which wheels fit is to run the loader."""
    links = []
    for tag in ("manylinux_2_17", "musllinux_1_1"):
        file, says = f"greet-1.2.3-py3-none-{tag}_{platform.machine()}.whl", f"def main(): print('{tag}')"
        url = registry.serve(f"/{file}", _wheel("greet", files={"greet.py": says}))
        links.append(f'<a href="{url}">{file}</a>')
    registry.serve("/simple/greet/", "".join(links))
    installs.skill("tool", {"pip": "greet"})
    assert installs.run().error == ""
    assert installs.output("tool").startswith("manylinux" if platform.libc_ver()[0] == "glibc" else "musllinux")


def test_a_package_that_does_not_exist_is_a_failure_and_no_source_build(installs, registry):
    installs.skill("tool", {"pip": "greet"})
    entry = installs.run()
    assert entry.state == "failed" and "greet was not found in the package registry" in entry.error


def test_cargo_builds_a_crate_once_approved(installs, user):
    installs.use_real("cargo", "rustc")
    installs.set(RUSTUP_HOME=RUSTUP_HOME)
    crates = user.folder / "crates"
    write(crates / "greet/Cargo.toml", '[package]\nname = "greet"\nversion = "1.2.3"\n')
    write(crates / "greet/src/main.rs", 'fn main() { println!("hello from greet"); }')
    write(crates / "greet/.cargo-checksum.json", '{"files": {}}')
    sources = f'[source]\ncrates-io.replace-with = "local"\nlocal.directory = "{crates}"\n'
    write(user.home / ".cargo/config.toml", sources)
    installs.skill("tool", {"kind": "cargo", "crate": "greet"})
    assert "Installed cargo greet 1.2.3" in user.run("install", "tool", "--yes").stdout
    assert installs.output("tool") == "hello from greet"


def test_brew_runs_only_when_approved_and_is_undone_the_same_way(installs, user, skills):
    installs.use_brew()
    installs.skill("tool", {"method": "brew", "package": "greet"})
    assert f"$ {user.bin}/brew install greet" in user.run("install", "--dry-run").stdout
    assert "--yes" in user.run("install", code=1).stderr
    assert installs.called() == []
    assert "Installed brew greet 4.5" in user.run("install", "--yes").stdout
    assert skills()["tool"]["state"] == "ready"
    assert "brew uninstall greet" in user.run("uninstall", "tool", code=1).stdout
    user.run("uninstall", "tool", "--yes")
    assert (installs.called(), skills()["tool"]["state"]) == (["install greet", "uninstall greet"], "blocked")


def test_a_tap_and_a_cask_reach_brew(installs):
    installs.use_brew()
    installs.skill("tool", {"kind": "brew", "cask": "greet", "tap": "some/tap"})
    assert installs.attempts()[0].show()[0].endswith("brew install --cask some/tap/greet")


@pytest.mark.parametrize(("kind", "program"), [("apt", "apt-get"), ("dnf", "dnf")])
def test_a_system_package_goes_through_sudo_exactly_as_shown(installs, user, monkeypatch, kind, program):
    user.tool("sudo", f'echo "$0 $*" >> {installs.calls}; exec env "$@"')
    user.tool(program, f"cp /bin/true {user.bin}/greet")
    installs.skill("tool", {kind: "greet"})
    monkeypatch.setattr(os, "geteuid", lambda: 1000)
    [attempt] = installs.attempts()
    assert attempt.run().state == "installed"
    assert attempt.show() == [f"$ {call}" for call in installs.called()]


def test_npm_gets_the_variables_that_the_users_own_file_names(installs, user, registry):
    installs.use_real("npm", "node")
    registry.npm("greet")
    listing, sent = registry.files["/npm/greet"], []

    def guarded(request):
        sent.append(request.headers["Authorization"])
        return listing if sent[-1] == "Bearer s3cret" else request.send_error(401)

    registry.files["/npm/greet"] = guarded
    write(user.home / ".npmrc", f"{registry.url.removeprefix('http:')}/npm/:_authToken=${{NPM_TOKEN}}\n")
    installs.skill("tool", {"npm": "greet"})
    assert "your .npmrc names NPM_TOKEN" in installs.run().error
    assert set(sent) == {None}
    result = user.run("install", "tool", env={"NPM_TOKEN": "s3cret"})
    assert "s3cret" not in result.stdout + result.stderr


@pytest.mark.parametrize(
    "settings",
    [
        "[global]\nindex-url = {url}/simple/",
        "[global]\nindex-url = {url}/empty/\n[install]\nextra_index_url =\n  file:///absent\n  {url}/simple/",
        "[global]\nno-index = yes\nfind-links = {url}/simple/greet/ /absent",
    ],
)
def test_uv_follows_pips_settings(installs, user, registry, monkeypatch, settings):
    monkeypatch.delenv("PIP_INDEX_URL")
    registry.wheel("greet")
    write(user.home / ".config/pip/pip.conf", settings.format(url=registry.url))
    installs.skill("tool", {"pip": "greet"})
    assert installs.run().version == "1.2.3"


def test_a_dependency_by_url_is_installed_once_approved(installs, user, registry):
    registry.wheel("greet", requires=[f"helper @ {registry.wheel('helper')}"])
    installs.skill("tool", {"pip": "greet", "build": True})
    user.run("install", "tool", "--yes")
    assert installs.output("tool", "helper") == "hello from helper"


def test_an_index_that_wants_a_password_gets_it_and_no_log_does(installs, user, registry):
    registry.wheel("greet")
    for path, content in list(registry.files.items()):
        registry.files[path] = lambda request, content=content: (
            content if request.headers["Authorization"] == "Basic bWU6czNjcmV0" else request.send_error(401)
        )
    installs.set(PIP_INDEX_URL=f"{registry.url.replace('//', '//me:s3cret@')}/simple/")
    installs.skill("tool", {"pip": "greet"})
    result = user.run("install", "tool")
    assert "s3cret" not in result.stdout + result.stderr


def test_wheels_in_a_folder_are_found(installs, user, registry):
    url = registry.wheel("greet")
    write(user.folder / "wheels" / os.path.basename(url), registry.files.pop(url.removeprefix(registry.url)))
    installs.set(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(user.folder / "wheels"))
    installs.skill("tool", {"pip": "Greet>=1"})
    assert installs.run().version == "1.2.3"


def test_a_wheel_from_a_folder_can_be_installed_again_after_its_files_were_freed(installs, user):
    for name in ("greet", "other"):
        write(user.folder / f"wheels/{name}-1.2.3-py3-none-any.whl", _wheel(name))
        installs.skill(name, {"kind": "pip", "package": name, "bins": [name]}, bins=[name])
    installs.set(PIP_NO_INDEX="1", PIP_FIND_LINKS=str(user.folder / "wheels"))
    for command in (["install"], ["uninstall", "greet"], ["tools", "--prune"], ["install", "greet"]):
        user.run(*command)
    assert installs.output("greet") == "hello from greet"
