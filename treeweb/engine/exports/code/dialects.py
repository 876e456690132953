"""What differs between databases: how they spell the operations of `cells.expressions`."""

from dataclasses import dataclass
from itertools import groupby
from typing import Literal

from treeweb.engine.exports.code.cells.expressions import NESTING

DialectName = Literal["sqlite", "postgresql", "mysql", "sqlserver"]

PLAIN_NUMBER = "^[-+]?([0-9]+[.]?[0-9]*|[.][0-9]+)([eE][-+]?[0-9]{1,3})?$"
_NUMBER = PLAIN_NUMBER.replace("{", "{{").replace("}", "}}")
_STANDARD = {
    **{sign: f"({{0}} {sign} {{1}})" for sign in ("+", "-", "*", "/")},
    **{sign: f"{{0}} {sign} {{1}}" for sign in ("<", ">=", "=")},
    "precedes": "{0} < {1}",
    "constant": "{0}",
    "abs": "ABS({0})",
    "ln": "LN({0})",
    "power": "POWER({0}, {1})",
    "spell": "CAST(CAST({0} AS BIGINT) AS TEXT)",
    "and": "{0} AND {1}",
    "or": "({0} OR {1})",
    "not": "NOT ({0})",
    "missing": "{0} IS NULL",
    "coalesce": "COALESCE({0}, {1})",
    "floor": "FLOOR({0})",
    "integer": "CAST({0} AS INTEGER)",
    "replace": "REPLACE({0}, {1}, {2})",
    "lower": "LOWER({0})",
    "trim": "TRIM({0})",
    "length": "LENGTH({0})",
    "part": "SUBSTR({0}, {1}, {2})",
    "last": "RIGHT({0}, {1})",
}
# SQL Server prints a float with six digits, and widens the REAL 5.1 to 5.0999999.
_AS_TEXT = "CONVERT(NVARCHAR(4000), {0}, 126)"
_AS_FLOAT = "TRY_CAST(CONVERT(NVARCHAR(4000), {0}, 3) AS FLOAT)"
_SEVEN_DIGITS = f"TRY_CAST(FORMAT(TRY_CAST({_AS_FLOAT} AS REAL), 'G7', 'en-US') AS FLOAT)"
_IS_FLOAT = f"{_AS_TEXT} LIKE '%e[-+][0-9][0-9][0-9]' AND {_AS_FLOAT} IS NOT NULL"
_FLOAT = (
    f"CASE WHEN TRY_CAST({_SEVEN_DIGITS} AS REAL) = {_AS_FLOAT} "
    f"THEN {_SEVEN_DIGITS} ELSE {_AS_FLOAT} END"
)
# A BIT(1) is one byte, where another number is its digits.
_MYSQL_TEXT = (
    "CASE CAST({0} AS BINARY) WHEN X'00' THEN '0' WHEN X'01' THEN '1' "
    "ELSE CONVERT({0} USING utf8mb4) END"
)


@dataclass(frozen=True)
class Dialect:
    """`operations` are templates. In "cell_text" and "cell_number" the operand is a column of any
    type. `exact` makes a text compare by its characters, whatever the collation. `once` keeps the
    database from copying a step into each place that uses it; without it, steps are applied.
    `character` takes a code point and its UTF-8 bytes as a number. `beside` joins each row
    to the one value of a subquery, as `decided.value`, so that many columns can use it.
    `nesting` is that of `Steps`, and at most `deepest` SELECTs may build on each other.
    """

    title: str
    name_marks: str
    character: str
    concatenation: tuple[str, str, str]
    operations: dict[str, str]
    beside: tuple[str, str]
    exact: str = "{}"
    once: str = ""
    string_prefix: str = ""
    nesting: int = NESTING
    deepest: int = 250

    def name(self, name: str) -> str:
        start, end = self.name_marks[0], self.name_marks[1]
        return start + name.replace("\0", "").replace(end, end * 2) + end

    def string(self, text: str) -> str:
        """Backslashes go by number, since server settings change their meaning, and so do
        characters that cannot be seen."""
        parts = []
        for is_plain, run in groupby(text, lambda c: c.isprintable() and c != "\\"):
            if is_plain:
                parts.append(f"{self.string_prefix}'{''.join(run).replace("'", "''")}'")
            else:
                parts += (self.character.format(ord(c), int.from_bytes(c.encode())) for c in run)
        return self.joined(parts or [f"{self.string_prefix}''"])

    def joined(self, parts: list[str]) -> str:
        start, between, end = self.concatenation
        return parts[0] if len(parts) == 1 else start + between.join(parts) + end


DIALECTS: dict[DialectName, Dialect] = {
    "sqlite": Dialect(
        title="SQLite",
        name_marks='""',
        character="CHAR({})",
        concatenation=("(", " || ", ")"),
        exact="{} COLLATE BINARY",
        once="LIMIT -1 OFFSET 0",
        # SQLite has no LATERAL, but a table-valued function may read the row before it.
        beside=("LEFT JOIN json_each((", ")) decided"),
        operations=_STANDARD
        | {
            "cell_text": "COALESCE(CAST({0} AS TEXT), '')",
            "cell_number": "CASE WHEN TYPEOF({0}) IN ('integer', 'real') "
            "AND ABS({0} * 1.0) < 9e999 THEN {0} * 1.0 END",
            "number": "CASE WHEN CAST({0} AS NUMERIC) = {0} THEN CAST({0} AS REAL) END",
            "digits": "CAST({0} AS REAL)",
            # Not every build has FLOOR.
            "floor": "(CAST({0} AS INTEGER) - 1.0 * ({0} < CAST({0} AS INTEGER)))",
            "has_any": "{0} GLOB '*' || {1} || '*'",
            "before": "SUBSTR({0}, 1, INSTR({0} || {1}, {1}) - 1)",
            "last": "SUBSTR({0}, -{1})",
        },
    ),
    "postgresql": Dialect(
        title="PostgreSQL",
        name_marks='""',
        character="CHR({})",
        concatenation=("(", " || ", ")"),
        exact='{} COLLATE "C"',
        once="OFFSET 0",
        beside=("CROSS JOIN LATERAL (SELECT (", ") AS value OFFSET 0) decided"),
        operations=_STANDARD
        | {
            # As JSON, a date is ISO whatever the server's DateStyle.
            "cell_text": "COALESCE(TO_JSON({0}) #>> '{{}}', '')",
            "cell_number": "CASE WHEN JSON_TYPEOF(TO_JSON({0})) = 'number' "
            "THEN CAST({0}::TEXT AS DOUBLE PRECISION) END",
            "number": f"CAST(CASE WHEN {{0}} ~ '{_NUMBER}' THEN {{0}} END AS DOUBLE PRECISION)",
            "digits": "CAST({0} AS DOUBLE PRECISION)",
            "has_any": "{0} ~ {1}",
            "before": "SPLIT_PART({0}, {1}, 1)",
        },
    ),
    "mysql": Dialect(
        title="MySQL",
        name_marks="``",
        character="CHAR({1} USING utf8mb4)",
        concatenation=("CONCAT(", ", ", ")"),
        exact="{} COLLATE utf8mb4_0900_bin",
        once="LIMIT 1",
        beside=("CROSS JOIN LATERAL (SELECT (", ") AS value LIMIT 1) decided"),
        string_prefix="_utf8mb4",
        nesting=40,
        deepest=57,
        operations=_STANDARD
        | {
            "cell_text": f"CONVERT(COALESCE({_MYSQL_TEXT}, '') USING utf8mb4)",
            "cell_number": f"CASE WHEN CHARSET({{0}}) = 'binary' AND {_MYSQL_TEXT} REGEXP "
            f"'{_NUMBER}' THEN CAST({_MYSQL_TEXT} AS DOUBLE) END",
            "number": f"CASE WHEN {{0}} REGEXP '{_NUMBER}' THEN CAST({{0}} AS DOUBLE) END",
            "digits": "CAST({0} AS DOUBLE)",
            "integer": "CAST({0} AS SIGNED)",
            "spell": "CONVERT(CAST({0} AS SIGNED) USING utf8mb4)",
            "length": "CHAR_LENGTH({0})",
            "has_any": "{0} REGEXP {1}",
            "before": "SUBSTRING_INDEX({0}, {1}, 1)",
        },
    ),
    "sqlserver": Dialect(
        title="SQL Server",
        name_marks="[]",
        character="NCHAR({})",
        concatenation=("(", " + ", ")"),
        exact="{} COLLATE Latin1_General_100_BIN2",
        beside=("OUTER APPLY (SELECT (", ") AS value) decided"),
        string_prefix="N",
        operations=_STANDARD
        | {
            "cell_text": f"CASE WHEN {_IS_FLOAT} THEN FORMAT({_FLOAT}, '0.{'#' * 20}', 'en-US') "
            f"ELSE COALESCE({_AS_TEXT}, '') END",
            # Beside a number, the text '00' is turned into one.
            "cell_number": f"CASE WHEN {_IS_FLOAT} THEN {_FLOAT} "
            "WHEN CAST(CASE WHEN 1 = 0 THEN {0} ELSE '00' END AS NVARCHAR(99)) <> '00' "
            f"THEN TRY_CAST({_AS_TEXT} AS FLOAT) END",
            "number": "CASE WHEN {0} LIKE '%[0-9]%' AND {0} NOT LIKE '%[^-+.0-9eE]%' "
            "THEN TRY_CAST({0} AS FLOAT) END",
            "digits": "CAST({0} AS FLOAT)",
            "ln": "LOG({0})",
            "spell": "CAST(CAST({0} AS BIGINT) AS NVARCHAR(20))",
            "trim": "LTRIM(RTRIM({0}))",
            "length": "(DATALENGTH({0}) / 2)",
            "part": "SUBSTRING({0}, {1}, {2})",
            "has_any": "{0} LIKE '%' + {1} + '%'",
            "before": "LEFT({0}, CHARINDEX({1}, {0} + {1}) - 1)",
        },
    ),
}
