"""`treeweb inspect`: how a file is read, and its profile."""

import argparse
import json
import unicodedata
from collections.abc import Iterator, Sequence

from treeweb.cli.reading_options import add_reading_options
from treeweb.cli.source_options import add_source_options, rows_from_arguments
from treeweb.cli.weight_options import add_weight_options, weight_settings
from treeweb.engine.i18n import format_number, format_percent
from treeweb.engine.i18n import gettext as _
from treeweb.engine.profiling.profile import Profile
from treeweb.engine.profiling.wording import kind_name
from treeweb.engine.rules.wording import one_line
from treeweb.engine.splits.weights import FileRows
from treeweb.engine.tables.report import Report
from treeweb.engine.tables.values import listed
from treeweb.engine.trees.profiled import profile_for, profile_target, summary_figures
from treeweb.engine.trees.settings import Settings, checked_settings

_CLASSES_SHOWN = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_source_options(parser)
    parser.add_argument("--target", metavar="COL", help=_("the column to predict"))
    parser.add_argument(
        "--aim",
        choices=("number", "classes"),
        help=_("predict a number's mean, or each value as a class; default: by the table"),
    )
    parser.add_argument("--json", action="store_true", help=_("print JSON"))
    add_weight_options(parser)
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    with rows_from_arguments(arguments) as rows:
        reading, in_all = rows.reading, rows.large[0].rows if rows.large else 0
    chosen = {"target": arguments.target or "", "columns": ()}
    chosen |= {"aim": arguments.aim} if arguments.aim else {}
    settings = checked_settings({**chosen, **weight_settings(arguments, reading.table)})
    file_rows = FileRows(reading.row_numbers, reading.report.notes)
    profile = profile_for(reading.table, settings, file_rows)
    if arguments.json:
        print(
            json.dumps(
                profile.to_json() | ({"sampled_from": in_all} if in_all else {}), ensure_ascii=False
            )
        )
        return
    lines = [*_reading_lines(reading.report, profile, settings), "", *_column_lines(profile)]
    if in_all:
        text = _("These figures are of a random sample: %(sample)s of the %(rows)s rows.")
        lines[:0] = [text % {"sample": format_number(profile.rows), "rows": format_number(in_all)}]
    print("\n".join(map(one_line, lines)))


def _reading_lines(report: Report, profile: Profile, settings: Settings) -> Iterator[str]:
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
        facts += _target_facts(profile, settings)
    yield from _aligned([(name, value) for name, value in facts if value], "ll")
    yield from (str(note) for note in report.notes if not note.warning)


def _target_facts(profile: Profile, settings: Settings) -> Iterator[tuple[str, str]]:
    target = profile_target(profile, settings)
    if settings.has_weights:
        yield _("Weights"), target.size_text(profile.whole)
    if profile.unit:
        yield _("Column to predict"), str(profile.target)
        yield from summary_figures(target)
        return
    by_size = sorted(zip(profile.classes, profile.class_counts, strict=True), key=lambda c: -c[1])
    size = target.size(profile.whole)
    mix = [f"{label} {format_percent(count / size)}" for label, count in by_size]
    yield _("Column to predict"), f"{profile.target} ({listed(mix, _CLASSES_SHOWN, '; ')})"
    yield _("Entropy"), format_number(profile.entropy, 4)


def _column_lines(profile: Profile) -> Iterator[str]:
    header = [_("Column"), _("Type"), _("Values"), _("Blanks")]
    columns, sides = profile.columns, "llrr"
    if profile.target is not None:
        gains = [_("Gain"), _("Gain ratio"), _("Gini gain")]
        header += [*([_("Variance explained")] if profile.unit else gains), _("Used")]
        sides = sides.ljust(len(header) - 1, "r") + "l"
        columns = tuple(sorted(profile.inputs, key=lambda c: (not c.advised, -c.gain)))
    rows = [header]
    for column in columns:
        row = [column.name, kind_name(column.kind)]
        row += map(format_number, (column.distinct, column.blanks))
        if found := column.measures:
            row += [format_number(x, 4) for x in (found.gain, found.gain_ratio, found.gini_gain)]
        elif column.variance:
            row.append(format_percent(column.gain))
        rows.append([*row, _("yes") if column.advised else _("no")][: len(header)])
    yield from _aligned(rows, sides)
    reasons = {c.name: c.advice.reason for c in columns if c.advice} | profile.reserved
    if reasons:
        yield from ("", *(f"{name}: {reason}" for name, reason in reasons.items()))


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
