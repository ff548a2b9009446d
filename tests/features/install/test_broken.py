"""What cannot run is never published."""

import bz2
import gzip
import lzma
import os
import struct
from pathlib import Path

import pytest
from hypothesis import given, strategies as st
from registry import tar

from openskilld.features.install.runnable import defect_of

TOOL = b"#!/bin/sh\necho hello from greet\n"
PROGRAM = Path("/bin/true").read_bytes()
S390X = PROGRAM[:18] + struct.pack("=H", 22) + PROGRAM[20:]
WRITES_THE_TOOL = "require('fs').writeFileSync('cli.js', '#!/bin/sh\\necho built\\n')"


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_a_single_compressed_file_is_unpacked(installs, registry, module):
    installs.skill("tool", {"download": registry.serve("/greet.z", module.compress(TOOL))})
    assert installs.run().error == ""
    assert installs.output("tool") == "hello from greet"


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n<!DOCTYPE html><html>Sign in</html>", "a web page"),
        (b"MZ\x90\x00" + bytes(100), "a Windows program"),
        (b"x\xda" + bytes(600) + b"koly" + bytes(508), "a macOS disk image"),
        (b"\xcf\xfa\xed\xfe" + bytes(100), "a macOS program"),
        (b"!<arch>\ndebian-binary", "a system's own installer"),
        (b"\x28\xb5\x2f\xfd" + bytes(10), "a compressed file"),
        (b'{"message": "Not Found"}', "neither a program nor a script"),
        (b"", "an empty file"),
        (S390X, "built for s390x"),
        (gzip.compress(S390X), "built for s390x"),
        (PROGRAM[:5000], "cut short"),
        (PROGRAM.replace(b"/ld-", b"/no-"), "needs the loader"),
        (b"#!/usr/bin/env -S unheard-of --flag\n", "a script for 'unheard-of'"),
        (b"#!/opt/unheard-of\n", "a script for '/opt/unheard-of'"),
        (b"#!/bin/sh\r\necho\r\n", r"'/bin/sh\r'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_download_is_refused_by_what_it_is(installs, registry, content, cause):
    installs.skill("tool", {"download": registry.serve("/file", content)})
    entry = installs.run()
    assert cause in entry.error and (entry.state, entry.retry_at, installs.left_behind()) == ("failed", 0, [])


def test_a_real_program_and_a_script_for_another_required_binary_pass(installs, registry):
    installs.skill("tool", {"download": registry.serve("/file", PROGRAM)})
    assert installs.run().state == "installed"
    url = registry.serve("/script", "#!/usr/bin/env other\n")
    installs.skill("tool", {"download": url, "bins": ["greet"]}, bins=["greet", "other"])
    assert installs.run().state == "installed"


def test_in_an_archive_the_file_that_can_run_is_chosen(installs, registry):
    installs.skill("tool", {"download": registry.serve("/file", tar({"a/greet": "MZ", "linux/greet": TOOL.decode()}))})
    installs.run()
    assert installs.output("tool") == "hello from greet"


@pytest.mark.parametrize(
    "name", ["t.exe", "t.dmg", "t-linux-s390x.tar.gz", "t_freebsd.zip", "t-ppc64le", "t_1.0.deb", "t-linux-android"]
)
def test_a_file_whose_name_shows_another_machine_is_not_fetched(installs, name):
    installs.skill("tool", {"download": f"https://example.com/{name}"})
    assert installs.states() == {"tool": []}


@given(st.integers(4, 400), st.binary(max_size=16), st.integers(0, 3000))
def test_any_damaged_program_gets_an_answer(tmp_path_factory, at, noise, length):
    (path := tmp_path_factory.getbasetemp() / f"damaged-{os.getpid()}").write_bytes(
        (PROGRAM[:at] + noise + PROGRAM[at:])[:length]
    )
    assert isinstance(defect_of(str(path), bool), str)


@pytest.mark.parametrize("where", ["greet", "helper"])
def test_an_npm_tool_that_its_script_finishes_waits_and_is_then_built(installs, user, registry, where):
    installs.use_real("npm", "node")
    registry.npm("greet", dependencies={"helper": "^1"})
    registry.npm("helper")
    script = {
        "scripts": {"postinstall": "node install.js"},
        "dependencies": {"helper": "^1"} if where == "greet" else {},
    }
    registry.npm(where, {"install.js": WRITES_THE_TOOL}, **script)
    installs.skill("tool", {"npm": "greet"})
    assert f"the install script of {where}" in installs.run().error
    assert (installs.states(), installs.left_behind()) == ({"tool": ["needs_install"]}, [])

    # What npm 12 does by default: no script runs unless it is allowed by name.
    (user.home / ".npmrc").write_text("strict-allow-scripts=true\n")
    user.run("install", "tool", "--yes")
    assert installs.output("tool", where) == "built"


def test_a_tool_whose_python_has_gone_is_not_ready_and_is_installed_again(installs, registry, skills):
    registry.wheel("greet")
    installs.skill("tool", {"pip": "greet"})
    installs.run()
    assert skills()["tool"]["state"] == "ready"
    (python := next(installs.data.glob("tools/*/python"))).unlink()
    python.symlink_to("/absent/python3.11")
    assert (skills()["tool"]["state"], installs.states()) == ("blocked", {"tool": ["automatic"]})
    installs.run()
    assert installs.output("tool") == "hello from greet"
