import argparse

from openskilld.cli.output import safe
from openskilld.errors import OpenskilldError
from openskilld.install.consent import withdraw
from openskilld.settings.places import Places
from openskilld.team.commandline import as_typed, open_ledger
from openskilld.team.sync import discard


def arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("source", metavar="SOURCE", help="a name or an address; see `openskilld update --list`")


def run(args: argparse.Namespace) -> int:
    places = Places.of_user()
    ledger = open_ledger(places)
    source, *others = ledger.matching(as_typed(args.source))
    if others:
        choices = ", ".join(f"{each.name} for {each.origin}" for each in (source, *others))
        raise OpenskilldError("ambiguous", f"That means several sources. Give one name: {choices}.", 409)
    if source.declared:
        message = (
            f"{source.origin} is declared under `sources.git` in {places.config_file} or "
            f"{places.site_config_file}. Delete it there."
        )
        raise OpenskilldError("declared", message, 409)
    discard(source.name, places, ledger)
    withdraw(places, source.origin)
    print(safe(f"Removed {source.name}, the copy of {source.origin}"))
    return 0
