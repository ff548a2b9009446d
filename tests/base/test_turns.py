import threading
import time
from concurrent.futures import ThreadPoolExecutor

from openskilld.base import turns


def test_short_work_never_overlaps(monkeypatch):
    monkeypatch.setattr(turns, "LONGEST_WAIT", 60)
    line, events = turns.Turns(60), []

    def work(number):
        with line.turn():
            events.append(number)
            time.sleep(0.002)
            events.append(number)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(work, range(40)))
    assert events[::2] == events[1::2] and len(events) == 80


def test_work_that_is_stuck_keeps_out_none_of_the_rest():
    line, everyone = turns.Turns(), threading.Barrier(20)

    def work(_):
        with line.turn():
            return everyone.wait(60)

    with ThreadPoolExecutor(20) as pool:
        assert sorted(pool.map(work, range(20))) == list(range(20))
