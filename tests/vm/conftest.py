import os

# These tests need the disk that `run` builds.
collect_ignore_glob = ["guest/*"] if os.environ.get("OPENSKILLD_TEST_VM") else ["*.py", "guest/*"]


def pytest_runtest_logreport(report):
    """A run is long, so a failure is shown when it happens."""
    if report.failed and os.environ.get("OPENSKILLD_TEST_VM"):
        print(f"\n{report.longreprtext}", flush=True)
