import fcntl
import os
import random
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from scratch import wait_for, write, write_skill

from openskilld.api.app import App
from openskilld.engine.caller import Caller
from openskilld.features.search import shard

WORDS = ["anchor", "barge", "canoe", "dinghy", "ferry", "galley", "harbour", "island", "jetty", "kayak"]


@pytest.fixture
def cache(user):
    return user.home / ".cache/openskilld/search"


def shards(cache):
    return sorted(cache.glob("v*"))


def fill(root, count, chance, prefix="s"):
    for number in range(count):
        write_skill(
            root, f"{prefix}{number}", " ".join(chance.sample(WORDS, 3)), body=" ".join(chance.sample(WORDS, 4))
        )


def scores(app, caller, query="canoe ferry harbuor jetty", limit=7):
    return [(match.verdict.name, match.score) for match in app.search.search(app.engine.catalog(caller), query, limit)]


def test_an_edit_is_in_the_next_answer(user, found):
    for word, before in zip(WORDS[1:], WORDS, strict=False):
        path = user.skill("one", body=word)
        assert (found(word), found(before)) == (["one"], [])
    shutil.rmtree(path.parent)
    assert found(WORDS[-1]) == []


def test_only_what_changed_is_read_again(user, found, monkeypatch):
    fill(user.personal, 30, random.Random(0))
    found("canoe")
    read, read_body = [], shard.read_body
    monkeypatch.setattr(shard, "read_body", lambda entry: read.append(entry.name) or read_body(entry))
    user.skill("s7", "zeppelin")
    assert found("zeppelin") == ["s7"]
    assert scores(App(), Caller(), "zeppelin")[0][0] == "s7"
    assert read == ["s7"]


def test_scores_depend_on_neither_history_nor_other_workspaces(user, tmp_path, monkeypatch):
    chance, app, other = random.Random(1), App(), tmp_path / "other"
    mine = Caller(str(user.workspace))
    fill(user.personal, 40, chance)
    for step in range(20):
        fill(other / "skills", chance.randint(1, 9), chance)
        scores(app, Caller(str(other)))
        fill(chance.choice([user.personal, user.workspace / "skills"]), chance.randint(1, 3), chance, f"s{step % 4}")
        shutil.rmtree(user.personal / f"s{chance.randrange(40)}", ignore_errors=True)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / f"empty{step}"))
        assert scores(app, mine) == scores(App(), mine)


def test_edit_upon_edit_in_the_daemon_scores_as_a_new_index_would(user, monkeypatch):
    monkeypatch.setattr("openskilld.features.search.index._LARGE", 0)
    chance, daemon = random.Random(4), App(on_change=lambda: None)
    fill(user.personal, 30, chance)
    daemon.search.index.settle(daemon.engine.catalog(Caller()))
    for _ in range(25):
        write_skill(user.personal, f"s{chance.randrange(40)}", " ".join(chance.sample(WORDS, 3)))
        shutil.rmtree(user.personal / f"s{chance.randrange(90)}", ignore_errors=True)
        assert scores(daemon, Caller(), limit=30) == scores(App(), Caller(), limit=30)
        if chance.random() < 0.1:
            daemon.search.index.settle(daemon.engine.catalog(Caller()))


def test_skills_that_the_daemon_has_not_written_yet_score_the_same(user):
    fill(user.personal, 40, random.Random(2))
    scores(App(), Caller())
    fill(user.personal, 9, random.Random(3))
    daemon = App(on_change=lambda: None)
    loose, index = scores(daemon, Caller(), limit=40), daemon.search.index
    assert index.lacking(daemon.engine.catalog(Caller())) == 9
    index.settle(daemon.engine.catalog(Caller()))
    assert not index.lacking(daemon.engine.catalog(Caller()))
    assert loose == scores(daemon, Caller(), limit=40) == scores(App(), Caller(), limit=40)


def test_a_library_spread_over_many_shards_scores_the_same(user, cache, monkeypatch):
    fill(user.personal, 50, random.Random(4))
    expected = scores(App(), Caller())
    shutil.rmtree(cache)
    monkeypatch.setattr(shard, "LARGEST", 8)
    assert scores(App(), Caller()) == expected
    assert len(shards(cache)) == 7


def test_a_body_that_changes_under_a_search_is_not_kept_as_the_old_version(user):
    path, app = user.skill("one", "canoe", body="kayak"), App()
    catalog, original = app.engine.catalog(Caller()), path.read_bytes()
    user.skill("one", "canoe", body="zeppelin")
    assert [len(app.search.search(catalog, word, 5)) for word in ("canoe", "zeppelin")] == [1, 0]
    write(path, original)
    assert [len(scores(app, Caller(), word)) for word in ("kayak", "zeppelin")] == [1, 0]


def test_the_cache_stops_growing(user, found, cache):
    fill(user.personal, 70, random.Random(0))
    found("canoe")
    (whole,) = shards(cache)
    for number in range(40):
        user.skill("s1", f"version{number}")
        assert found(f"version{number}") == ["s1"]
    assert whole in shards(cache)
    assert len(shards(cache)) <= 17


def test_unused_shards_and_drafts_are_dropped(user, found, cache):
    for name in ("v0-5-1", "draft-x"):
        os.utime(write(cache / name / "file", "").parent, (0, 0))
    user.skill("one")
    found("one")
    assert len(list(cache.glob("[!.]*"))) == 1


def flipped(content):
    middle = len(content) // 2
    return content[:middle] + bytes(byte ^ 0xFF for byte in content[middle : middle + 1]) + content[middle + 1 :]


@pytest.mark.parametrize("damage", [flipped, lambda content: b"", None])
def test_damage_to_any_file_is_repaired(user, cache, damage):
    fill(user.personal, 12, random.Random(0))
    running = App()
    expected = scores(running, Caller())
    for index in range(len(list(shards(cache)[0].iterdir()))):
        for app in (running, App()):
            files = sorted(shards(cache)[0].iterdir(), key=lambda path: (path.suffix, path.name))
            content = (path := files[index % len(files)]).read_bytes()
            path.unlink()
            if damage:
                path.write_bytes(damage(content))
            assert scores(app, Caller()) == expected
            assert scores(App(), Caller()) == expected
    assert len(shards(cache)) == 1


def test_the_daemon_survives_files_cut_short_under_it(user, cache):
    fill(user.personal, 20, random.Random(0))
    user.serve()
    expected = user.json("search", "canoe")
    assert user.json("search", "canoe") == expected
    for path in cache.glob("v*/*"):
        path.write_bytes(b"")
    assert user.json("search", "canoe") == expected
    assert user.http("/v1/status")[0] == 200


def test_answers_are_the_same_with_no_usable_cache(user, cache):
    fill(user.personal, 20, random.Random(0))
    expected = user.run("search", "canoe ferry", "--json").stdout
    shutil.rmtree(cache)
    write(cache, "not a folder")
    assert user.run("search", "canoe ferry", "--json").stdout == expected
    user.serve()
    assert user.run("search", "canoe ferry", "--json").stdout == expected


def test_a_shard_is_used_where_tantivy_cannot_take_its_lock(user, cache):
    fill(user.personal, 5, random.Random(0))
    expected, (folder,) = scores(App(), Caller()), shards(cache)
    (folder / ".tantivy-meta.lock").unlink()
    (folder / ".tantivy-meta.lock").mkdir()
    assert scores(App(), Caller()) == expected
    assert shards(cache) == [folder]


def test_the_daemon_and_commands_share_the_cache(user, cache):
    fill(user.personal, 320, random.Random(0))
    user.serve()
    alone = {"OPENSKILLD_SOCKET": str(user.folder / "none")}
    with ThreadPoolExecutor() as pool:
        assert all(pool.map(lambda env: user.json("search", "canoe", env=env)["results"], [alone, {}, alone]))
    user.run("index")
    (output,) = {user.run("search", "canoe ferry", "--json", env=env).stdout for env in (alone, {})}
    assert "canoe" in output
    assert len(shards(cache)) == 1


@pytest.mark.parametrize("daemon", [False, True])
@pytest.mark.parametrize("count", [20, 320])
def test_no_search_waits_for_a_build(user, cache, count, daemon):
    fill(user.personal, count, random.Random(0))
    user.skill("zz", "Tunes slow queries in PostgreSQL.", body="zeppelin")
    with open(write(cache / ".lock-0", ""), "rb") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)  # as if another process were building
        if daemon:
            user.serve()
        reply = user.json("search", "--suggest", "tune this slow PostgreSQL query")
        assert [row["name"] for row in reply["results"]] == ["zz"]
        assert ("being built" in str(reply["notices"])) == (count > 300)
    wait_for(lambda: user.json("search", "zeppelin")["results"])


def test_the_daemon_builds_unasked(user, cache):
    fill(user.personal, 20, random.Random(0))
    user.serve()
    wait_for(lambda: shards(cache))
    fill(user.personal, 9, random.Random(1), "new")
    wait_for(lambda: len(shards(cache)) == 2)


def test_a_workspace_that_displaces_a_skill_scores_as_if_it_had_replaced_it(user):
    fill(user.personal, 30, random.Random(0))
    fill(user.workspace / "skills", 5, random.Random(1))
    write_skill(user.workspace / "skills", "s9", extra="disable-model-invocation: true")
    laid_over = scores(App(), Caller(str(user.workspace)), "/s9 canoe ferry", 40)
    shutil.copytree(user.workspace / "skills", user.personal, dirs_exist_ok=True)
    assert laid_over == scores(App(), Caller(), "/s9 canoe ferry", 40)


def test_a_build_outlives_the_command_that_began_it(user, cache):
    fill(user.personal, 320, random.Random(0))
    assert user.json("search", "canoe")["results"]
    wait_for(lambda: shards(cache))
