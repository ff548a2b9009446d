"""Asks before something is installed or approved."""

import sys

from openskilld.base.errors import OpenskilldError


def confirm(question: str) -> None:
    """Raises unless the user agrees at a terminal."""
    if not sys.stdin.isatty():
        message = "Nothing was changed, because this needs approval. Run it in a terminal, or add `--yes`."
        raise OpenskilldError("not_approved", message, 403)
    sys.stdout.flush()
    print(f"{question} [y/N] ", end="", file=sys.stderr, flush=True)
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise OpenskilldError("not_approved", "Nothing was changed.", 403)


def asks(yes: bool) -> bool:
    """For `trust`, `add` and `approve`. Running one is approval enough, but a user at a terminal is asked first."""
    return not yes and sys.stdin is not None and sys.stdin.isatty()


def show_progress(line: str) -> None:
    print(f"  {line}", file=sys.stderr, flush=True)
