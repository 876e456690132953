"""Read files from other spreadsheet readers' test suites and compare with their known contents.

python -m benchmarks.real_files FOLDER

FOLDER holds the files and an expected.json that gives, for each, its sheet, header row, row count,
column names and first and last row. Nothing is passed to the reader, not even the sheet.
"""

import argparse
import json
import math
import re
import sys
from datetime import datetime
from pathlib import Path

from treeweb.engine.errors import InputError
from treeweb.engine.tables.reading import Reading, read_file
from treeweb.engine.tables.table import Column
from treeweb.engine.tables.values import to_datetime


def same_cell(column: Column, row: int, expected: str | None, decimal_comma: bool) -> bool:
    if column.is_blank()[row]:
        return expected is None or set(expected) == {"*"}
    if expected is None:
        return False
    value = column.data[row]
    if column.kind == "category":
        return column.labels[value].split() == expected.split()
    if column.kind == "number":
        plain = expected.replace(",", "." if decimal_comma else "")
        return bool(re.fullmatch(r"[-\d.]+", plain)) and math.isclose(value, float(plain))
    if re.match(r"\d{4}-", expected):
        return to_datetime(value) == datetime.fromisoformat(expected)
    return expected in (f"{to_datetime(value):{form}}" for form in ("%d/%m/%Y", "%d-%m-%y"))


def differences(reading: Reading, expected: dict) -> list[str]:
    table, report = reading.table, reading.report
    facts = {"sheet": report.sheet, "header_row": report.header_row, "rows": len(table)}
    found = [f"{key} is {value}" for key, value in facts.items() if value != expected[key]]
    if len(table.columns) != len(expected["columns"]):
        return [*found, f"columns are {table.names}"]
    for index, (column, label) in enumerate(zip(table.columns, expected["columns"], strict=True)):
        flexible = expected["columns"].count(label) > 1 or "header_groups" in expected
        if label is not None and not (label in column.name if flexible else label == column.name):
            found.append(f"{label!r} is named {column.name!r}")
        for row, key in ((0, "first_row"), (-1, "last_row")):
            if not same_cell(column, row, expected[key][index], expected.get("delimiter") == ";"):
                found.append(f"{key} of {column.name!r} is {column.texts()[row]!r}")
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--notes", action="store_true", help="also print the reader's notes")
    arguments = parser.parse_args()
    files = json.loads((arguments.folder / "expected.json").read_text(encoding="utf-8"))
    right = 0
    for name, expected in files.items():
        try:
            reading = read_file(arguments.folder / name)
            faults, notes = differences(reading, expected), reading.report.notes
        except InputError as error:
            faults, notes = [str(error)], ()
        right += not faults
        print(f"{'WRONG' if faults else 'right'}  {name}  {'; '.join(faults)}")
        for note in notes if arguments.notes else ():
            print(f"         {note}")
    print(f"{right} of {len(files)} files read as expected")
    return right != len(files)


if __name__ == "__main__":
    sys.exit(main())
