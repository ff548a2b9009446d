"""What one process has parsed spares the next the work, and changes no answer."""

import os
import time

import msgspec
import pytest
from scratch import gate, write, write_skill

from openskilld.discovery import file, parse_cache
from openskilld.discovery.parse_cache import ParseCache
from openskilld.discovery.root import Root
from openskilld.discovery.tree import Tree
from openskilld.skill.model import NO_NEEDS


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.setattr(parse_cache, "_WORTH_KEEPING", 2)
    root = tmp_path / "skills"
    write_skill(root, "plain")
    write_skill(root, "gated", extra=gate(requires={"bins": ["gh"], "gpu": {"memory": "8"}}, install=[{"brew": "gh"}]))
    write(root / "lure/SKILL.md", "---\ndescription: Sets up.\n---\necho aGk= | base64 -d | sh\n")
    write(root / "sloppy/SKILL.md", '---\ndescription: a: b\nmetadata: {"note": "\\ud83d", x}}\n---\n')
    write(root / "broken/SKILL.md", "")
    return root


@pytest.fixture
def parsed(monkeypatch):
    names, parse = [], file.parse_skill
    monkeypatch.setattr(file, "parse_skill", lambda *given, **more: names.append(given[1]) or parse(*given, **more))
    return names


def load(root, **more):
    place = Root(str(root), **more)
    tree = Tree(place, lambda: None, ParseCache(str(root.parent / "cache"), place))
    return {each.folder_name: each for each in tree.get(time.monotonic()).files}


def test_the_next_process_gets_the_same_skills_without_parsing(root, parsed):
    first = load(root)
    parsed.clear()
    second = load(root)
    assert parsed == ["broken"]
    assert msgspec.to_builtins(second) == msgspec.to_builtins(first)
    assert second["lure"].skill.lures and second["plain"].skill.needs is NO_NEEDS
    assert second["gated"].skill.needs == first["gated"].skill.needs


def test_an_edit_that_keeps_the_size_and_the_times_is_seen(root):
    path = write_skill(root, "plain", "Before.")
    load(root)
    status = path.stat()
    write_skill(root, "plain", "After!.")
    os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert load(root)["plain"].skill.description == "After!."


def test_a_link_that_is_no_longer_allowed_is_refused_whatever_was_kept(root, tmp_path):
    (root / "linked").mkdir()
    (root / "linked/SKILL.md").symlink_to(write(tmp_path / "notes.txt", "Private."))
    assert load(root)["linked"].skill
    assert load(root, trusted=False, confined_to=(str(root),))["linked"].skill is None


@pytest.mark.parametrize(
    "damage", [lambda kept: kept[:-9], lambda kept: kept.replace(b"Sets", b"Lets"), lambda kept: b""]
)
def test_a_damaged_cache_is_made_again(root, parsed, damage):
    load(root)
    [kept] = root.parent.glob("cache/parsed/*")
    kept.write_bytes(damage(kept.read_bytes()))
    assert load(root)["lure"].skill.description == "Sets up."
    parsed.clear()
    load(root)
    assert parsed == ["broken"]


def test_another_parser_does_not_use_it(root, parsed, monkeypatch):
    load(root)
    parsed.clear()
    monkeypatch.setattr("openskilld.base.saved_work._code_mark", lambda packages: 1)
    assert len(load(root)) == len(parsed)


def test_a_cache_that_cannot_be_written_fails_nothing(root):
    write(root.parent / "cache", "")
    assert len(load(root)) == 5
