import argparse

from openskilld.base.places import Places
from openskilld.cli.curating import curate
from openskilld.cli.output import notify, print_table
from openskilld.cli.reading import workspace_argument
from openskilld.settings.config import Profile, load_config
from openskilld.settings.projects import project_config


def arguments(parser: argparse.ArgumentParser) -> None:
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("profile", metavar="NAME", nargs="?", help="make it this repository's default")
    choice.add_argument("--clear", action="store_true", help="leave this repository without a default")
    workspace_argument(parser)


def run(args: argparse.Namespace) -> int:
    if args.profile or args.clear:
        from openskilld.features.curate.choose import set_profile

        return curate(args, lambda scope: set_profile(scope, args.profile or ""), project=True)
    places = Places.of_user()
    config = load_config(places)
    default = project_config(config, args.workspace, places.home).profile
    rows = [(name, "yes" if name == default else "-", _about(profile)) for name, profile in config.profiles.items()]
    print_table(("name", "default here", "details"), rows)
    if not rows:
        notify(f"There are no profiles. Define one under `profiles` in {places.config_file}.")
    return 0


def _about(profile: Profile) -> str:
    parts = [
        "" if profile.budget is None else f"budget {profile.budget:,}",
        profile.format or "",
        "" if profile.allow is None else f"allows {', '.join(sorted(profile.allow)) or 'none'}",
        f"denies {', '.join(sorted(profile.deny))}" if profile.deny else "",
    ]
    return "; ".join(filter(None, parts))
