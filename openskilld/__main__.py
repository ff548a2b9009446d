"""`python -m openskilld`."""

import sys

# `-m` puts the current folder first on the import path, and that folder is often someone else's repository.
if not sys.flags.safe_path:
    del sys.path[0]

from openskilld.cli.main import main

sys.exit(main())
