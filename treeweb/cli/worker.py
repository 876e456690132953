"""`treeweb worker`: runs jobs for web servers that share its settings."""

import argparse
from contextlib import suppress

from django.conf import settings

from apps.jobs.compilers import start_compiling
from treeweb import startup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    startup.add_data_dir_argument(parser)


def run(options: argparse.Namespace) -> None:
    compiled = start_compiling()
    startup.start_django(options.data_dir)
    from apps.jobs.worker import Supervisor

    startup.migrate()
    startup.stop_on_terminate()
    with suppress(KeyboardInterrupt):
        Supervisor(settings.JOB_SLOTS, compiled).run()
