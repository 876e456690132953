"""The product's settings on a throwaway data folder."""

import atexit
import os
import shutil
import tempfile

_folder = tempfile.mkdtemp(prefix="treeweb-tests-")
atexit.register(shutil.rmtree, _folder, ignore_errors=True)
# Whatever real installation this shell is set up for, the tests must not touch it.
for _name in list(os.environ):
    if _name.startswith("TREEWEB_"):
        del os.environ[_name]
os.environ["DATABASE_URL"] = TEST_DATABASE_URL = os.environ.get("TEST_DATABASE_URL", "")
os.environ["TREEWEB_DATA_DIR"] = _folder
os.environ["TREEWEB_SOURCE_FOLDERS"] = _sources = tempfile.mkdtemp(prefix="treeweb-sources-")
atexit.register(shutil.rmtree, _sources, ignore_errors=True)

from treeweb.settings import *  # noqa: E402, F403
from treeweb.settings import DATABASES  # noqa: E402

DATABASES["default"]["CONN_MAX_AGE"] = 0
if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, not memory, so that the live server's threads and job processes can open it.
    DATABASES["default"]["TEST"] = {"NAME": DATABASES["default"]["NAME"]}
JOBS_INLINE = True
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
WHITENOISE_AUTOREFRESH = True
