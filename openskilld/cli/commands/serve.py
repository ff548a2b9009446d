import argparse


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--no-install", action="store_true", help="install nothing, whatever the config says")
    parser.add_argument("--on-demand", action="store_true", help="leave when idle, or when another daemon starts")


def run(args: argparse.Namespace) -> int:
    from openskilld.client.on_demand import dismiss
    from openskilld.daemon.daemon import Daemon

    if not args.on_demand:
        dismiss()
    Daemon(may_install=not args.no_install, on_demand=args.on_demand).run()
    return 0
