import os
import threading

from scratch import wait_for

from openskilld.base.stalls import Folders, Stalls, stop_if_left_behind, using


def test_work_that_comes_back_from_a_stall_stops_and_its_second_run_does_not(tmp_path, monkeypatch):
    recovered, statvfs, steps = threading.Event(), os.statvfs, []
    monkeypatch.setattr(os, "statvfs", lambda path: (path == str(tmp_path) and recovered.wait(60), statvfs(path)))
    stalls = Stalls(lambda: None)

    def work():
        run = "second" if stalls.paths(0) else "first"
        try:
            if run == "first":
                using(lambda: Folders([str(tmp_path)]))
                recovered.wait(60)
            stop_if_left_behind()
            steps.append(f"{run} goes on")
            return run
        finally:
            steps.append(f"{run} ends")

    assert stalls.run(work, 0.05) == "second"
    recovered.set()
    wait_for(lambda: "first ends" in steps)
    assert steps == ["second goes on", "second ends", "first ends"]
