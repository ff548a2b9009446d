from types import SimpleNamespace

from openskilld.features.search import blend
from openskilld.features.search.meaning import Nearness


def evidence(cosines, by_words=(), need=1.0, skills=50):
    wording = SimpleNamespace(ranked=lambda _: list(by_words), support=lambda _: 0, length=5, skills=skills)
    rows = {name: row for row, name in enumerate(cosines)}
    return wording, Nearness(list(cosines), need, True, [(rows, list(cosines.values()))]), cosines


def suggested(*args, **keys):
    return [name for name, _ in blend.suggest(*evidence(*args, **keys))]


def test_the_best_by_words_is_on_the_first_page_however_weak():
    cosines = {f"near{number}": 0.5 for number in range(20)} | {"worded": 0.1, "second": 0.1}
    names = [name for name, _ in blend.rank(*evidence(cosines, [("worded", 4), ("second", 3)]), 10)]
    assert "worded" in names and "second" not in names


def test_small_talk_needs_a_far_better_fit_than_a_job():
    assert suggested({"a": 0.4}, need=1) == ["a"]
    assert suggested({"a": 0.4}, need=-1) == []
    assert suggested({"a": 1}, need=-1) == ["a"]


def test_a_job_gets_no_skill_that_does_not_fit():
    assert suggested({"a": 0.2}) == suggested({"a": 0.2}, skills=10_000) == []
    assert suggested({"a": 0.8, "b": 0.4, "c": 0.3}) == ["a", "b"]
