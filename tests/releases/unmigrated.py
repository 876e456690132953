"""Fills an empty database as the release that made a backup had it, for a server to upgrade.

python -m tests.releases.unmigrated BACKUP
"""

import sys
from pathlib import Path
from zipfile import ZipFile

from django.db import connection, transaction
from django.db.migrations.executor import MigrationExecutor

from treeweb.startup import start_django


def main(path):
    start_django()
    from treeweb.backups import archive, restoring

    manifest = restoring._checked_manifest(path)
    last_of_app = dict(sorted(manifest.migrations))
    state = MigrationExecutor(connection).migrate(list(last_of_app.items()))
    with ZipFile(path) as bundle, transaction.atomic():
        restoring._load_rows(bundle, archive.backed_up(state.apps.get_models(True)), {})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
