import argparse


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-install", action="store_true", help="install nothing, whatever the config says")


def run(args: argparse.Namespace) -> int:
    from openskilld.daemon.daemon import Daemon

    Daemon(may_install=not args.no_install).run()
    return 0
