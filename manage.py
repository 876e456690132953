#!/usr/bin/env python
"""Django's commands, and `serve`, `worker`, `backup` and `restore`."""

import sys

from treeweb.cli import main

OPERATION = ("serve", "worker", "backup", "restore")

if __name__ == "__main__":
    arguments = sys.argv[1:]
    sys.exit(main(arguments if arguments and arguments[0] in OPERATION else ["manage", *arguments]))
