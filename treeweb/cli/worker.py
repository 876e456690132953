"""`treeweb worker`: runs jobs for web servers that share its settings."""

import argparse
from contextlib import suppress

from django.conf import settings

from treeweb import startup


def add_arguments(parser: argparse.ArgumentParser) -> None:
    startup.add_data_dir_argument(parser)


def run(options: argparse.Namespace) -> None:
    startup.start_django(options.data_dir)
    from apps.jobs.worker import Supervisor

    startup.migrate()
    startup.stop_on_terminate()
    with suppress(KeyboardInterrupt):
        Supervisor(settings.JOB_SLOTS).run()
