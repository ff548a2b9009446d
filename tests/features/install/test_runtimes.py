"""A missing or old Go, Node or Python is fetched. Node and Python come from the real conda-forge."""

import shutil
import sys

import pytest
from registry import zipped

NEXT = f"3.{sys.version_info.minor + 1}"


def serve_releases(registry, releases):
    """Versions of `greet`, each with the Python that it needs."""
    links, head = [], "Metadata-Version: 2.1\nName: greet\n"
    for version, python in releases.items():
        info, file = f"greet-{version}.dist-info", f"greet-{version}-py3-none-any.whl"
        files = {
            "greet.py": f"import sys\ndef main():\n    print('{version} on %d.%d' % sys.version_info[:2])\n",
            f"{info}/METADATA": f"{head}Version: {version}\nRequires-Python: >={python}\n",
            f"{info}/WHEEL": "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
            f"{info}/entry_points.txt": "[console_scripts]\ngreet = greet:main\n",
            f"{info}/RECORD": "",
        }
        url = registry.serve(f"/files/{file}", zipped(files))
        links.append(f'<a href="{url}" data-requires-python="&gt;={python}">{file}</a>')
    registry.serve("/simple/greet/", "".join(links))


def test_a_python_tool_gets_the_python_that_its_current_release_needs(installs, user, registry, conda_forge):
    installs.set(PATH=str(user.bin))
    serve_releases(registry, {"0.1": "3.8", "2.0": NEXT})
    file = installs.skill("tool", {"pip": "greet"})
    assert installs.run().version == "2.0"
    assert installs.output("tool") == f"2.0 on {NEXT}"
    assert [row["skills"] for row in user.json("tools", "--prune")["tools"]] == [["tool"], ["tool"]]
    file.unlink()
    assert len(user.json("tools", "--prune")["pruned"]) == 2 and installs.left_behind() == []


def test_a_python_that_cannot_be_had_is_the_cause(installs, user, registry):
    installs.set(PATH=str(user.bin))
    serve_releases(registry, {"0.1": "3.8", "2.0": NEXT})
    installs.skill("tool", {"pip": "greet"})
    assert f"it needs python =={NEXT}.*, which could not be fetched" in installs.run().error
    serve_releases(registry, {"0.1": "3.8", "2.0": "3.99"})
    assert "Python>=3.99" in installs.run().error
    installs.skill("tool", {"pip": "greet==0.1"})
    assert installs.run().version == "0.1"


def test_by_hand_too_an_early_release_is_not_taken_in_place_of_the_current_one(installs, user, registry):
    installs.set(PATH=str(user.bin))
    serve_releases(registry, {"0.1": "3.8", "2.0": NEXT})
    installs.skill("tool", {"pip": "greet"})
    assert f"it needs python =={NEXT}.*" in user.run("install", "tool", code=1).stderr


def test_an_npm_tool_runs_on_a_new_enough_node_though_an_old_one_is_first_on_path(
    installs, user, registry, conda_forge
):
    major = 22  # fetched, since the machine's own Node may be the newest there is
    installs.set(PATH=str(user.bin))
    installs.skill("old", {"conda-forge": f"nodejs={major}"}, bins=["node"])
    assert installs.run().error == ""
    old = next(each for each in installs.data.glob("**/bin/npm") if each.with_name("node").exists())
    for name in ("node", "npm"):
        (user.bin / name).symlink_to(old.with_name(name))
    script = "#!/usr/bin/env node\nconsole.log(parseInt(process.versions.node))\n"
    registry.npm("greet", {"cli.js": script}, engines={"node": f"^16 || >={major + 1}"})
    installs.skill("tool", {"npm": "greet"})
    assert installs.run().error == ""
    assert int(installs.output("tool")) > major

    installs.set(PATH=str(user.folder / "empty"))
    registry.npm("other")
    installs.skill("second", {"npm": "other"}, bins=["other"])
    assert installs.run().error == ""
    assert user.run("exec", "second", "--", "other").stdout == "hello from other\n"
    user.run("uninstall", "second")
    assert int(installs.output("tool")) > major
    recipes = sorted(row["recipe"] for row in user.json("tools")["tools"])
    assert recipes == ["conda-forge nodejs=22", "conda-forge nodejs>=23.0", "npm greet"]


def test_an_upgrade_moves_to_a_newer_runtime_and_frees_the_old_one_after_its_last_user(
    installs, user, registry, channel
):
    # This machine's Node stands in for each release.
    installs.use_real("npm", "node")
    npm, node = user.bin / "npm", user.bin / "node"

    def release(version):
        runs = {
            "bin/node": f'#!/bin/sh\nexport RELEASE={version}; exec {node} "$@"\n',
            "bin/npm": f'#!/bin/sh\nexec {npm} "$@"\n',
        }
        channel("nodejs", runs, version=version)

    def runtimes():
        return sorted(
            (row["version"], row["by_hand"]) for row in user.json("tools")["tools"] if not row["installed_for"]
        )

    release("98.1")
    for name in ("one", "two"):
        registry.npm(name, {"cli.js": "#!/usr/bin/env node\nconsole.log(process.env.RELEASE)\n"})
        installs.skill(name, {"kind": "npm", "package": name, "node": ">=98"}, bins=[name])
        assert installs.output(name, name) == "98.1"
    release("98.2")
    user.run("install", "--upgrade", "one")
    assert [installs.output(name, name) for name in ("one", "two")] == ["98.2", "98.1"]
    user.run("install", "--upgrade", "two")
    assert (installs.output("two", "two"), runtimes()) == ("98.2", [("98.2", False)])


def test_a_go_module_gets_the_go_that_it_needs(installs, user, registry, channel):
    # This machine's Go stands in for the new one, whose first build takes half a minute.
    real = shutil.which("go") or pytest.skip("go is not installed")
    channel("go-nocgo", {"bin/go": f'#!/bin/sh\nexec {real} "$@"\n'}, version="1.26.3")
    said = "go: example.com/greet@v1.2.3 requires go >= 1.25.0 (running go 1.22.2; GOTOOLCHAIN=local)"
    user.tool("go", f"echo '{said}'; exit 1")
    installs.skill("tool", {"go": registry.go("greet")})
    assert installs.run().version == "v1.2.3"
    assert installs.output("tool") == "hello from greet"
    assert [row["recipe"] for row in user.json("tools", "--prune")["pruned"]] == ["conda-forge go-nocgo>=1.25.0"]
    assert installs.output("tool") == "hello from greet"


def test_a_go_that_cannot_be_had_is_the_cause(installs, registry, channel):
    installs.use_real("go")
    channel("go-nocgo", version="1.26")
    module, manifest = registry.go("greet"), "module example.com/greet\n\ngo 1.99.0\n"
    registry.serve(f"/go/{module}/@v/v1.2.3.mod", manifest)
    files = {"go.mod": manifest, "main.go": 'package main\n\nimport _ "future"\n\nfunc main() {}\n'}
    registry.serve(f"/go/{module}/@v/v1.2.3.zip", zipped({f"{module}@v1.2.3/{k}": v for k, v in files.items()}))
    installs.skill("tool", {"go": module})
    assert "it needs go >=1.99" in installs.run().error
