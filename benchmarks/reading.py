"""From a file to its profile, beside pandas reading the same file alone.

python -m benchmarks.reading [--csv-rows N] [--workbook-rows N]

Each figure comes from a fresh process and leaves out its imports. Peak memory is that of the whole
process, imports included.
"""

import argparse
import json
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

TARGET = "outcome"


def write_files(folder: Path, csv_rows: int, workbook_rows: int) -> list[Path]:
    """A business table of 20 columns: an identifier, a date, measures, counts and categories."""
    import numpy as np
    import pandas as pd

    from benchmarks.common import fresh_seed
    from treeweb.engine.exports.spreadsheet.table_rows import table_rows
    from treeweb.engine.exports.spreadsheet.xlsx import Sheet, write_xlsx
    from treeweb.engine.tables.reading import read_table

    random, rows = np.random.default_rng(fresh_seed()), max(csv_rows, workbook_rows)
    columns = {
        "customer": np.char.add("C-", (random.permutation(rows) + 10**6).astype(str)),
        "joined": np.datetime64("2018-01-01") + random.integers(0, 2500, rows),
    }
    for index in range(8):
        values = random.lognormal(index, 1, rows).round(2)
        columns[f"amount {index}"] = np.where(random.random(rows) < 0.02, np.nan, values)
    for index in range(4):
        columns[f"count {index}"] = random.poisson(5**index, rows)
    for levels in (2, 3, 8, 30, 200):
        names = np.array([f"group {level}" for level in range(levels)])
        columns[f"one of {levels}"] = names[random.integers(0, levels, rows)]
    columns[TARGET] = np.where(columns["count 1"] + random.normal(0, 2, rows) > 6, "yes", "no")
    frame = pd.DataFrame(columns)

    plain, european, workbook = (folder / n for n in ("plain.csv", "european.csv", "table.xlsx"))
    frame[:workbook_rows].to_csv(plain, index=False)
    with workbook.open("wb") as file:
        write_xlsx(file, [Sheet("data", table_rows(read_table(plain)))])
    frame[:csv_rows].to_csv(plain, index=False)
    with european.open("w", encoding="utf-8", newline="") as file:
        file.write("Customers at the end of the year\n\n")
        frame[:csv_rows].to_csv(
            file, index=False, sep=";", decimal=",", date_format="%d.%m.%Y", na_rep="N/A"
        )
        file.write("Source: generated\n")
    wordy, part = folder / "wordy.csv", frame[:csv_rows]
    part.assign(
        email=part["customer"] + "@example.com",
        paid=part["amount 7"].map("${:,.2f}".format, na_action="ignore"),
        note="Call back about the invoice, and ask how the delivery went: " + part["customer"],
    ).to_csv(wordy, index=False)
    return [plain, european, wordy, workbook]


def reader(who: str, path: Path) -> Callable[[], object]:
    if who == "treeweb":
        from treeweb.engine.profiling.profile import profile_table
        from treeweb.engine.tables.reading import read_table
        from treeweb.samples import FOLDER

        profile_table(read_table(FOLDER / "churn.csv"), "Left")
        return lambda: profile_table(read_table(path), TARGET)
    import pandas as pd

    if path.suffix == ".xlsx":
        return lambda: pd.read_excel(path, engine="calamine")
    told = {"sep": ";", "decimal": ",", "skiprows": 2} if path.stem == "european" else {}
    return lambda: pd.read_csv(path, **told)


def cpu_seconds() -> float:
    usages = map(resource.getrusage, (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN))
    return sum(usage.ru_utime + usage.ru_stime for usage in usages)


def measure_here(who: str, path: Path) -> None:
    read = reader(who, path)
    started, cpu = time.perf_counter(), cpu_seconds()
    read()
    seconds = time.perf_counter() - started
    # Not ru_maxrss, which a process inherits from the one that started it.
    status = Path("/proc/self/status").read_text()
    peak = int(status.split("VmHWM:")[1].split()[0]) * 1024
    print(json.dumps([seconds, cpu_seconds() - cpu, peak]))


def measure(who: str, path: Path, repeats: int) -> list[float]:
    command = [sys.executable, "-m", "benchmarks.reading", "--measure", who, str(path)]
    return min(json.loads(subprocess.check_output(command)) for _repeat in range(repeats))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--csv-rows", type=int, default=1_000_000)
    parser.add_argument("--workbook-rows", type=int, default=200_000)
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--folder", type=Path, help="keep the files here, and reuse them")
    parser.add_argument("--measure", nargs=2, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.measure:
        measure_here(arguments.measure[0], Path(arguments.measure[1]))
        return
    with tempfile.TemporaryDirectory() as scratch:
        folder = arguments.folder or Path(scratch)
        files = sorted(folder.iterdir()) or write_files(
            folder, arguments.csv_rows, arguments.workbook_rows
        )
        for path in files:
            size = path.stat().st_size
            ours, theirs = (measure(who, path, arguments.repeats) for who in ("treeweb", "pandas"))
            memory = (
                f", peak memory {ours[2] / size:.1f}x the file" if path.suffix == ".csv" else ""
            )
            print(
                f"{path.name} ({size / 1e6:.0f} MB): file to profile {ours[0]:.2f} s "
                f"(CPU {ours[1]:.2f} s), pandas {theirs[0]:.2f} s (CPU {theirs[1]:.2f} s), "
                f"ratio {ours[0] / theirs[0]:.2f}{memory}"
            )


if __name__ == "__main__":
    main()
