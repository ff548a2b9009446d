"""PyPI, npm and conda-forge on the guest's loopback, each with one package."""

import hashlib
import json
import threading

from registry import Registry, tar

registry = Registry(port=8080)
registry.wheel("fromuv")
registry.npm("from-npm")

index = {"name": "from-conda", "version": "1.2.3", "build": "0", "build_number": 0, "depends": [], "subdir": "noarch"}
files = {"bin/from-conda": "#!/bin/sh\necho hello from from-conda\n"}
paths = {"paths": [{"_path": path, "path_type": "hardlink"} for path in files], "paths_version": 1}
package = tar({"info/index.json": json.dumps(index), "info/paths.json": json.dumps(paths), **files}, "bz2")
listed = index | {"sha256": hashlib.sha256(package).hexdigest(), "size": len(package)}
registry.serve("/conda/conda-forge/noarch/from-conda-1.2.3-0.tar.bz2", package)
registry.serve(
    "/conda/conda-forge/noarch/repodata.json", json.dumps({"packages": {"from-conda-1.2.3-0.tar.bz2": listed}})
)
registry.serve("/conda/conda-forge/linux-64/repodata.json", json.dumps({"packages": {}}))
threading.Event().wait()
