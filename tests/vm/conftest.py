import os

# These tests need the disk that `run` builds.
collect_ignore_glob = ["guest/*"] if os.environ.get("OPENSKILLD_TEST_VM") else ["*.py", "guest/*"]
