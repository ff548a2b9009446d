import argparse
import gc
import os
import signal

from openskilld.cli.reading import caller_arguments, caller_keys


def arguments(parser: argparse.ArgumentParser) -> None:
    about = "the most characters for the list in the `load_skill` tool; 0 for no list (default: 4000)"
    parser.add_argument("--budget", metavar="N", type=size, help=about)
    parser.add_argument("--agent", metavar="NAME", help="the host, so as to list only skills that it lacks")
    caller_arguments(parser)


def size(text: str) -> int:
    if (number := int(text)) < 0:
        raise ValueError(text)
    return number


def run(args: argparse.Namespace) -> int:
    # An orderly exit would wait for the thread that reads standard input, and there is nothing to save.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # The host waits while the SDK is imported, which makes many objects and no garbage.
    gc.disable()
    import asyncio

    from openskilld.mcp.server import serve

    gc.freeze()
    gc.enable()
    if args.workspace.endswith("/${workspaceFolder}"):  # an editor with no folder open leaves this as it is
        args.workspace = os.getcwd()
    # Shells set SHLVL. Without it, the host passed on only a few variables, or was not started from a shell.
    stripped = "SHLVL" not in os.environ
    asyncio.run(serve(caller_keys(args) | {"with_login": stripped, "agent": args.agent}, args.budget, args.agent))
    return 0
