"""The product's settings on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="treeweb-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
os.environ["TREEWEB_DATA_DIR"] = _folder

from treeweb.settings import *  # noqa: E402, F403
from treeweb.settings import DATA_DIR, DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that the live server's threads each have a connection.
    DATABASES["default"]["TEST"] = {"NAME": DATA_DIR / "test.sqlite3"}
JOBS_INLINE = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
