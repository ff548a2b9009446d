import argparse
import re
from urllib.parse import unquote

from openskilld.api.app import App
from openskilld.cli.git_output import as_typed, open_sources, print_update
from openskilld.engine.caller import Caller
from openskilld.features.git.operations import add_source
from openskilld.features.git.source import checked
from openskilld.features.install.consent import approve_present
from openskilld.settings.config import GitSource

_GITHUB_PAGE = re.compile(r"(https://github\.com/[^/]+/[^/]+)/tree/([^/]+)/?(.*)")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="GIT-URL", help="an address that git takes, or owner/repo on GitHub")
    parser.add_argument("--ref", default="", help="a branch, tag or commit; default: the default branch")
    parser.add_argument("--path", metavar="SUBDIR", default="", help="read only this folder of the repository")


def run(args: argparse.Namespace) -> int:
    given = GitSource(as_typed(args.url), args.ref, args.path)
    if page := _GITHUB_PAGE.fullmatch(args.url):
        given = GitSource(page[1], args.ref or unquote(page[2]), args.path or unquote(page[3]))
    engine = App().engine
    source, update = add_source(checked(given), engine.places, open_sources(engine.places))
    print_update(source, update)
    for line in approve_present(engine, Caller(), lambda root: root.origin == source.origin):
        print(line)
    return 0
