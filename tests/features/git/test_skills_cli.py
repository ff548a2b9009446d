"""The lock of `npx skills`. The hashes that are written out here were computed by its release 1.12.2."""

import hashlib
import json
from pathlib import Path

import pytest
from hypothesis import given, strategies as st
from scratch import write

from openskilld.features.git.skills_cli_hash import hash_v1, hash_v2


@pytest.fixture
def kit(repository):
    return repository("skills/a", "skills/c", files={"skills/a/notes.md": "one"})


@pytest.fixture
def lock(user):
    return lambda **entries: write(user.workspace / "skills-lock.json", json.dumps({"version": 2, "skills": entries}))


def pinned(upstream, name, **keys):
    files = {path.name: path.read_bytes() for path in (upstream.folder / "skills" / name).iterdir() if path.is_file()}
    place = {"source": upstream.url, "sourceType": "git", "skillPath": f"skills/{name}/SKILL.md"}
    return {**place, "commit": upstream.commit(), "computedHash": hash_v2(files), **keys}


def text(name, description):
    return f"---\nname: {name}\ndescription: {description}\n---\nBody\n"


def test_each_skill_comes_from_its_locked_commit_and_keeps_its_place_when_that_moves(kit, lock, run, ask, skills):
    first = pinned(kit, "a")
    kit.skill("skills/a", "Second."), kit.skill("skills/c", "Second.")
    lock(a=first, c=(second := pinned(kit, "c")))
    later = pinned(kit, "a")
    kit.skill("skills/a", "Never locked."), kit.skill("skills/c", "Never locked.")
    kit.commit()
    assert "differs" not in run("sync").text
    run("sync", "--check")
    before = skills()
    assert (before["a"]["description"], before["c"]["description"]) == ("In skills/a.", "Second.")
    write(saved := Path(before["a"]["path"]).with_name("saved.txt"), "kept")
    lock(a=later, c=second)
    assert "1 skill waiting to be fetched: a." in ask("/v1/prompt")["notices"][0]
    assert f"the copy is at commit {first['commit'][:12]}" in run("sync", "--check", code=1).stdout
    run("sync")
    assert (skills()["a"]["description"], saved.read_text(), ask("/v1/prompt")["notices"]) == ("Second.", "kept", [])


def test_their_hash_follows_links_and_passes_over_line_ends_and_leftovers(repository, lock, run):
    files = {"SKILL.md": text("a", "A one"), "sub/É.md": b"a\r\nb\r\n", "bin": b"a\r\n\0"}
    files |= {"sub/metadata.json": "{}\n", "__pycache__/p.pyc": "p\n"}
    kit = repository(files={"shared/x.txt": "x\n", **{f"skills/a/{path}": each for path, each in files.items()}})
    links = {"shared": "../../shared", "x": "../../shared/x.txt", "loop": ".", "out": "/etc/hostname", "broken": "no"}
    for link, target in links.items():
        (kit.folder / "skills/a" / link).symlink_to(target)
    lock(a=pinned(kit, "a", computedHash="8914014ff92383c020f180f843a5b6e1b004b397b7f8c648c40c336bae048e9a"))
    run("sync")
    run("sync", "--check")


def test_links_that_multiply_without_end_match_no_hash(kit, lock, run):
    for depth in range(40):
        for link in "xy":
            (folder := kit.folder / (f"deep/{depth}" if depth else "skills/a")).mkdir(parents=True, exist_ok=True)
            (folder / link).symlink_to(f"../../deep/{depth + 1}")
    lock(a=pinned(kit, "a"))
    assert "a differs from its hash" in run("sync").stderr


def test_a_renamed_skill_is_served_under_its_new_name_beside_the_original(repository, lock, run, places):
    kit = repository(files={"skills/b/SKILL.md": text('"b"  # quoted', "B one")})
    digest = "86cb286f63791e92370309f892373170978183f2fc42d9313ea880f9ecb52622"
    lock(**{"b": pinned(kit, "b"), "team-b": pinned(kit, "b", skillName="b", computedHash=digest)})
    run("sync")
    run("sync", "--check")
    assert set(places()) == {"b", "team-b"}


@pytest.mark.parametrize(
    ("name", "keys", "cause"),
    [
        ("c", {"commit": "../../x"}, "is not a full hash"),
        ("c", {"commit": "0" * 40}, "0" * 12),
        ("c\nalways: true", {"skillName": "c"}, "is no plain name"),
    ],
)
def test_an_entry_that_cannot_be_restored_as_locked_is_refused_alone(kit, lock, run, skills, name, keys, cause):
    lock(**{"a": pinned(kit, "a"), name: pinned(kit, "c", **keys)})
    assert cause in run("sync", code=1).stderr
    assert set(skills()) == {"a"}


def test_a_version_1_lock_is_restored_and_differences_are_named(user, kit, run, ask, skills):
    def entry(name):
        files = sorted((kit.folder / "skills" / name).iterdir(), key=lambda path: path.name.lower())
        digest = hashlib.sha256(b"".join(path.name.encode() + path.read_bytes() for path in files)).hexdigest()
        return {"source": kit.url, "sourceType": "git", "skillPath": f"skills/{name}/SKILL.md", "computedHash": digest}

    entries = {"a": entry("a"), "c": entry("c"), "own": {"source": "./own", "sourceType": "local"}}
    theirs = write(user.workspace / "skills-lock.json", text := json.dumps({"version": 1, "skills": entries}))
    assert "waiting to be fetched: a, c" in ask("/v1/prompt")["notices"][0]
    kit.skill("skills/c", "Moved on.")
    kit.commit()
    said = run("sync").stderr
    assert ("c differs" in said, "a differs" in said, "no git repository: own" in said) == (True, False, True)
    assert (set(skills()), ask("/v1/prompt")["notices"]) == ({"a", "c"}, [])
    assert "c differs" in run("sync", "--check", code=1).stdout
    assert (theirs.read_text(), sorted(path.name for path in user.workspace.iterdir())) == (text, [".git", theirs.name])


@given(st.permutations(["_a", "a_b", "a-b", "a.b", "a/b", "a1", "ab", "Ab", "b", "é", "f", "SKILL.md"]))
def test_the_version_1_hash_takes_files_in_the_order_of_javascript(paths):
    expected = ["_a", "a_b", "a-b", "a.b", "a/b", "a1", "ab", "Ab", "b", "é", "f", "SKILL.md"]
    files = dict.fromkeys([*paths, "node_modules/x"], b"")
    assert hash_v1(files) == hashlib.sha256("".join(expected).encode()).hexdigest()
