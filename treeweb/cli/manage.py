"""`treeweb manage`: Django's own commands."""

import argparse

from treeweb.startup import add_data_dir_argument, start_django


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_data_dir_argument(parser)
    parser.add_argument("command", nargs=argparse.REMAINDER)


def run(options: argparse.Namespace) -> None:
    start_django(options.data_dir)
    from django.core.management import execute_from_command_line

    execute_from_command_line(["treeweb manage", *options.command])
