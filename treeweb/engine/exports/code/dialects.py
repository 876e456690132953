"""What differs between databases. `{}` in a template stands for a column of the table."""

import re
from dataclasses import dataclass
from typing import Literal

from treeweb.engine.tables.values import to_datetime

DialectName = Literal["sqlite", "postgresql", "mysql", "sqlserver"]

_AWKWARD = re.compile(r"([\x00-\x1f\x7f\\])")


@dataclass(frozen=True)
class Dialect:
    """`text`, `number` and `date` read a column of any type; a cell that is not `filled` with
    digits, such as N/A or #DIV/0!, is a blank.

    `bad_number` and `bad_date` hold for a cell that the database would misread without an error.
    `exact` makes a text compare by its characters, whatever the collation. `weekday` counts from
    Monday and `month` from January, both from 0.
    """

    title: str
    filled: str
    name_marks: str
    text: str
    character: str
    concatenation: tuple[str, str, str]
    number: str
    date: str
    date_literal: str
    month: str
    weekday: str
    exact: str = "{}"
    one_space: str = ""
    bad_number: str = ""
    bad_date: str = ""
    string_prefix: str = ""
    once: str = ""
    fraction_digits: int = 6

    def of(self, template: str, cell: str) -> str:
        return template.format(cell, filled=self.filled.format(cell))

    def name(self, name: str) -> str:
        start, end = self.name_marks[0], self.name_marks[1]
        return start + name.replace("\0", "").replace(end, end * 2) + end

    def string(self, text: str) -> str:
        """Backslashes and control characters go by number: server settings change their meaning."""
        parts = [
            self.character.format(ord(part))
            if _AWKWARD.fullmatch(part)
            else self.string_prefix + "'" + part.replace("'", "''") + "'"
            for part in _AWKWARD.split(text)
            if part or not text
        ]
        start, between, end = self.concatenation
        return parts[0] if len(parts) == 1 else start + between.join(parts) + end

    def moment(self, seconds: float) -> str:
        text = to_datetime(seconds).isoformat(" ", "microseconds")
        return self.date_literal.format(text[: len(text) - 6 + self.fraction_digits])

    def spaced(self, text: str) -> str:
        """The text without outer spaces, and with one space for each run of them."""
        if self.one_space:
            return self.one_space.format(text)
        for code in (9, 10, 13, 160):
            text = f"REPLACE({text}, {self.character.format(code)}, ' ')"
        for spaces in ("    ", "  ", "  "):
            text = f"REPLACE({text}, '{spaces}', ' ')"
        return f"LTRIM(RTRIM({text}))"


DIALECTS: dict[DialectName, Dialect] = {
    "sqlite": Dialect(
        title="SQLite",
        filled="{0} GLOB '*[0-9]*' AND {0} NOT GLOB '#*'",
        name_marks='""',
        text="CAST({} AS TEXT)",
        character="CHAR({})",
        concatenation=("(", " || ", ")"),
        exact="{} COLLATE BINARY",
        number="CASE WHEN {filled} THEN CAST({0} AS REAL) END",
        bad_number="{filled} AND CAST({0} AS NUMERIC) <> {0}",
        date="CASE WHEN {filled} THEN STRFTIME('%Y-%m-%d %H:%M:%f', TRIM({0})) END",
        bad_date="{filled} AND (TRIM({0}) NOT GLOB '????-*' OR DATE(TRIM({0})) IS NULL)",
        date_literal="'{}'",
        fraction_digits=3,
        month="STRFTIME('%m', {}) - 1",
        weekday="(STRFTIME('%w', {}) + 6) % 7",
    ),
    "postgresql": Dialect(
        title="PostgreSQL",
        filled="{0}::TEXT ~ '^[^#]*[0-9]'",
        name_marks='""',
        text="CAST({} AS TEXT)",
        character="CHR({})",
        concatenation=("(", " || ", ")"),
        one_space="TRIM(REGEXP_REPLACE({}, '([[:space:]]|' || CHR(160) || ')+', ' ', 'g'))",
        number="CAST(CASE WHEN {filled} THEN {0}::TEXT END AS DOUBLE PRECISION)",
        date="CAST(CASE WHEN {filled} THEN {0}::TEXT END AS TIMESTAMP)",
        bad_date="{filled} AND {0}::TEXT !~ '^ *[0-9]{{4}}-'",
        date_literal="TIMESTAMP '{}'",
        month="EXTRACT(MONTH FROM {}) - 1",
        weekday="EXTRACT(ISODOW FROM {}) - 1",
        once=" OFFSET 0",
    ),
    "mysql": Dialect(
        title="MySQL",
        filled="{0} REGEXP '^[^#]*[0-9]'",
        name_marks="``",
        text="CONVERT({} USING utf8mb4)",
        character="CHAR({} USING utf8mb4)",
        concatenation=("CONCAT(", ", ", ")"),
        exact="{} COLLATE utf8mb4_0900_bin",
        one_space="TRIM(REGEXP_REPLACE({}, '[[:space:]]+', ' '))",
        number="CASE WHEN {filled} THEN CAST(CONCAT({0}) AS DOUBLE) END",
        bad_number="{filled} AND {0} NOT REGEXP '^ *[-+]?[0-9]*[.]?[0-9]*([eE].+)? *$'",
        date="CASE WHEN {0} REGEXP '^ *[0-9]{{4}}-' THEN CAST({0} AS DATETIME(6)) END",
        bad_date="{filled} AND {0} NOT REGEXP '^ *[0-9]{{4}}-'",
        date_literal="TIMESTAMP '{}'",
        month="MONTH({}) - 1",
        weekday="WEEKDAY({})",
        string_prefix="_utf8mb4",
    ),
    "sqlserver": Dialect(
        title="SQL Server",
        filled="REPLACE(CAST({0} AS NVARCHAR(99)), '#DIV/0!', '') LIKE '%[0-9]%'",
        name_marks="[]",
        text="CAST({} AS NVARCHAR(4000))",
        character="NCHAR({})",
        concatenation=("(", " + ", ")"),
        exact="{} COLLATE Latin1_General_100_BIN2",
        number="CASE WHEN {filled} THEN CAST({0} AS FLOAT) END",
        date="CASE WHEN {filled} THEN CAST({0} AS DATETIME2) END",
        date_literal="CAST('{}' AS DATETIME2)",
        month="MONTH({}) - 1",
        weekday="DATEDIFF(DAY, CAST('0001-01-01' AS DATE), {}) % 7",
        string_prefix="N",
    ),
}
