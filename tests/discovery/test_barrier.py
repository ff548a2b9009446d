"""A tree that trusts the barrier finds just what one that reads everything anew does."""

import contextlib
import mmap
import os
import random
import shutil
import time

import pytest
from scratch import wait_for, write, write_skill

from openskilld.discovery import tree as trees
from openskilld.discovery.barrier import Barrier
from openskilld.discovery.mounts import mounts_of, read_mounts
from openskilld.discovery.root import Root
from openskilld.discovery.tree import Tree

TRIALS = 150


@pytest.fixture
def barrier():
    return Barrier(lambda: None)


def scan(tree):
    found = tree.get(time.monotonic())
    return [(file.path, file.real_path if file.skill else "", file.digest, file.problem) for file in found.files]


def watched(root, barrier):
    tree = Tree(Root(str(root)), lambda: None)
    settle(tree, barrier)
    return tree


def settle(tree, barrier):
    for _ in range(2):
        time.sleep(0.03)
        scan(tree)
        with contextlib.suppress(OSError):
            tree.watch(barrier)


def stats_in_a_check(tree, monkeypatch):
    asked, current_stamps = [], trees.current_stamps
    with monkeypatch.context() as patch:
        patch.setattr(trees, "current_stamps", lambda paths: asked.extend(paths) or current_stamps(paths))
        scan(tree)
    return sorted(map(os.fsdecode, asked))


def change_at_random(top, chance, count, links):
    root, away = top / "above/skills", top / "away"
    places = [base / name for base in (root, root / "group", root / "group/inner", away) for name in "abc"]
    one, other = chance.sample([*places, root / "group", root / "group/inner"], 2)
    text = f"---\ndescription: v{count:06}\n---\n"

    def save_by_rename():
        write(away / "draft", text).replace(one / "SKILL.md")

    def swap(folder):
        shutil.copytree(folder, top / f"copy{count}", symlinks=True)
        folder.rename(top / f"old{count}")
        (top / f"copy{count}").rename(folder)

    def edit_through_a_hard_link():
        os.link(one / "SKILL.md", away / f"hard{count}")
        write(away / f"hard{count}", text)

    def link_the_file():
        (one / "draft").symlink_to(other / "SKILL.md")
        (one / "draft").replace(one / "SKILL.md")

    kinds = [
        *[lambda: write(one / "SKILL.md", text)] * 5,
        lambda: write(one / "skill.md", text),
        lambda: write(one / "notes.txt", text),
        lambda: (one / "SKILL.md").unlink(),
        lambda: (one / "SKILL.md").rename(other / "SKILL.md"),
        lambda: one.rename(other),
        lambda: one.unlink() if one.is_symlink() else shutil.rmtree(one),
        lambda: one.mkdir(parents=True),
        lambda: links and one.symlink_to(other),
        lambda: write(root / "SKILL.md", text) if chance.random() < 0.3 else (root / "SKILL.md").unlink(),
        lambda: swap(chance.choice([root, root.parent, one])),
        save_by_rename,
        edit_through_a_hard_link,
        link_the_file,
    ]
    with contextlib.suppress(OSError):
        chance.choice(kinds)()


@pytest.mark.parametrize(("seed", "limit", "links"), [(1, 1000, True), (2, 1000, False), (3, 4, True), (4, 6, False)])
def test_random_changes_give_the_same_with_and_without_it(tmp_path, barrier, seed, limit, links):
    chance, root, barrier.limit = random.Random(seed), tmp_path / "above/skills", limit
    for name in ("a", "b", "group/a", "group/inner/c"):
        write_skill(root, name)
    tree, twin, by_stat = watched(root, barrier), watched(root, barrier), Tree(Root(str(root)), lambda: None)
    for count in range(TRIALS):
        change_at_random(tmp_path, chance, count, links)
        if chance.random() < 0.7:
            assert scan(tree) == scan(by_stat) == scan(Tree(tree.root, lambda: None)), count
        if chance.random() < 0.4:
            settle(chance.choice([tree, tree, twin]), barrier)
        assert len(barrier) <= limit


def test_only_links_are_looked_at(tmp_path, barrier, monkeypatch):
    root = tmp_path / "skills"
    for number in range(30):
        write_skill(root, f"group{number % 3}/s{number}")
    (root / "linked").symlink_to(write_skill(tmp_path, "elsewhere").parent)
    tree = watched(root, barrier)
    assert stats_in_a_check(tree, monkeypatch) == [f"{root}/linked", f"{root}/linked/SKILL.md"]


def test_a_skill_that_comes_or_goes_causes_no_walk_of_the_others(tmp_path, barrier, monkeypatch):
    for name in ("a", "c", "group/a"):
        write_skill(tmp_path / "skills", name)
    tree = watched(tmp_path / "skills", barrier)
    monkeypatch.delattr(trees.Walk, "run")
    write_skill(tmp_path / "skills", "b")
    shutil.rmtree(tmp_path / "skills/a")
    assert [os.path.relpath(path, tmp_path / "skills") for path, *_ in scan(tree)] == [
        f"{name}/SKILL.md" for name in ("b", "c", "group/a")
    ]


def test_other_files_cause_no_walk(tmp_path, barrier, monkeypatch):
    write_skill(tmp_path / "skills", "one")
    write(tmp_path / "skills/source/main.py", "")
    tree = watched(tmp_path / "skills", barrier)
    monkeypatch.delattr(trees, "Walk")
    for name in ("source/new.py", "one/memory.md"):
        write(tmp_path / "skills" / name, "")
        assert len(scan(tree)) == 1


def test_a_write_through_a_mapping_is_seen_once_it_is_closed(tmp_path, barrier):
    path = write_skill(tmp_path / "skills", "one", "first")
    with open(path, "r+b") as file, mmap.mmap(file.fileno(), 0) as mapped:
        start = mapped.find(b"first")
        mapped[start : start + 5] = b"again"  # only this first write moves the file's times
        tree = watched(tmp_path / "skills", barrier)
        mapped[start : start + 5] = b"later"
    assert tree.get(time.monotonic()).files[0].skill.description == "later"


def test_watches_are_given_back_with_their_tree(tmp_path, barrier):
    write_skill(tmp_path / "skills", "one")
    tree, twin = (watched(tmp_path / "skills", barrier) for _ in range(2))
    del twin
    barrier.tidy()
    write_skill(tmp_path / "skills", "one", "New.")
    assert tree.get(time.monotonic()).files[0].skill.description == "New."
    del tree
    wait_for(lambda: barrier.tidy() or len(barrier) == 0)


def test_a_network_mount_at_or_below_a_root_is_not_vouched_for():
    mounts = read_mounts(
        b"1 0 8:1 / / rw - ext4 /dev/a rw\n"
        b"2 1 0:2 / /srv/my\\040share rw shared:3 - nfs4 host:/ rw\n"
        b"3 1 0:3 / /home/skills/team rw - fuse.sshfs host: rw\n"
    )
    local = {
        path: all(each.is_local for each in mounts_of(path, mounts)) for path in ("/srv/my share/a", "/home", "/srv/my")
    }
    assert local == {"/srv/my share/a": False, "/home": False, "/srv/my": True}
