import argparse

from openskilld.base.errors import OpenskilldError
from openskilld.base.places import Places
from openskilld.cli.git_output import FetchMeter, as_typed, open_sources, print_update
from openskilld.cli.output import safe
from openskilld.features.git.lock import LOCK_FILE
from openskilld.features.git.operations import SourceSet
from openskilld.features.git.repository import FetchFailed
from openskilld.features.git.source import only_one


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a name or an address; see `openskilld update --list`")


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()
    sources = SourceSet(open_sources(places), FetchMeter())
    try:
        source = only_one(sources.book.matching(as_typed(args.source)))
        print_update(source, sources.roll_back(source))
    except FetchFailed as error:
        raise FetchFailed(f"Cannot roll back {source.origin}: {error.message}. Nothing was changed.") from None
    except OpenskilldError as error:
        if error.code != "unknown_source":
            raise
        advice = f"For a project's source, restore {LOCK_FILE} with git and run `openskilld sync`."
        raise OpenskilldError(error.code, f"{error.message} {advice}", error.status) from None
    print(safe(f"It stays there until you run `openskilld update {source.name}`."))
    return 0
