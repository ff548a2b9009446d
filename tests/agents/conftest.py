import os

# These tests start real clients, so they run only inside the network namespace that `run` makes.
collect_ignore_glob = [] if os.environ.get("OPENSKILLD_TEST_OFFLINE") else ["*.py"]
