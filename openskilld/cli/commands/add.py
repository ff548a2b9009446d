import argparse
import re
from dataclasses import replace
from urllib.parse import unquote

from openskilld.engine.caller import Caller
from openskilld.engine.engine import Engine
from openskilld.errors import OpenskilldError
from openskilld.install.consent import approve_present
from openskilld.settings.config import GitSource
from openskilld.settings.places import Places
from openskilld.team.commandline import as_typed, open_ledger, print_update
from openskilld.team.git import FetchFailed
from openskilld.team.ledger import Ledger
from openskilld.team.source import Source, checked
from openskilld.team.store import Store
from openskilld.team.sync import NoSkills, sync

_GITHUB_PAGE = re.compile(r"(https://github\.com/[^/]+/[^/]+)/tree/([^/]+)/?(.*)")


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("url", metavar="GIT-URL", help="an address that git takes, or owner/repo on GitHub")
    parser.add_argument("--ref", default="", help="a branch, tag or commit; default: the default branch")
    parser.add_argument("--path", metavar="SUBDIR", default="", help="read only this folder of the repository")


def run(args: argparse.Namespace) -> int:
    given = GitSource(as_typed(args.url), args.ref, args.path)
    if page := _GITHUB_PAGE.fullmatch(args.url):
        given = GitSource(page[1], args.ref or unquote(page[2]), args.path or unquote(page[3]))
    engine = Engine()
    source = _add(checked(given), engine.places, open_ledger(engine.places))
    for line in approve_present(engine, Caller(), lambda root: root.origin == source.origin):
        print(line)
    return 0


def _add(source: Source, places: Places, ledger: Ledger) -> Source:
    if source.name in ledger.declared:
        message = f"The config already declares {source.origin}. Run `openskilld update {source.name}` to fetch it."
        raise OpenskilldError("declared", message, 409)
    try:
        update = sync(source, Store(places, source.name), ledger, afresh=True)
    except FetchFailed as error:
        if isinstance(error, NoSkills) and error.elsewhere:
            return _add(replace(source, path=error.elsewhere), places, ledger)
        advice = "Check the address, `--ref` and `--path`, and that `git clone` works for it."
        raise FetchFailed(f"Cannot add {source.origin}: {error.message}. {advice}") from None
    ledger.add(source)
    print_update(source, update)
    return source
