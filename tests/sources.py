"""Tables in each engine, made by the tests themselves, and a table that is hard to route."""

import os
import secrets
import sqlite3
from contextlib import closing, contextmanager
from datetime import date, datetime, timedelta
from decimal import Decimal
from urllib.parse import urlsplit

import duckdb
import numpy as np
import psycopg
import pyarrow as pa
import pyarrow.parquet as pq
import pymysql
import pytest
from pyarrow import csv

from treeweb.engine.sources.address import Address

SERVERS = [pytest.param(name, marks=pytest.mark.services) for name in ("postgresql", "mysql")]
EMBEDDED = ["duckdb", "sqlite"]
SPARK = pytest.param("spark", marks=[pytest.mark.services, pytest.mark.timeout(900)])
PASSWORD = "s3cret/p@ss wörd"

ODD_NAME = 'Thu "nhập"; -- `x` 100% ${a}'
TOWNS = ["Huế", "Hue\u0302\u0301", "huế ", "Hue", "O'Brien", "C:\\", "50%", "${x}", "", None, " "]
_SPARK_OPTIONS = "spark.sql.shuffle.partitions=2&spark.default.parallelism=2"
_SQL_TYPES = {"int64": "BIGINT", "double": "DOUBLE PRECISION", "float": "FLOAT4", "bool": "BOOLEAN"}
_SQL_TYPES |= {
    "string": "VARCHAR(99)",
    "date32[day]": "DATE",
    "decimal128(20, 3)": "DECIMAL(20, 3)",
}


def awkward_table(rows=6000, seed=0):
    """Every column but the first three bears on `bought`, so that a deep tree tests them all."""
    rng = np.random.default_rng(seed)

    def with_blanks(values, kind):
        return pa.array(values, kind, mask=rng.random(rows) < 0.05)

    income, town = rng.integers(0, 40, rows) / 10, rng.integers(0, len(TOWNS), rows)
    income[rng.random(rows) < 0.03] = np.nan
    income[rng.random(rows) < 0.01] = np.inf
    ratio, price, days, hours, level = (rng.integers(0, 30, rows) for _ in range(5))
    member = rng.random(rows) < 0.5
    signs = [income > 2, town % 3 == 0, ratio > 11, price > 17, days > 9, hours > 20, level > 14]
    score = sum(signs) + member + rng.normal(0, 0.5, rows)
    bought = np.where(score > 4.5, rng.choice(["Yes"] * 9 + ["yes "], rows), "No")
    start = datetime(1969, 12, 31, 9, 30, 0, 250_000)
    return pa.table(
        {
            "id": np.arange(rows),
            "firm": [f"F{n}" for n in rng.integers(0, rows // 5, rows)],
            "cases": rng.integers(0, 4, rows),
            ODD_NAME: with_blanks(income, pa.float64()),
            "Town": pa.array([TOWNS[n] for n in town]),
            "ratio": with_blanks((ratio / 10).astype(np.float32), pa.float32()),
            "price": with_blanks([Decimal(int(n)) / 10 for n in price], pa.decimal128(20, 3)),
            "since": with_blanks([date(2025, 1, 1) + timedelta(9 * int(n)) for n in days], None),
            "select": with_blanks([start + timedelta(hours=int(n)) for n in hours], None),
            "level": ["N/A" if n == 3 else f"${n},000.50" for n in level + 1],
            "member": with_blanks(member, None),
            "spend": with_blanks(np.round(100 * score, 2), None),
            "bought": with_blanks(bought.tolist(), None),
        }
    )


class Place:
    """An empty database or folder, with an account that owns it."""

    def __init__(self, engine, folder):
        self.engine, self.folder = engine, folder
        self.path = folder / f"shop.{engine}"
        self.url = f"{engine}://{self.path}"
        if engine in ("parquet", "csv", "spark"):
            self.path.mkdir()
            self.url = f"file://{self.path}"
        if engine == "spark":
            self.url = f"{os.environ['TEST_SPARK_URL']}{self.path}?{_SPARK_OPTIONS}"
        if engine in ("postgresql", "mysql"):
            self._make_account()

    def _make_account(self):
        name = f"shop{secrets.token_hex(6)}"
        is_mysql = self.engine == "mysql"
        server = urlsplit(os.environ["TEST_MYSQL_URL" if is_mysql else "TEST_DATABASE_URL"])
        where = {"engine": self.engine, "host": server.hostname, "port": server.port}
        self.url = Address(
            user="root" if is_mysql else "treeweb", path=server.path[1:], **where
        ).url()
        if is_mysql:
            self.run(f"CREATE USER {name} IDENTIFIED BY '{PASSWORD}'")
            self.run(f"CREATE DATABASE {name}")
            self.run(f"GRANT ALL ON {name}.* TO {name}")
        else:
            self.run(f"CREATE USER {name} PASSWORD '{PASSWORD}'")
            self.run(f"CREATE DATABASE {name} OWNER {name}")
        self.administrator_url = self.url
        self.url = Address(user=name, password=PASSWORD, path=name, **where).url(with_secrets=True)

    @property
    def address(self):
        return Address.parse(self.url)

    @contextmanager
    def _cursor(self):
        at = self.address
        server = {"host": at.host, "port": at.port, "user": at.user, "autocommit": True}
        connection = {
            "duckdb": lambda: duckdb.connect(self.path),
            "sqlite": lambda: sqlite3.connect(self.path),
            "postgresql": lambda: psycopg.connect(dbname=at.path, password=at.password, **server),
            "mysql": lambda: pymysql.connect(
                database=at.path, password=at.password.encode(), **server
            ),
        }[self.engine]()
        with closing(connection):
            yield connection.cursor()
            connection.commit()

    def run(self, statement):
        with self._cursor() as cursor:
            cursor.execute(statement)
            return list(map(tuple, cursor.fetchall())) if cursor.description else None

    def create(self, name, table):
        if self.engine in ("parquet", "csv", "spark"):
            (folder := self.path / name).mkdir()
            (folder / "_SUCCESS").touch()
            write = csv.write_csv if self.engine == "csv" else pq.write_table
            for number, part in enumerate([table[:1000], table[1000:]]):
                write(part, folder / f"{number}.{'csv' if self.engine == 'csv' else 'parquet'}")
            return
        mark = "`" if self.engine == "mysql" else '"'
        name, *names = (
            mark + n.replace(mark, mark * 2) + mark for n in (name, *table.column_names)
        )
        types = _SQL_TYPES | {"timestamp[us]": "DATETIME(6)" if mark == "`" else "TIMESTAMP"}
        if self.engine in EMBEDDED:
            types["string"] += " COLLATE NOCASE"
        columns = ", ".join(
            f"{n} {types[str(t)]}" for n, t in zip(names, table.schema.types, strict=True)
        )
        with self._cursor() as cursor:
            cursor.execute(f"CREATE TABLE {name} ({columns})")
            if self.engine == "duckdb":
                cursor.from_arrow(table).insert_into(name)
                return
            marks = ", ".join(["?" if self.engine == "sqlite" else "%s"] * len(names))
            rows = [list(map(self._storable, row.values())) for row in table.to_pylist()]
            cursor.executemany(f"INSERT INTO {name} VALUES ({marks})", rows)

    def _storable(self, value):
        if self.engine == "mysql" and isinstance(value, float) and not np.isfinite(value):
            return None
        return (
            str(value) if self.engine == "sqlite" and isinstance(value, Decimal | date) else value
        )
