"""Real uv, npm and node, against registries on loopback."""

import contextlib
import json
import re
import subprocess
import sys
import threading

import pytest
from scratch import COMMAND, wait_for, write

GREET = "import requests, helper\nrequests.main()"
MODULE = {"index.js": "export default 'from a module'"}


def files_in(folder):
    return sorted(path.relative_to(folder) for path in folder.rglob("*"))


def test_a_script_that_declares_nothing_runs_and_leaves_its_folder_alone(scripts, user):
    scripts.registry.wheel("requests")
    folder = scripts.skill({"scripts/a.py": GREET, "scripts/helper.py": ""})
    before = files_in(folder)
    first = scripts.run("python3", folder / "scripts/a.py")
    assert (
        first.stdout == "hello from requests\n" and len(first.stderr.splitlines()) == 1 and "Installing" in first.stderr
    )
    assert files_in(folder) == before and scripts.row()["state"] == "installed"
    scripts.registry.requests.clear()
    scripts.skill({"b.py": "import requests"}, name="twin")
    later = user.run("exec", "twin", "-c", f"cd {folder} && python scripts/a.py")
    assert (later.stdout, later.stderr, scripts.registry.requests) == (first.stdout, "", [])
    assert user.json("why", "work")["uses"] == 1


def test_nothing_is_installed_for_a_caller_who_has_it(scripts):
    write(scripts.site / "requests.py", "def main(): print('mine')")
    folder = scripts.skill({"a.py": GREET, "helper.py": ""})
    assert scripts.run("python3", folder / "a.py").stdout == "mine\n"
    assert scripts.registry.requests == scripts.built() == []


def test_a_caller_with_no_python_gets_one(scripts, user):
    folder = scripts.skill({"a.py": "print('ran')"})
    user.env["PATH"] = str(user.bin)
    assert scripts.run("python3", folder / "a.py").stdout == "ran\n"


def test_loading_a_skill_has_the_daemon_install(scripts, user):
    scripts.registry.wheel("requests")
    scripts.skill({"a.py": "import requests"})
    user.serve()
    assert user.json("list")["skills"][0]["libraries"]["state"] == "missing" and scripts.built() == []
    user.run("show", "work")
    wait_for(lambda: user.http("/v1/skills")[1]["skills"][0]["libraries"]["state"] == "installed")
    assert scripts.run("python3", "-c", "import requests").stderr == ""


def test_an_unknown_import_is_installed_only_by_name_and_with_approval(scripts, user):
    for name in ("requests", "rare", "rich", "alias"):
        scripts.registry.wheel(name, files={"alias.py": ""} if name == "requests" else None)
    folder = scripts.skill({"a.py": "import requests, rare, alias\ndef f():\n  import rich\nf()"})
    assert "gives rare in" in scripts.run("sh", "-c", f"python3 {folder}/a.py 2>&1", code=1).stderr
    user.run("install", "--yes")
    assert (scripts.row()["unknown"], scripts.row()["optional"]) == (["rare"], ["rich"])
    assert "stranger's" in user.run("install", "work", code=1).stdout
    assert not [path for path in scripts.registry.requests if "rare" in path]
    user.run("install", "work", "--yes")
    scripts.run("python3", folder / "a.py")
    assert scripts.row()["state"] == "installed"
    assert not [path for path in scripts.registry.requests if "alias" in path]


def test_what_no_script_needs_to_start_is_left_out_if_it_cannot_be_had(scripts, user):
    for name in ("requests", "nice"):
        scripts.registry.wheel(name)
    body = "pip install gone nice\n```\nimport gone, nice\n```"
    scripts.skill({"a.py": "import requests"}, body=body)
    scripts.run("python3", "-c", "import requests, nice")
    assert (scripts.row()["state"], scripts.row()["missing"]) == ("installed", ["gone"])


@pytest.mark.parametrize("by_url", [False, True])
def test_nothing_is_built_unasked(scripts, user, by_url):
    url = scripts.registry.sdist("source", marker := user.folder / "built")
    scripts.registry.wheel("outer", requires=[f"source @ {url}"])
    scripts.skill({"requirements.txt": "outer" if by_url else "source"})
    assert "openskilld install work" in scripts.run("true").stderr
    assert not marker.exists() and scripts.built() == []
    user.run("install", "work", "--yes")
    scripts.run("python3", "-c", "import source")


def test_in_a_workspace_a_manifest_needs_trust_and_a_changed_one_waits(scripts, user):
    for name in ("first", "second", "requests"):
        scripts.registry.wheel(name)
    folder = scripts.skill({"requirements.txt": "first"}, root=user.workspace / ".agents/skills")
    assert "openskilld trust" in scripts.run("true").stderr and scripts.registry.requests == []
    assert "first" in user.run("trust").stdout
    write(folder / "a.py", "import requests")
    scripts.run("python3", "-c", "import first, requests")
    write(folder / "requirements.txt", "first\nsecond")
    assert "changed since it was approved" in scripts.run("true").stderr
    assert not [path for path in scripts.registry.requests if "second" in path]
    user.run("install", "work", "--yes")
    scripts.run("python3", "-c", "import second")


def test_offline_gives_the_cause_and_the_next_run_tries_again(scripts, user):
    scripts.skill({"a.py": "import requests"})
    scripts.registry.wheel("requests")
    failed = user.run("exec", "work", "-c", "echo ran", env={"PIP_INDEX_URL": scripts.closed_address()})
    assert "cannot be reached" in failed.stderr and failed.stdout == "ran\n" and scripts.built() == []
    scripts.run("python3", "-c", "import requests")


def test_a_killed_install_publishes_nothing_and_is_swept(scripts, user):
    path = scripts.registry.wheel("requests").removeprefix(scripts.registry.url)
    wheel, asked, hung_up = scripts.registry.files[path], threading.Event(), threading.Event()

    def hang(request):
        asked.set()
        with contextlib.suppress(OSError):
            request.connection.recv(1)
        hung_up.set()

    scripts.registry.files[path] = hang
    scripts.skill({"a.py": "import requests"})
    with subprocess.Popen([COMMAND, "exec", "work", "--", "true"], env=user.env, cwd=user.workspace) as process:
        assert asked.wait(60)
        process.kill()
    assert hung_up.wait(60)  # the installer is ended a moment after the command
    scripts.registry.files[path] = wheel
    assert scripts.row()["state"] == "missing"
    scripts.run("python3", "-c", "import requests")
    assert len(list(scripts.data.glob("builds/*/*"))) == 1


def test_node_finds_packages_from_modules_and_from_require(scripts, user):
    scripts.use_node()
    scripts.registry.npm("zod", MODULE, type="module", exports={"import": "./index.js"})
    hooks = {"postinstall": f"touch {user.folder}/ran"}
    scripts.registry.npm("old", {"index.js": "module.exports = 'from require'"}, scripts=hooks, bin={})
    url = f"{scripts.registry.url}/elsewhere/old/-/old-1.2.3.tgz"
    files = {
        "scripts/a.mjs": "import z from 'zod'; import o from 'old'; console.log(z, o); await import('./b.cjs')",
        "scripts/b.cjs": "console.log(require('old'))",
        "package.json": json.dumps({"dependencies": {"old": "^1"}, "scripts": hooks}),
        "package-lock.json": json.dumps({"packages": {"node_modules/old": {"version": "1.2.3", "resolved": url}}}),
    }
    before = files_in(folder := scripts.skill(files))
    assert scripts.run("node", folder / "scripts/a.mjs").stdout == "from a module from require\nfrom require\n"
    assert files_in(folder) == before and not (user.folder / "ran").exists()
    missing = scripts.run("node", write(user.folder / "c.mjs", "import 'absent'"), code=1).stderr
    assert f"Cannot find package 'absent' imported from {user.folder}/c.mjs" in missing


def test_the_lock_is_obeyed(scripts):
    scripts.use_node()
    scripts.registry.npm("old", {"index.js": ""})
    entry = {"version": "1.2.3", "integrity": f"sha512-{'A' * 86}=="}
    lock = json.dumps({"lockfileVersion": 1, "dependencies": {"old": entry}})
    scripts.skill({"package.json": '{"dependencies": {"old": "^1"}}', "package-lock.json": lock})
    assert "is not installed" in scripts.run("true").stderr and scripts.built() == []


def test_a_native_addon_waits_for_install(scripts):
    scripts.use_node()
    scripts.registry.npm("addon", {"binding.gyp": "{}"}, scripts={"install": "true"}, hasInstallScript=True, bin={})
    scripts.skill({"package.json": '{"dependencies": {"addon": "1"}}'})
    assert "install script" in scripts.run("true").stderr and scripts.built() == []


def test_a_python_that_a_script_asks_for_is_used(scripts, user):
    other = f"3.{sys.version_info.minor}"
    folder = scripts.skill(
        {"a.py": f'# /// script\n# requires-python = "=={other}.*"\n# ///\nimport sys; print(sys.version)'}
    )
    write(scripts.venv / "pyvenv.cfg", "version = 3.8.0")
    (scripts.venv / "bin/python3").unlink()
    write(scripts.venv / "bin/python3", "#!/bin/sh\nexit 9", 0o755)
    assert scripts.run("python3", folder / "a.py").stdout.startswith(other)


def test_a_manifests_leftover_costs_nothing_until_the_skill_is_installed_by_name(scripts, user):
    scripts.registry.wheel("used")
    scripts.registry.sdist("leftover", marker := user.folder / "built")
    scripts.skill({"requirements.txt": "used\nleftover", "a.py": "import used"})
    scripts.run("python3", "-c", "import used")
    assert "add leftover" in user.json("why", "work")["fix"]
    assert "no wheel" in user.run("install", "work", "--yes", code=1).stderr and not marker.exists()
    user.run("install", "work", "--yes")
    scripts.run("python3", "-c", "import used, leftover")


def test_the_model_can_add_a_well_known_optional_library_and_no_other(scripts, user):
    scripts.registry.wheel("pyyaml", files={"yaml.py": ""})
    (user.bin / "openskilld").symlink_to(COMMAND)
    folder = scripts.skill(
        {"a.py": "def f():\n  import yaml, rare\nimport os\nexec('import yaml')"}, body="```\nimport rich\n```"
    )
    note = user.run("show", "work").stdout
    assert "pyyaml, rich" in note and scripts.built() == []
    subprocess.run(re.search("`(.*--with.*?)`", note)[1], shell=True, env=user.env, check=True)
    assert scripts.run("python3", folder / "a.py").stderr == "" and scripts.row()["optional"] == ["rich"]
    assert user.run("exec", "work", "--with", "yaml", "-c", "true").stderr == ""
    assert "not 'rare'" in user.run("exec", "work", "--with", "rare", "--", "true", code=2).stderr


def test_tools_lists_an_environment_and_prunes_it_once_no_script_needs_it(scripts, user):
    scripts.registry.wheel("requests")
    folder = scripts.skill({"a.py": "import requests"})
    scripts.run("true")
    user.run("tools", "--prune")
    assert re.search(r"requests.*1\.2\.3.*work", user.run("tools").stdout)
    user.run("install", "--upgrade", "--yes")
    scripts.run("python3", folder / "a.py")
    write(folder / "a.py", "")
    user.run("tools", "--prune")
    assert scripts.built() == []


def test_a_python_that_cannot_be_had_is_told(scripts, user):
    scripts.skill({"a.py": '# /// script\n# requires-python = "<3"\n# ///'})
    assert "cannot be installed" in scripts.run("true").stderr
    assert "cannot be installed" in user.run("show", "work").stdout
