"""One module for each engine. Only the one that an address names is imported."""

from importlib import import_module

from treeweb.engine.errors import InputError
from treeweb.engine.sources.address import Address, Guard
from treeweb.engine.sources.database import Database

_CLASSES = {
    "duckdb": "embedded.DuckDB",
    "file": "files.Files",
    "sqlite": "sqlite.SQLite",
    "postgresql": "postgresql.PostgreSQL",
    "mysql": "mysql.MySQL",
    "spark": "spark.Spark",
}


def connect(address: Address, guard: Guard | None = None) -> Database:
    """To be used in a `with` statement."""
    module, _dot, name = _CLASSES.get(address.engine, "others.OtherEngine").partition(".")
    try:
        engine = getattr(import_module(f"{__name__}.{module}"), name)
    except ModuleNotFoundError:
        raise missing_driver(address.engine) from None
    return engine(address, guard or Guard())


def missing_driver(engine: str) -> InputError:
    requirement = f".[{engine}]" if engine in _CLASSES else f"ibis-framework[{engine}]"
    return InputError(
        "The driver for %(engine)s is not installed. In TreeWeb's folder, run: %(command)s",
        engine=engine,
        command=f'pip install "{requirement}"',
    )
