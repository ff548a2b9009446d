import json
import threading
from pathlib import Path

import numpy as np
import pytest
from scratch import wait_for

from openskilld.features.search import space
from openskilld.features.search.encoder import unit
from openskilld.features.search.examples import NEED_A_SKILL
from openskilld.features.search.need import EXAMPLES, Need
from openskilld.features.search.vectors import VectorCache

JOBS = np.arange(len(EXAMPLES)) < len(NEED_A_SKILL)


def vectors(size, baseline=0.0):
    """Of a model whose first axis tells the two kinds apart, and whose last is what all texts have in common."""
    made = np.random.default_rng(0).normal(size=(len(EXAMPLES), size))
    made[:, 0], made[:, -1] = np.where(JOBS, 2, -2), 0
    made *= (1 - baseline) ** 0.5 / np.linalg.norm(made, axis=1, keepdims=True)
    made[:, -1] = baseline**0.5
    return made.astype(np.float32)


@pytest.mark.parametrize("size", [16, 768])
def test_it_learns_from_any_model(size):
    made = vectors(size)
    need, axis = Need(made, 0), np.eye(size, dtype=np.float32)[0]
    assert need("", axis) > 0.5 and need("", -axis) < -0.5
    assert [need(text, vector) > 0 for text, vector in zip(EXAMPLES, made, strict=True)] == JOBS.tolist()


def test_a_model_that_finds_all_texts_alike_gives_the_same_answers():
    usual, alike = vectors(64), vectors(64, 0.8)
    assert Need(alike, 0.8)("hello", alike[3]) == pytest.approx(Need(usual, 0)("hello", usual[3]), abs=0.01)


def test_words_speak_where_vectors_say_nothing():
    need, nothing = Need(np.zeros((len(EXAMPLES), 8), np.float32), 0), np.zeros(8, np.float32)
    assert need("rename the variable in that function", nothing) < 0 < need("help us plan our launch", nothing)


def test_a_slow_machine_ranks_by_meaning_while_it_still_embeds_the_examples(tmp_path, monkeypatch):
    monkeypatch.setattr(space, "_LEARNING_SECONDS", 0)
    quick = threading.Event()

    def encode(text):
        assert text != EXAMPLES[1] or quick.wait(60)
        return unit(np.random.default_rng(len(text)).normal(size=16))

    encode.reads = lambda text: True
    loaded = space.Space(encode, VectorCache(str(tmp_path), "slow"))
    loaded.register(0, ["a skill"])
    assert len(loaded.compare("hello", [0], 1).groups) == 1 and not loaded.compare("hello", [0], 1).understood
    quick.set()
    wait_for(lambda: not loaded.pending)
    assert loaded.compare("hello", [0], 1).understood


def test_no_example_is_among_the_messages_that_measure_it():
    files = list((Path(__file__).parents[3] / "benchmarks/messages").iterdir())
    lines = [line for path in files for line in path.read_text(encoding="utf-8").splitlines()]
    messages = {(json.loads(line)["query"] if line.startswith("{") else line).lower() for line in lines}
    assert messages and not messages.intersection(map(str.lower, EXAMPLES))
