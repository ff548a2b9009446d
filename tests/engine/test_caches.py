import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from scratch import wait_for, write

from openskilld import Client
from openskilld.engine.cache import per_catalog, per_catalog_and_disk
from openskilld.engine.caller import Caller

RANKER = """
import os, time
from openskilld.plugin import hookimpl

def note(word):
    with open(os.path.expanduser("~/notes"), "a") as notes:
        print(word, file=notes)

class Ranker:
    name = "slow"
    skills = None

    def rank(self, question):
        if question.skills is not self.skills:
            note("indexed")
        self.skills = question.skills
        return [(name, 1) for name in question.skills]

@hookimpl
def register_rankers():
    note("built")
    while os.path.exists(os.path.expanduser("~/wait")):
        time.sleep(0.01)
    return [Ranker()]
"""


@pytest.fixture
def notes(user):
    user.skill("one")
    write(user.config_file.parent / "plugins/slow.py", RANKER)
    return lambda path=write(user.home / "notes", ""): path.read_text().split()  # noqa: B008


def test_a_slow_value_delays_only_its_own_callers(user, ask):
    began, release = threading.Event(), threading.Event()

    @per_catalog
    def slow(catalog):
        began.set()
        return [release.wait(30)]

    catalog = ask.engine.catalog(Caller())
    with ThreadPoolExecutor() as threads:
        waiting = [threads.submit(slow, catalog) for _ in range(2)]
        began.wait(30)
        assert ask.engine.catalog(Caller()).revision
        release.set()
    assert waiting[0].result() == [True] and waiting[0].result() is waiting[1].result()


def test_a_value_is_made_again_when_what_it_read_changes(user, ask):
    read = per_catalog_and_disk(lambda catalog, disk: disk.read(str(user.home / "file")))
    catalog = ask.engine.catalog(Caller())
    for content in (b"one", b"two"):
        write(user.home / "file", content)
        assert read(catalog) == content


@pytest.mark.parametrize("daemon", [False, True])
def test_a_client_answers_while_its_search_waits(user, notes, daemon):
    write(user.home / "wait", "")
    if daemon:
        user.serve()
    with Client(user.workspace) as client, ThreadPoolExecutor() as threads:
        searching = threads.submit(client.search, "anything")
        try:
            wait_for(notes)
            assert threads.submit(client.show, "one").result(30)["name"] == "one"
            assert threads.submit(client.skills).result(30)
            assert not searching.done()
        finally:
            (user.home / "wait").unlink()
        assert searching.result()[0]["name"] == "one"


def test_a_ranker_sees_the_same_skills_whatever_else_is_asked(user, ask, notes):
    wait_for(lambda: ask.engine.catalog(Caller()) is ask.engine.catalog(Caller()))
    for budget in range(1000, 1040):
        ask("/v1/prompt", budget=budget)
        ask("/v1/search", query="anything")
    assert notes() == ["built", "indexed"]


def test_clients_with_no_daemon_build_their_rankers_once_each(user, notes):
    for client in [Client(user.workspace), Client(user.workspace)] * 3:
        client.search("anything")
    assert notes().count("built") == 2
