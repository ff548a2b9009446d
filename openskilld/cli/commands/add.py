import argparse
import json
import threading
from functools import partial
from typing import TYPE_CHECKING

from openskilld.base.errors import bad_request
from openskilld.base.places import Places
from openskilld.base.tasks import Task
from openskilld.cli.approval import asks
from openskilld.cli.git_output import FetchMeter, as_typed, open_book
from openskilld.cli.output import notify, print_table, safe
from openskilld.cli.reading import workspace_argument
from openskilld.features.git.address import asked_for
from openskilld.features.git.candidates import GitSkill
from openskilld.features.git.choice import NothingToTake
from openskilld.features.git.lock import LOCK_FILE, shareable
from openskilld.features.git.operations import SourceSet, offered
from openskilld.features.git.repository import FetchFailed, FetchRefused
from openskilld.features.git.source import Source

if TYPE_CHECKING:
    from openskilld.cli.git_approval import AddApproval


def arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("url", metavar="GIT-URL", help="an address that git takes, owner/repo on GitHub, or a folder's web page")
    add("--list", action="store_true", help="show the names and descriptions, and keep nothing")
    add(
        "--skill",
        metavar="NAME",
        action="append",
        default=[],
        help="take only these names or globs, with commas between; may be repeated",
    )
    add("--path", metavar="SUBDIR", action="append", default=[], help="read only this folder; may be repeated")
    add("--ref", default="", help="a branch, tag or commit; default: the default branch")
    add("--project", action="store_true", help=f"for this repository only, and written to its {LOCK_FILE}")
    add("--yes", "-y", action="store_true", help="do not ask in a terminal")
    add("--json", action="store_true", help="with --list, print JSON")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    if args.json and not args.list:
        raise bad_request(
            "`--json` goes with `--list`. After adding, `openskilld update --list --json` has the source."
        )
    origin = "that repository"
    try:
        asked = asked_for(as_typed(args.url), args.ref, args.path, args.skill)
        origin = asked.origin
        return _list(asked, args.json) if args.list else _add(asked, args)
    except (NothingToTake, FetchRefused) as error:
        raise FetchFailed(f"Cannot add {origin}: {error.message}.") from None
    except FetchFailed as error:
        advice = "Check the address and `--ref`, and that `git clone` works for it."
        raise FetchFailed(f"Cannot add {origin}: {error.message}. {advice}") from None


def _list(asked: Source, as_json: bool) -> int:
    skills, notices = offered(asked, FetchMeter())
    rows = [(each.name, _about(each)) for each in skills]
    if as_json:
        listed = [
            {"name": name, "description": text, "path": e.file} for (name, text), e in zip(rows, skills, strict=True)
        ]
        print(json.dumps({"skills": listed, "notices": notices}))
    else:
        print_table(("name", "description"), rows)
        notify(*notices)
    return 0


def _about(offer: GitSkill) -> str:
    """An agent may run this command, so the words of a skill that would be held are not shown."""
    if offer.skill is None:
        return f"invalid: {offer.problem}"
    return "would be held: it has a malware lure" if offer.skill.lures else offer.skill.description


def _add(asked: Source, args: argparse.Namespace) -> int:
    book = open_book(Places.of_user(), args, to_add=True)
    approval = Task(partial(_approval, args))  # its imports take as long as a quick fetch, so the two overlap

    def ready() -> AddApproval:
        approval.wait(threading.TIMEOUT_MAX)
        return approval.result()

    source, update = SourceSet(book, FetchMeter()).add(asked, lambda draft, update: ready().review(draft, update))
    ready().grant(source, update)
    if source.project:
        print(safe(f"Wrote {source.project}/{LOCK_FILE}. Commit it, and `openskilld sync` gives others the same."))
        if asked.url.startswith(("/", "file://")):
            print("Its address is a folder, so that works only on machines that have the same one.")
        if shareable(asked.url) != asked.url:
            notify("The credential is not in the lock, so `sync` and `update` need a git credential helper.")
    elif shareable(asked.url) != asked.url:
        kept = f"The credential in the address is kept for updates, in {book.places.data}/git.json."
        notify(f"{kept} To keep it out, use a git credential helper and add the address without it.")
    return 0


def _approval(args: argparse.Namespace) -> AddApproval:
    from openskilld.cli.git_approval import AddApproval

    return AddApproval(args.workspace if args.project else None, asks=asks(args.yes))
