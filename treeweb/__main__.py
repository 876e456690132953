"""`python -m treeweb`, for where the `treeweb` command is not on PATH."""

import sys

from treeweb.cli import main

sys.exit(main())
