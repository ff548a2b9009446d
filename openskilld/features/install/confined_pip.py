"""
Runs pip so that it cannot run a package's code: `PREFIX/bin/python -I confined_pip.py FOLDER_OF_PIP ARGUMENT...`.

`--only-binary` is not enough, because pip still builds a dependency that a wheel names by URL.
"""

import importlib.machinery
import importlib.util
import runpy
import sys

REFUSAL = "an inert install starts no other process"


def _refuse_processes(event: str, arguments: object) -> None:
    if event in ("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn"):
        raise PermissionError(REFUSAL)


if __name__ == "__main__":
    # Or a late import in pip could pick up a module that it has just installed.
    sys.path[:] = [folder for folder in sys.path if not folder.startswith(sys.prefix)]
    spec = importlib.machinery.PathFinder.find_spec("pip", [sys.argv.pop(1)])
    assert spec is not None and spec.loader is not None
    sys.modules["pip"] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules["pip"])
    sys.addaudithook(_refuse_processes)
    runpy.run_module("pip", run_name="__main__", alter_sys=True)
