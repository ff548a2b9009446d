import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from scratch import write, write_skill

from openskilld.features.usage.log import append
from openskilld.features.usage.record import DAY, read_tallies

LONG = "Does one job well, and says so at some length. " * 5 + "That is all."


@pytest.fixture
def record(user):
    return user.home / ".local/share/openskilld/usage.jsonl"


@pytest.fixture
def order(ask):
    def order(**keys):
        lines = ask("/v1/prompt", format="markdown", **keys)["text"].splitlines()
        return [line.split()[1] for line in lines if line.startswith("- ")]

    return order


@pytest.fixture
def later(monkeypatch):
    def later(seconds):
        now = time.time() + seconds
        monkeypatch.setattr(time, "time", lambda: now)

    return later


def test_loads_and_slash_commands_count_and_listings_do_not(user, ask, skills, record):
    write(user.skill("pdf").with_name("notes.md"), "Notes")
    for route, keys in {"/v1/prompt": {}, "/v1/search": {"query": "pdf"}, "/v1/why": {"name": "pdf"}}.items():
        ask(route, **keys)
    ask("/v1/skills/pdf", file="notes.md")
    assert (skills()["pdf"]["uses"], skills()["pdf"]["last_used"]) == (0, None)
    user.run("show", "pdf", "private words")
    ask("/v1/dispatch", text="/pdf private words")
    assert skills()["pdf"]["uses"] == ask("/v1/why", name="pdf")["uses"] == 2
    assert skills()["pdf"]["last_used"].endswith("Z")
    assert "private" not in record.read_text()
    assert record.stat().st_mode & 0o777 == 0o600


def test_the_order_of_importance(user, ask, order):
    for name in ("a-plain", "b-rust", "c-elsewhere", "d-here", "e-pinned"):
        user.skill(name)
    write_skill(user.workspace / ".agents/skills", "z-project")
    write(user.workspace / "Cargo.toml", "[package]\nname = 'x'")
    user.configure("skills: {e-pinned: {pin: true}}")
    (inner := user.workspace / "src").mkdir()
    for _ in range(5):
        ask("/v1/skills/c-elsewhere", workspace=user.bin)
    ask("/v1/skills/d-here", workspace=inner)
    assert order() == ["e-pinned", "d-here", "z-project", "c-elsewhere", "b-rust", "a-plain"]


def test_the_order_holds_for_a_day_in_every_process_unless_a_skill_changes(user, ask, order, later):
    for name in ("a", "b", "c", "rust"):
        user.skill(name)
    before = ask("/v1/prompt")["text"]
    ask("/v1/skills/c")
    write(user.workspace / "Cargo.toml", "")
    assert ask("/v1/prompt")["text"] == user.run("prompt").stdout == before
    later(DAY + 1)
    assert order() == ["c", "rust", "a", "b"]
    ask("/v1/skills/b")
    assert order() == ["c", "rust", "a", "b"]
    user.skill("a", body="Edited.")
    assert order() == ["b", "c", "rust", "a"]


def test_skills_in_use_keep_their_whole_description(user, ask):
    for number in range(100):
        user.skill(f"skill-{number:02}", LONG)
    for name in ("skill-98", "skill-99"):
        ask(f"/v1/skills/{name}")
    block = ask("/v1/prompt", budget=3000)
    assert sorted(block["full"]) == ["skill-98", "skill-99"]
    assert block["shortened"]


def test_many_project_skills_do_not_spend_the_budget_on_a_few(user, ask):
    for number in range(100):
        write_skill(user.workspace / ".agents/skills", f"skill-{number:02}", LONG)
    block = ask("/v1/prompt", budget=6000)
    assert 0 < len(block["full"]) < len(block["shortened"])


def test_steady_use_outweighs_an_old_habit_and_one_busy_sitting(user, order, record):
    now = int(time.time())
    uses = {"old": [now - (200 + day) * DAY for day in range(20)], "busy": range(now - 10, now)}
    for name, times in (uses | {"steady": [now - day * DAY for day in range(4)]}).items():
        user.skill(name)
        for at in times:
            append(str(record), name, "", at)
    assert order() == ["steady", "busy", "old"]


@pytest.mark.parametrize(
    ("file", "content"),
    [
        ("package.json", '\ufeff{"name": "x", "dependencies": {"stripe": "1"}}'),
        ("web/package.json", '{"devDependencies": {"@stripe/stripe-js": "1"}}'),
        ("pyproject.toml", '[project]\ndependencies = ["stripe>=1"]'),
        ("requirements.txt", "stripe==1\r\n"),
        ("Gemfile", "gem 'stripe'"),
        ("README.md", "# Shop\nTakes payments through Stripe."),
    ],
)
def test_what_suits_the_repository_comes_before_the_rest(user, order, file, content):
    user.skill("anything")
    user.skill("stripe", "Take payments.")
    write(user.workspace / file, content)
    assert order() == ["stripe", "anything"]


def test_odd_files_in_the_repository_harm_nothing(user, order):
    user.skill("a")
    os.mkfifo(user.workspace / "README.md")
    write(user.workspace / "package.json", "[" * 100_000)
    write(user.workspace / "pyproject.toml", b"\xff=")
    assert order() == ["a"]


def test_no_use_is_lost_between_writers_or_to_merging(record):
    def use(number):
        append(str(record), f"skill-{number % 3}", "/a/long/path" * 20, 1_800_000_000 + number)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(use, range(900)))
    assert [tally.count for tally in read_tallies(str(record))[0]] == [300] * 3
    assert record.stat().st_size < 70_000


def test_half_a_line_costs_only_itself(user, ask, skills, record):
    user.skill("a")
    ask("/v1/skills/a")
    record.write_text(record.read_text() + '{"skill": "a", "repo')
    ask("/v1/skills/a")
    assert skills()["a"]["uses"] == 2


def test_a_later_format_is_left_alone_and_named(user, ask, record):
    user.skill("a")
    write(record, content := json.dumps({"version": 2}) + "\n")
    assert ask("/v1/skills/a")["name"] == "a"
    assert record.read_text() == content
    assert str(record) in ask("/v1/skills")["notices"][0]
