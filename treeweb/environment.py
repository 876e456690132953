"""What an operator can set, read from environment variables. Unsafe values stop the start."""

import os
import secrets
import tempfile
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured
from platformdirs import user_data_path

LOOPBACK = ("localhost", "127.0.0.1", "::1")
NEW_KEY_HINT = 'Make one with: python -c "import secrets; print(secrets.token_urlsafe(50))"'


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def is_on(name: str) -> bool:
    return text(name).lower() in ("1", "true", "yes", "on")


def count(name: str, default: int) -> int:
    value = text(name, str(default))
    if not value.isdecimal() or int(value) < 1:
        raise ImproperlyConfigured(f"{name} must be a whole number above zero, not {value!r}.")
    return int(value)


def folders(name: str) -> list[Path]:
    """Listed as in PATH."""
    found = [Path(part).expanduser() for part in text(name).split(os.pathsep) if part]
    if not all(folder.is_absolute() for folder in found):
        raise ImproperlyConfigured(f"{name} must list whole paths, parted by {os.pathsep}")
    return found


def data_folder() -> Path:
    chosen = text("TREEWEB_DATA_DIR")
    folder = Path(chosen).expanduser() if chosen else user_data_path("treeweb", appauthor=False)
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder.resolve()


def secret_key(folder: Path) -> str:
    if given := text("TREEWEB_SECRET_KEY"):
        if len(given) < 50 or len(set(given)) < 10:
            raise ImproperlyConfigured(
                f"TREEWEB_SECRET_KEY needs at least 50 random characters. {NEW_KEY_HINT}"
            )
        return given
    if text("TREEWEB_S3_BUCKET") and text("DATABASE_URL"):
        raise ImproperlyConfigured(
            f"Machines that share a database need the same TREEWEB_SECRET_KEY. {NEW_KEY_HINT}"
        )
    path = folder / "secret-key"
    if not path.exists():
        # Written aside, where only we can read it, so a kill cannot leave an empty key.
        with tempfile.NamedTemporaryFile("w", dir=folder, delete=False) as draft:
            draft.write(secrets.token_urlsafe(50))
        with suppress(FileExistsError):
            Path(draft.name).rename(path)
    return path.read_text()


def public_url() -> str:
    """The address that people type, such as https://trees.example.org. Empty on a laptop."""
    url = text("TREEWEB_URL").rstrip("/").lower()
    if not url:
        return ""
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.path or "*" in url:
        raise ImproperlyConfigured(
            "TREEWEB_URL must be one address with no path, such as https://trees.example.org."
        )
    if is_on("TREEWEB_DEVELOP"):
        raise ImproperlyConfigured("TREEWEB_DEVELOP is for a developer's own machine. Unset it.")
    in_the_open = parts.scheme == "http" and parts.hostname not in LOOPBACK
    if in_the_open and not is_on("TREEWEB_ALLOW_HTTP"):
        raise ImproperlyConfigured(
            "With an http:// TREEWEB_URL, passwords and data would cross the network unencrypted. "
            "Put TreeWeb behind an HTTPS proxy and give its https:// address or, on a network that "
            "is encrypted by other means, set TREEWEB_ALLOW_HTTP=1."
        )
    return url


def database(folder: Path) -> dict[str, Any]:
    if url := _service("DATABASE_URL", "psycopg", ("postgres://", "postgresql://")):
        try:
            config = dj_database_url.parse(url, conn_max_age=600, conn_health_checks=True)
        except ValueError as error:
            raise ImproperlyConfigured(f"DATABASE_URL cannot be read. {error}") from None
        return {**config, "OPTIONS": {"connect_timeout": 10, **config.get("OPTIONS", {})}}
    return {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": folder / "treeweb.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "transaction_mode": "IMMEDIATE",
            "timeout": 60,
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA secure_delete=ON"
            ),
        },
    }


def file_storage() -> dict[str, Any]:
    bucket = _service("TREEWEB_S3_BUCKET", "storages", ("",))
    if not bucket:
        return {"BACKEND": "treeweb.storage.DurableStorage"}
    return {
        "BACKEND": "storages.backends.s3.S3Storage",
        "OPTIONS": {
            "bucket_name": bucket,
            "location": text("TREEWEB_S3_PREFIX", "treeweb"),
            "endpoint_url": text("TREEWEB_S3_ENDPOINT") or None,
            # A larger download waits on disk, not in memory.
            "max_memory_size": 16 * 2**20,
        },
    }


def _service(name: str, driver: str, beginnings: tuple[str, ...]) -> str:
    value = text(name)
    if value and not value.startswith(beginnings):
        raise ImproperlyConfigured(f"{name} must begin with {' or '.join(beginnings)}.")
    if value and not find_spec(driver):
        raise ImproperlyConfigured(f'{name} needs the team extra: pip install "treeweb[team]".')
    return value
