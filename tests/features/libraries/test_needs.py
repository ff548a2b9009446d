"""What is read from a skill's files, and how rows, activation and lint tell it. Nothing is installed here."""

import json

import pytest
from hypothesis import given, strategies as st
from scratch import gate, write

from openskilld.features.libraries.known import PYTHON_PACKAGES
from openskilld.features.libraries.node_needs import split_requirement
from openskilld.features.libraries.requirements import plain_requirement

POETRY = "[tool.poetry.dependencies]\npython = '^3.9'\na = '^1.2'\nb = {version = '~0.3.1'}\nc = '*'"
INLINE = (
    '# /// script\n# requires-python = ">=3.9"\n# dependencies = [\n#   "Some_Lib[x]>=2",\n# ]\n# ///\nimport some_lib'
)


@pytest.fixture
def read(scripts, ask):
    def read(files, **more):
        scripts.skill(files, **more)
        return ask("/v1/why", name="work")["libraries"]

    return read


@pytest.mark.parametrize(
    ("files", "needs"),
    [
        ({"scripts/a.py": "import os, PIL.Image\nfrom yaml import load"}, ["pillow", "pyyaml"]),
        (
            {"a.py": "from google import genai\nfrom google.cloud import storage"},
            ["google-genai", "google-cloud-storage"],
        ),
        ({"scripts/run": "#!/usr/bin/env python3\nimport bs4"}, ["beautifulsoup4"]),
        ({"a.py": INLINE}, ["some-lib[x]>=2"]),
        ({"a.py": "\ufeff" + INLINE.replace("\n", "\r\n")}, ["some-lib[x]>=2"]),
        ({"requirements.txt": "a==1 \\\n  --hash=sha256:0 # why\n\n-r more.txt", "more.txt": "b"}, ["a==1", "b"]),
        ({"requirements.txt": "a==1\r\nb\r\n".encode("utf-16")}, ["a==1", "b"]),
        ({"requirements.txt": "asyncio\npathlib\nw; os_name == 'nt'\na; os_name == 'posix'"}, ["a"]),
        ({"requirements.txt": "opencv-python", "a.py": "import cv2, requests"}, ["opencv-python", "requests"]),
        ({"scripts/pyproject.toml": "[project]\ndependencies = ['a<2']"}, ["a<2"]),
        (
            {"pyproject.toml": POETRY},
            ["a==1.*,>=1.2", "b==0.3.*,>=0.3.1", "c"],
        ),
        ({"a.py": "import lxml, markdown, util", "markdown.py": "", "lib/util.py": "", "x/lxml/y.py": ""}, ["lxml"]),
        ({"a.py": "import rich", "tests/b.py": "import torch", "test_c.py": "import pytest, numpy"}, ["rich"]),
        ({"a.mjs": "import 'axios'", "assets/app/b.js": "import 'zod'", "assets/app/package.json": "{"}, ["axios"]),
        (
            {
                "package.json": json.dumps({"dependencies": {"a": "^1 || ^2"}, "devDependencies": {"b": "", "c": "1"}}),
                "a.js": "require('b')",
            },
            ["b@*", "a@^1 || ^2"],
        ),
    ],
)
def test_what_is_needed(read, files, needs):
    row = read(files)
    assert row == {"state": "missing", "needs": needs, "missing": needs, "unknown": [], "optional": [], "notes": []}


def test_a_skill_that_needs_nothing_has_no_row_and_no_note(read, ask):
    assert read({"a.py": "import json", "page.js": "alert(1)"}) is None
    assert "exec" not in ask("/v1/skills/work")["text"]


def test_an_install_line_counts_for_what_is_imported(read):
    body = """
Run `uv pip install -q one "second>=2" python-third unused` and then more.
    pip install --index-url https://example.invalid/simple private
    pip install -r requirements.txt one[all] docx
```python
import second
```
"""
    row = read({"a.py": "import one, third, private, docx\ndef f():\n    import pandas, rare"}, body=body)
    assert row["needs"] == ["one", "python-third", "python-docx", "second>=2"]
    assert (row["unknown"], row["optional"]) == (["private"], ["pandas", "unused", "docx"])


def test_examples_alone_do_not_make_a_package_of_a_skills_own_name(read):
    body = "pip install work\n```python\nimport work\n```"
    assert read({}, body=body)["needs"] == ["work"]
    assert read({"a.py": "import os"}, body=body)["needs"] == []
    assert read({"a.py": "import work"}, body=body)["needs"] == ["work"]


def test_an_npm_line_counts_only_for_a_well_known_package_in_an_example(read):
    body = "`npm install -g docx rare zod`\n```js\nconst d = require('docx'), r = require('rare')\n```"
    assert read({}, body=body)["needs"] == ["docx"]


def test_a_recipe_names_a_library_unless_it_is_for_a_binary(read, user):
    recipes = [{"kind": "pip", "package": "a", "version": "2"}, {"kind": "pip", "package": "b", "bins": ["b"]}]
    user.configure("skills: {work: {install: [{npm: c}]}}")
    row = read({"a.py": ""}, extra=gate(requires={"bins": ["python3"]}, install=recipes))
    assert row["needs"] == ["a==2", "c"]


@pytest.mark.parametrize(
    "line",
    [
        "-e .",
        "./x",
        "x.tar.gz",
        "x @ https://me:pw@example.invalid/x.whl",
        "git+https://example.invalid/x",
        "--pre",
        "-r ../r",
        r"x; python_version > '3\n--no-index'",
        "x===${HOME}",
    ],
)
def test_only_names_and_versions_pass(read, line):
    row = read({"requirements.txt": f"{line}\nfine", "../r": "outside"})
    assert row["needs"] == ["fine"]
    assert "is left out" in row["notes"][0] and ":pw" not in row["notes"][0]


@pytest.mark.parametrize(
    "files",
    [
        {"requirements.txt": "--extra-index-url https://example.invalid\nours\nrequests"},
        {"pyproject.toml": "project.dependencies = ['ours', 'requests']\ntool.uv.sources.ours.path = '.'"},
    ],
)
def test_a_name_from_another_index_is_not_taken_from_ours(read, files):
    row = read({"a.py": "import ours", **files})
    assert (row["needs"], row["optional"], row["unknown"], len(row["notes"])) == (["requests"], ["ours"], [], 1)


@pytest.mark.parametrize(
    "versions", ["github:a/b", "a/b", "file:..", "..", "https://example.invalid/a.tgz", "npm:b@1", "a.tgz"]
)
def test_only_registry_versions_pass_for_node(read, versions):
    row = read({"package.json": json.dumps({"dependencies": {"axios": versions}}), "a.js": "import 'axios'"})
    assert row["needs"] == [] and "is left out" in row["notes"][0]


@pytest.mark.parametrize(
    "files",
    [
        {"package.json": "{,}"},
        {"package.json": "[" * 100_000},
        {"pyproject.toml": "[project"},
        {"pyproject.toml": "project.requires-python = 'new'"},
        {"a.py": "#" * 2_000_000},
        {"requirements.txt": "\n".join(f"p{number}" for number in range(301))},
    ],
)
def test_a_file_that_cannot_be_used_is_named_and_blocks_nothing(read, skills, files):
    assert read(files)["notes"][0].startswith(f"{next(iter(files))}: ")
    assert skills()["work"]["state"] == "ready"


def test_an_untrusted_skill_cannot_show_a_file_from_outside(scripts, user, ask):
    folder = scripts.skill({}, root=user.workspace / ".agents/skills")
    (folder / "requirements.txt").symlink_to(write(user.home / "token", "s3cret"))
    reply = ask("/v1/why", name="work")
    assert "s3cret" not in json.dumps(reply) and "outside" in reply["libraries"]["notes"][0]


def test_the_list_follows_scripts_and_the_callers_packages(scripts, skills, ask):
    folder = scripts.skill({"scripts/a.py": "import json"})
    assert skills()["work"]["libraries"] is None
    write(folder / "scripts/a.py", "import yaml")
    write(folder / "scripts/b.js", "require('ws')")
    scripts.use_node()
    assert skills()["work"]["libraries"]["missing"] == ["pyyaml", "ws"]
    assert f"`openskilld exec work -- python3 {folder}/scripts/a.py`" in ask("/v1/skills/work")["text"]
    write(scripts.site / "yaml/__init__.py", "")
    write(folder / "node_modules/ws/index.js", "")
    assert skills()["work"]["libraries"]["state"] == "present"
    assert "exec" not in ask("/v1/skills/work")["text"]


@pytest.mark.parametrize(("script", "need"), [("require('chalk')", "chalk@4"), ("import c from 'chalk'", "chalk")])
def test_an_undeclared_package_comes_in_a_release_that_the_script_can_load(read, script, need):
    assert read({"a.js": script})["needs"] == [need]


def test_the_list_follows_the_callers_path(scripts, skills):
    scripts.skill({"a.js": "require('ws')", "node_modules/ws/index.js": ""})
    path = str(scripts.user.bin)
    assert skills(path=path)["work"]["libraries"]["state"] == "missing"
    scripts.user.tool("node")
    assert skills(path=path)["work"]["libraries"]["state"] == "present"
    assert skills(path="/nowhere")["work"]["libraries"]["state"] == "missing"


def test_too_old_a_version_is_missing(read, scripts):
    write(scripts.site / "a-1.0.dist-info/METADATA", "")
    assert read({"requirements.txt": "a>=1"})["state"] == "present"
    assert read({"requirements.txt": "a>=2"})["missing"] == ["a>=2"]
    assert read({"requirements.txt": "", "a.py": INLINE.replace("3.9", "3.99")})["state"] == "missing"


def test_the_block_reads_no_script(scripts, ask, monkeypatch):
    scripts.skill({"a.py": "import yaml"})
    monkeypatch.setattr("openskilld.features.libraries.read.SkillFolder", None)
    assert ask("/v1/prompt")["full"] == ["work"]


def test_the_model_hears_when_the_user_must_act(scripts, user, ask):
    user.configure("install: {auto: false}")
    scripts.skill({"a.py": "import yaml, rare"})
    text = ask("/v1/skills/work")["text"]
    assert "`install.auto` is off" in text and "`openskilld install work`" in text and "approval: rare" in text


@given(st.text("ab-_.@/:[]=<>; \n'\"", max_size=12))
def test_no_requirement_is_an_option_a_path_or_an_address(text):
    if requirement := plain_requirement(text):
        assert str(requirement)[0].isalnum() and not set("@/:\n") & set(str(requirement))
    if split := split_requirement(text):
        assert split[0][0] in "ab@" and split[1][0] != "." and not set("/:\n") & set(split[1])


def test_the_table_holds_plain_canonical_names():
    assert all(str(plain_requirement(name)) == name for name in PYTHON_PACKAGES)


def test_a_lazy_import_asks_for_a_python_that_knows_it(read):
    assert read({"a.py": "lazy import sys"})["missing"] == ["python>=3.15"]
