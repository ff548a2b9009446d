import argparse

from openskilld.cli.curating import run_switch, switch_arguments

arguments = switch_arguments


def run(args: argparse.Namespace) -> int:
    return run_switch(args, "disable")
