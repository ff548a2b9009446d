import argparse
import binascii
import re
import sys

from openskilld.base.errors import bad_request
from openskilld.cli.output import safe
from openskilld.cli.reading import reading_arguments, report

TYPE_CHECKING = False
if TYPE_CHECKING:
    from openskilld.api.routes.skill import BundledFile


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("args", metavar="ARG", nargs="*", help="put `--` before any that begins with a dash")
    parser.add_argument("--file", metavar="PATH", help="print this bundled file instead")
    parser.add_argument("--by-user", action="store_true", help="allow what `dispatch` allows, such as manual-only")
    reading_arguments(parser)
    # Otherwise no argument could follow an option.
    parser.parse_args = parser.parse_intermixed_args  # type: ignore[method-assign]


def run(args: argparse.Namespace) -> int:
    if not args.name:
        raise bad_request("NAME must not be empty. Run `openskilld list` to see every skill.")
    show = (lambda skill: print_text(skill["text"])) if args.file is None else _print_file
    return report(args, f"/v1/skills/{args.name}", show, args=args.args, file=args.file, by_user=args.by_user)


def print_text(text: str) -> None:
    """Keeps lines and tabs, and spells out whatever else a terminal would act on."""
    print(re.sub(r"[^\t\n]+", lambda run: safe(run[0]), text.removesuffix("\n")))


def _print_file(file: BundledFile) -> None:
    content = binascii.a2b_base64(file["content"]) if file["encoding"] == "base64" else file["content"].encode()
    if sys.stdout.isatty():
        print_text(content.decode(errors="backslashreplace").replace("\r\n", "\n"))
    else:
        sys.stdout.buffer.write(content)
