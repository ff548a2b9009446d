"""With the real model, which is fetched once for a run."""

import hashlib
import http.server
import os
import shutil
import socket
import sqlite3
import threading
from pathlib import Path

import pytest
from scratch import User, wait_for, write, write_skill

from openskilld.base.files import locked
from openskilld.base.places import Places
from openskilld.engine.caller import Caller
from openskilld.features.search import connection
from openskilld.features.search.background import prepare_search
from openskilld.features.search.duplicates import near_duplicates

NETWORK = {
    name: value
    for name, value in os.environ.items()
    if name.startswith(("HF_HUB_", "HF_ENDPOINT", "SSL_CERT_")) or name.upper().endswith(("_CA_BUNDLE", "_PROXY"))
}
SUNNY = "is it going to rain or be sunny on Sunday?"

pytestmark = pytest.mark.usefixtures("office")


@pytest.fixture(scope="session")
def fetched(tmp_path_factory):
    run = tmp_path_factory.getbasetemp()
    folder = (run.parent if "PYTEST_XDIST_WORKER" in os.environ else run) / "model"
    with locked(f"{folder}.lock"):
        if not folder.exists():
            first = User(tmp_path_factory.mktemp("first"))
            first.configure("search: {model: english}")
            first.run("index", env={"HF_HUB_OFFLINE": "0"} | NETWORK, timeout=600)
            first.close()
            shutil.copytree(first.home / ".cache/openskilld/models", folder)
    return next(path for path in folder.iterdir() if path.is_dir())


@pytest.fixture
def cache(user):
    return user.home / ".cache/openskilld"


@pytest.fixture
def model(user, fetched, cache, ask):
    user.configure("search: {model: english}")
    yield shutil.copytree(fetched, cache / "models" / fetched.name)
    ask.app.search.stop()


@pytest.fixture
def hub(user, fetched):
    """Stands in for Hugging Face, with the real files. Gives the variables that lead there, and what was asked for."""
    asked = []

    class Files(http.server.BaseHTTPRequestHandler):
        def do_HEAD(self):
            asked.append(self.path)
            revision, _, name = self.path.partition("/resolve/")[2].partition("/")
            content = (fetched / name).read_bytes()
            self.send_response(200)
            self.send_header("X-Repo-Commit", revision)
            self.send_header("ETag", f'"{hashlib.sha256(content).hexdigest()}"')
            self.send_header("Content-Length", str(len(content)))
            self.end_headers()
            return content

        def do_GET(self):
            self.wfile.write(self.do_HEAD())

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Files) as server:
        threading.Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        user.configure("search: {model: english}")
        yield {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "HF_HUB_OFFLINE": "0"}, asked
        server.shutdown()


def names(reply):
    return [row["name"] for row in reply["results"]]


def stored(cache):
    (path,) = cache.glob("vectors/*.sqlite")
    with sqlite3.connect(path) as database:
        return database.execute("select count(*) from vectors").fetchone()[0]


def test_everyday_words_find_the_skill_and_small_talk_finds_none(user, model, found):
    user.skill("crypto-wallet", "Manage crypto wallets: balances, swaps and transfers of tokens.")
    assert found(SUNNY, suggest=True) == found("is it going to be sunny on Sunday", suggest=True) == ["weather"]
    assert found("how do you say good evening in Italian?")[0] == "translate"
    for message in ("thanks, that worked", "add a wallet column to the users table", "rename foo to bar", "\ud800"):
        assert found(message, suggest=True) == []
    assert not (user.home / ".cache/Microsoft").exists()  # where onnxruntime's telemetry would keep its identity


def test_a_subject_named_in_passing_brings_no_skill_but_a_job_about_it_does(user, model, found):
    user.skill("crypto-wallet", "Manage crypto wallets: balances, swaps and transfers of tokens.")
    for skill, passing, job in (
        ("crypto-wallet", "rename the wallet variable to purse", "swap half of my ether for dollars in my wallet"),
        ("images", "make the picture field optional", "these holiday photos are too big to email, shrink them"),
        ("pptx", "fix the typo in the slides variable", "I give a talk on Monday and have no slides yet"),
    ):
        assert found(passing, suggest=True) == []
        assert found(job, suggest=True)[0] == skill


def test_an_english_model_does_not_take_a_language_for_a_subject(user, model, found):
    user.skill("leiloeiro", "Avaliação de imóveis em leilão, com análise de riscos e do edital.")
    assert found("preciso de uma receita de bolo para o aniversário da minha filha", suggest=True) == []
    assert found("avaliação de imóveis em leilão", suggest=True) == ["leiloeiro"]


def test_an_edit_costs_one_vector_and_is_in_the_next_answer(user, model, found, cache):
    found(SUNNY)
    before = stored(cache)
    user.skill("review", "Recipes and cooking advice.")
    assert found("what can I make for dinner with eggs?")[0] == "review"
    assert stored(cache) == before + 1


def test_a_workspace_displaces_a_skill_by_meaning_too(user, model, found):
    write_skill(user.workspace / "skills", "weather", "Forecasts for any city.", "disable-model-invocation: true")
    write_skill(user.workspace / "skills", "pdf", "Recipes and cooking advice.")
    assert "weather" not in found(SUNNY)
    assert found("what can I make for dinner with eggs?")[0] == "pdf"


def test_skills_that_wait_for_a_vector_are_found_by_their_words(user, model, found, cache, ask):
    found(SUNNY)
    for number in range(40):
        user.skill(f"s{number}", f"Handles zeppelin{number} mooring masts.")
    with locked(f"{next(cache.glob('vectors/*.sqlite'))}.lock"):  # as if another process were embedding
        assert found("zeppelin7 mooring masts", suggest=True)[0] == "s7"
        assert found(SUNNY)[0] == "weather"
        assert ask("/v1/status")["search"]["state"] == "embedding"
        user.skill("review", "Recipes and cooking advice.")
        assert found("what can I make for dinner with eggs?")[0] == "review"
    wait_for(lambda: ask("/v1/status")["search"]["state"] == "ready")


def test_the_most_important_skills_are_embedded_first(user, model, ask, cache):
    for number in range(40):
        user.skill(f"s{number}")
    ask("/v1/skills/s39")
    user.configure("search: {model: english}\nskills: {xlsx: {pin: true}}")
    user.run("index")
    with sqlite3.connect(next(cache.glob("vectors/*.sqlite"))) as database:
        skills = "select key from vectors where length(key) < 64 order by rowid"  # the rest are hashes of examples
        first, second, *_ = (key for (key,) in database.execute(skills))
    assert first.endswith("xlsx") and second.endswith("s39")


def test_vectors_that_cannot_be_kept_are_not_made_over_and_over(user, model, ask, cache):
    write(cache / "vectors", "not a folder")
    meaning, catalog = ask.app.search.meaning, ask.engine.catalog(Caller())
    meaning.catch_up(catalog, 60)
    assert meaning.loaded
    meaning.release()
    meaning.catch_up(catalog, 60)
    assert not meaning.loaded


def test_the_daemon_fetches_and_embeds_unasked_and_answers_as_a_command_does(user, hub):
    variables, asked = hub
    daemon = user.serve(env=variables)
    wait_for(lambda: user.http("/v1/status")[1]["search"]["state"] == "ready", 90)
    assert "Fetching the search model" in user.log.read_text()
    assert all("/resolve/751bff37" in path for path in asked)
    answer = user.json("search", SUNNY)
    assert names(answer)[0] == "weather"
    assert answer == user.json("search", SUNNY, env={"OPENSKILLD_SOCKET": str(user.folder / "none")})
    if (maps := Path(f"/proc/{daemon.pid}/maps")).exists():
        assert "onnxruntime" not in maps.read_text()


def test_connecting_fetches_in_the_background_and_says_so(user, hub, monkeypatch):
    for name, value in hub[0].items():
        monkeypatch.setenv(name, value)
    assert "Hugging Face" in prepare_search(Places.of_user())
    wait_for(lambda: user.json("status", code=None)["search"]["state"] == "ready", 90)
    assert prepare_search(Places.of_user()) == ""


def test_nothing_is_fetched_unasked_without_install_auto(user, hub, cache, monkeypatch):
    variables, asked = hub
    user.configure("search: {model: english}\ninstall: {auto: false}")
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    assert "openskilld index" in prepare_search(Places.of_user())
    user.serve(env=variables)
    wait_for(lambda: list(cache.glob("search/v*")))
    assert names(user.json("search", "merge PDFs")) == ["pdf"]
    assert "install.auto" in user.json("status")["search"]["reason"]
    assert not asked
    assert user.json("index", env=variables)["embedded"] == 10
    assert names(user.json("search", SUNNY))[0] == "weather"


def test_a_damaged_model_is_named_and_index_replaces_it(user, model, hub):
    graph = model / "onnx/model_quantized.onnx"
    graph.write_bytes(graph.read_bytes()[:-4000] + bytes(4000))
    assert names(user.json("search", "merge PDFs")) == ["pdf"]
    (check,) = [each for each in user.json("doctor", code=None)["checks"] if each["check"] == "search"]
    assert check["state"] == "warning" and f"{graph} is damaged" in check["detail"]
    assert user.json("index", env=hub[0])["state"] == "ready"


def test_a_timeout_that_means_never_does_not_stop_a_fetch(user, hub):
    never = dict.fromkeys(("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"), "9999999999")
    variables = hub[0] | never | {"HF_ENDPOINT": hub[0]["HF_ENDPOINT"].replace("127.0.0.1", "localhost")}
    assert user.json("index", env=variables)["state"] == "ready"


def test_a_failed_fetch_leaves_words_and_says_why(user):
    user.configure("search: {model: multilingual}")
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        failed = user.run("index", code=1, env={"HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}"})
    assert "words alone" in failed.stderr
    assert "could not be fetched" in user.json("status", code=None)["search"]["reason"]
    assert names(user.json("search", "merge PDFs")) == ["pdf"]


def test_a_model_in_a_folder(user, fetched, ask, found):
    folder = shutil.copytree(fetched, user.home / "my model")
    user.configure("search: {model: ~/my model}")
    assert found(SUNNY)[0] == "weather"
    write(folder / "onnx/model_quantized.onnx", "not a model")
    assert "cannot be run" in ask("/v1/status")["search"]["reason"]
    assert found("merge PDFs") == ["pdf"]
    shutil.rmtree(folder)
    assert "has no model.onnx" in ask("/v1/status")["search"]["reason"]


@pytest.mark.parametrize("damage", ["file", "rows", "folder"])
def test_damaged_vectors_are_made_again(user, model, ask, cache, damage):
    expected = ask("/v1/search", query=SUNNY)
    ask.app.search.meaning.release()
    (path,) = cache.glob("vectors/*.sqlite")
    if damage == "rows":
        with sqlite3.connect(path) as database:
            database.execute("update vectors set vector = zeroblob(length(vector))")
    elif damage == "file":
        path.write_bytes(b"x" * 9000)
    else:
        shutil.rmtree(path.parent)
        write(path.parent, "not a folder")
    assert ask("/v1/search", query=SUNNY) == expected


def test_an_idle_model_leaves_and_comes_back(model, ask, found, monkeypatch):
    monkeypatch.setattr(connection, "IDLE_SECONDS", 0.5)
    expected = found(SUNNY)
    wait_for(lambda: not ask.app.search.meaning.loaded)
    assert found(SUNNY) == expected


def test_a_hurried_suggestion_goes_by_words_while_the_model_loads(model, ask, found):
    catalog = ask.engine.catalog(Caller())
    assert [match.verdict.name for match in ask.app.search.suggest(catalog, "merge PDF documents", 0)] == ["pdf"]
    assert found(SUNNY, suggest=True) == ["weather"]


def test_near_duplicates(user, model, ask, found):
    user.skill("pdf-copy", "Merge, split and fill in PDF documents quickly.")
    user.skill("postgres-tuner", "Find slow queries and missing indexes in Postgres.")

    def pairs():
        return {each[:2] for each in near_duplicates(ask.app.search, ask.engine.catalog(Caller()))}

    assert ("pdf", "pdf-copy") in pairs()
    found(SUNNY)
    assert pairs() == {("pdf", "pdf-copy"), ("postgres-tuner", "postgres-tuning")}


@pytest.mark.parametrize("value", ["multilingal", "https://example.org/model", "[a]"])
def test_a_wrong_setting_is_named(user, value):
    user.configure(f"search:\n  model: {value}")
    assert "search.model" in user.run("index", code=1).stderr
