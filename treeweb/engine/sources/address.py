"""Where a source is, and what may be done there."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qsl, quote, unquote, urlencode, urlsplit

from treeweb.engine.errors import InputError

_SPELLINGS = {"postgres": "postgresql", "mariadb": "mysql", "pyspark": "spark"}
_SPELLINGS |= {"sqlserver": "mssql", "sqlite3": "sqlite"}
_ON_DISK = ("duckdb", "sqlite", "file")
_SECRET_OPTION = re.compile(r"(?i)pass|pwd|secret|token|credential|key$")


@dataclass(frozen=True)
class Address:
    """A URL in its parts. `path` is a file, a folder or the name of a database."""

    engine: str
    path: str = ""
    host: str = ""
    port: int | None = None
    user: str = ""
    password: str = field(default="", repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)

    @classmethod
    def parse(cls, url: str) -> Address:
        """An error never repeats the address, which may hold a password."""
        scheme, mark, rest = url.strip().partition("://")
        engine = scheme.lower().partition("+")[0]
        engine = _SPELLINGS.get(engine, engine)
        if mark and engine in _ON_DISK:
            return cls(engine, re.sub(r"^/(?=[A-Za-z]:)", "", rest))
        try:
            parts = urlsplit(f"//{rest}")
            # An @ further on is the end of a password that has a bare / ? or # in it.
            if not mark or not engine.isalnum() or "@" in parts.path + parts.query + parts.fragment:
                raise ValueError
            user, password = unquote(parts.username or ""), unquote(parts.password or "")
            host, options = parts.hostname or "", dict(parse_qsl(parts.query))
            return cls(engine, unquote(parts.path[1:]), host, parts.port, user, password, options)
        except ValueError:
            raise InputError(
                "The address is not of the form postgresql://user@host:5432/database or "
                "sqlite:///path/to/file."
            ) from None

    @property
    def is_on_disk(self) -> bool:
        return self.engine in _ON_DISK

    @property
    def secrets(self) -> list[str]:
        named = (value for name, value in self.options.items() if _SECRET_OPTION.search(name))
        return [secret for secret in (self.password, *named) if secret]

    def url(self, with_secrets: bool = False) -> str:
        if self.is_on_disk:
            return f"{self.engine}://{self.path}"
        password = f":{quote(self.password, safe='')}" if self.password and with_secrets else ""
        user = quote(self.user, safe="") + password
        host = f"[{self.host}]" if ":" in self.host else self.host
        place = f"{user}{'@' * bool(user)}{host}" + (f":{self.port}" if self.port else "")
        shown = {
            n: v for n, v in self.options.items() if with_secrets or not _SECRET_OPTION.search(n)
        }
        return f"{self.engine}://{place}/{quote(self.path)}{'?' * bool(shown)}{urlencode(shown)}"

    def without_secrets(self, text: str) -> str:
        for secret in self.secrets:
            text = text.replace(quote(secret, safe=""), "***").replace(secret, "***")
        return text


@dataclass(frozen=True)
class Guard:
    """`seconds` is the time limit of each query.

    A server acts for people who have no access of their own to its disk and its accounts. So it
    names the `folders` that may be read, and those that are `private` even inside them. A command
    names none, and may read what its user may.
    """

    seconds: float = 3600
    folders: tuple[Path, ...] | None = None
    private: tuple[Path, ...] = ()

    @property
    def is_for_others(self) -> bool:
        return self.folders is not None

    def allows(self, path: Path) -> bool:
        if self.folders is None:
            return True
        real = path.resolve()
        if any(real.is_relative_to(folder.resolve()) for folder in self.private):
            return False
        return any(real.is_relative_to(folder.resolve()) for folder in self.folders)

    def checked(self, path: str | Path) -> Path:
        """Refused before it is looked for, so that an error does not tell what exists."""
        if "\0" in str(path) or not self.allows(Path(path)):
            raise InputError(
                "“%(name)s” is outside the folders that TreeWeb may read. An administrator lists "
                "them in TREEWEB_SOURCE_FOLDERS.",
                name=str(path),
            )
        if not Path(path).exists():
            raise InputError("There is no file or folder “%(name)s”.", name=str(path))
        return Path(path).resolve()


def is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"
