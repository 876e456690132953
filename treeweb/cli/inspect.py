"""`treeweb inspect`: how a file is read, and its profile."""

import argparse
import json
import unicodedata
from collections.abc import Iterator, Sequence

from treeweb.cli.reading_options import add_reading_options, read_from_arguments
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.profile import Profile, profile_table
from treeweb.engine.profiling.wording import kind_name
from treeweb.engine.rules.wording import one_line
from treeweb.engine.tables.report import Report

_CLASSES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=_("a spreadsheet or a delimited text file"))
    parser.add_argument("--target", metavar="COL", help=_("the column to predict"))
    parser.add_argument("--json", action="store_true", help=_("print JSON"))
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    reading = read_from_arguments(arguments)
    profile = profile_table(reading.table, arguments.target)
    if arguments.json:
        print(json.dumps(profile.to_json(), ensure_ascii=False))
        return
    lines = [*_reading_lines(reading.report, profile), "", *_column_lines(profile)]
    print("\n".join(map(one_line, lines)))


def _reading_lines(report: Report, profile: Profile) -> Iterator[str]:
    facts = [
        (_("Format"), report.format),
        (_("Sheet"), report.sheet),
        (_("Encoding"), report.encoding),
        (_("Separator"), report.separator and json.dumps(report.separator)),
        (_("Decimal mark"), report.decimal and json.dumps(report.decimal)),
        (_("Date order"), report.date_order),
        (_("Header row"), str(report.header_row)),
        (_("Rows"), format_number(profile.rows)),
    ]
    if profile.target is not None:
        by_size = sorted(
            zip(profile.classes, profile.class_counts, strict=True), key=lambda c: -c[1]
        )
        mix = [f"{label} {format_percent(n / profile.labelled_rows)}" for label, n in by_size]
        mix[_CLASSES_SHOWN:] = ["…"] if mix[_CLASSES_SHOWN:] else []
        facts.append((_("Column to predict"), f"{profile.target} ({'; '.join(mix)})"))
        facts.append((_("Entropy"), format_number(profile.entropy, 4)))
    yield from _aligned([(name, value) for name, value in facts if value], "ll")
    yield from (str(note) for note in report.notes if not note.warning)


def _column_lines(profile: Profile) -> Iterator[str]:
    header = [_("Column"), _("Type"), _("Values"), _("Blanks")]
    columns = profile.columns
    if profile.target is not None:
        header += [_("Gain"), _("Gain ratio"), _("Gini gain"), _("Used")]
        columns = tuple(sorted(profile.inputs, key=lambda c: (not c.advised, -c.gain)))
    rows = [header]
    for column in columns:
        counts = map(format_number, (column.distinct, column.blanks))
        rows.append([column.name, kind_name(column.kind), *counts])
        if found := column.measures:
            rows[-1] += [
                format_number(x, 4) for x in (found.gain, found.gain_ratio, found.gini_gain)
            ]
            rows[-1].append(_("yes") if column.advised else _("no"))
    yield from _aligned(rows, "llrrrrrl")
    if reasons := [f"{c.name}: {c.advice.reason}" for c in columns if c.advice]:
        yield from ("", *reasons)


def _width(text: str) -> int:
    return len(text) + sum(unicodedata.east_asian_width(char) in "WF" for char in text)


def _aligned(rows: Sequence[Sequence[str]], sides: str) -> Iterator[str]:
    widths = [max(map(_width, cells)) for cells in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for text, width, side in zip(row, widths, sides, strict=False):
            padding = " " * (width - _width(text))
            cells.append(text + padding if side == "l" else padding + text)
        yield "  ".join(cells).rstrip()
