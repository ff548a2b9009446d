import argparse
import sys

from openskilld.base.errors import OpenskilldError
from openskilld.cli.output import safe
from openskilld.cli.reading import folder


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("action", choices=("install", "uninstall"))
    parser.add_argument("--system", action="store_true", help="start at boot, as the user who runs sudo")
    parser.add_argument("--unit-dir", metavar="DIR", type=folder, help="another folder in systemd's search path")


def run(args: argparse.Namespace) -> int:
    if sys.platform != "linux":
        raise OpenskilldError("no_systemd", "systemd needs Linux. Have your supervisor run `openskilld serve`.", 500)
    from openskilld.daemon.service.installation import install, uninstall

    for line in (install if args.action == "install" else uninstall)(args.system, args.unit_dir):
        print(safe(line), flush=True)
    return 0
