import argparse
import os
import sys

from openskilld.base.errors import bad_request
from openskilld.cli.completion import candidates


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--shell", choices=("bash", "zsh", "fish", "sh"), help="default: the shell that runs this")
    parser.add_argument("--complete", action="store_true", help=argparse.SUPPRESS)


def run(args: argparse.Namespace) -> int:
    if args.complete:
        for word, about in candidates(sys.stdin.read().splitlines() or [""]):
            print(f"{word}\t{about}")
        return 0
    from openskilld.base.executable import own_command
    from openskilld.base.places import Places
    from openskilld.cli.shell_script import SHELLS, shell_script
    from openskilld.pipeline.tools import shell_folder

    shell = args.shell or _detected()
    if shell not in SHELLS:
        raise bad_request(f"There is no script for {shell}. Choose one with `--shell`: bash, zsh, fish or sh.")
    print(shell_script(shell, shell_folder(Places.of_user()), own_command()), end="")
    return 0


def _detected() -> str:
    import shellingham

    try:
        return str(shellingham.detect_shell()[0])
    except shellingham.ShellDetectionFailure:
        return os.path.basename(os.environ.get("SHELL") or "sh")
