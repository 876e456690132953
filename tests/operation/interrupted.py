"""Runs the `treeweb` command, and interrupts it at the first SQL statement that matches a pattern.

python -m tests.operation.interrupted kill|full PATTERN ARGUMENT...
"""

import os
import re
import signal
import sys

from django.db import OperationalError
from django.db.backends.signals import connection_created

from treeweb.cli import main


def interrupt(how, pattern):
    def wrapper(execute, statement, *rest):
        if re.search(pattern, str(statement)):
            if how == "kill":
                os.kill(os.getpid(), signal.SIGKILL)
            raise OperationalError("database or disk is full")
        return execute(statement, *rest)

    return lambda connection, **_: connection.execute_wrappers.append(wrapper)


if __name__ == "__main__":
    connection_created.connect(interrupt(*sys.argv[1:3]), weak=False)
    sys.exit(main(sys.argv[3:]))
