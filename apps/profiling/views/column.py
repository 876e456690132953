"""One column close up."""

from typing import Any

import numpy as np
from django.http import Http404, HttpResponse, QueryDict
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from apps.accounts.requests import SignedInRequest
from apps.profiling.forms.steps import step_forms
from apps.profiling.gain_table import GainTable
from apps.profiling.workspace import Workspace
from treeweb.engine.exports.charts.profile import (
    finding_chart,
    gain_chart,
    size_title,
    values_chart,
)
from treeweb.engine.profiling.detail import gain_curve, histogram, tenths, top_values
from treeweb.engine.profiling.orders import MOST_ORDERED
from treeweb.engine.profiling.profile import ColumnProfile, Profile
from treeweb.engine.profiling.ranges import MOST_BARS
from treeweb.engine.rules.wording import shown_value
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.totals import Totals
from treeweb.engine.tables.values import DAY
from treeweb.engine.trees.aims import rarest
from treeweb.engine.trees.profiled import profile_target
from treeweb.engine.trees.target import NumberTarget, Target
from treeweb.web.queries import chosen_index

TOP_VALUES = 10
CUTS_LISTED = 20


@require_safe
def show_column(request: SignedInRequest, pk: int, place: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    profile = work.stored_profile
    if profile is None:
        return redirect(work.url())
    table = GainTable(profile, work.choices.selection, QueryDict())
    rank = next((i for i, row in enumerate(table.rows) if row.place == place), None)
    if rank is None:
        raise Http404
    row = table.rows[rank]
    sample = work.sample([row.column.name])
    target = work.target
    if profile.classes:
        target = profile_target(profile, work.basis.looking_for(_sought(request, profile)))
    context = {
        "work": work,
        "dataset": work.dataset,
        "profile": profile,
        "table": table,
        "row": row,
        "column": row.column,
        "share_explained": profile.share_told(row.column),
        "better": table.rows[rank - 1] if rank else None,
        "worse": table.rows[rank + 1] if rank + 1 < len(table.rows) else None,
        "actions": [(name, form.title) for name, form in step_forms(work.column(place)).items()],
    }
    context |= _values(sample, row.column, target) | _findings(sample, row.column, target)
    if isinstance(target, NumberTarget):
        context["spread"] = target.difference_text(target.spread(profile.whole))
    elif row.column.kind != "category":
        context |= _cuts(sample, row.column)
    return render(request, "profiling/column.html", context)


def _values(sample: Sample, facts: ColumnProfile, target: Target) -> dict[str, Any]:
    column = sample.inputs[0]
    top = top_values(sample, column.name, TOP_VALUES)
    ranges = column.kind != "category" and facts.distinct > MOST_BARS
    if ranges:
        bars = histogram(sample, column.name)
    else:
        bars = top_values(
            sample, column.name, MOST_BARS, column.kind != "category" or column.ordered
        )
    names = [shown_value(column.kind, value) for value in top.values]
    tallies = [*zip(names, top.totals, strict=True)]
    tallies += [(_("(others)"), top.others), (_("(blank)"), top.blank)]
    return {
        "values_chart": values_chart(bars, column, target, sample.classes, ranges),
        "size_title": size_title(target),
        "top": [
            {"name": name, "is_value": place < len(names), "rows": part.rows}
            | _value_figures(part, target, sample.classes)
            for place, (name, part) in enumerate(tallies)
            if part.rows
        ],
    }


def _value_figures(part: Totals, target: Target, classes: tuple[str, ...]) -> dict[str, Any]:
    size = target.size(part)
    if isinstance(target, NumberTarget):
        mean, median = map(target.value_text, (target.value(part), part.quantiles[1]))
        return {"size": size, "mean": mean, "median": median}
    label = part.sums.index(max(part.sums))
    commonest = {"label": label, "class": classes[label], "share": part.sums[label] / size}
    return {"size": size, "counts": part.sums, **commonest}


def _sought(request: SignedInRequest, profile: Profile) -> str:
    """The class in the address, or else the rarest."""
    asked = chosen_index(request.GET, "outcome", profile.classes)
    classes = profile.classes
    return rarest(classes, profile.class_counts) if asked is None else classes[asked]


def _findings(sample: Sample, facts: ColumnProfile, target: Target) -> dict[str, Any]:
    column = sample.inputs[0]
    ranges = column.kind != "category" and facts.distinct > MOST_BARS
    if ranges:
        tally = tenths(sample, column.name)
    else:
        most = MOST_ORDERED if column.ordered else MOST_BARS
        tally = top_values(sample, column.name, most, in_order=True)
    return {
        "outcome": target.outcome,
        "overall": target.value_text(target.value(target.whole)),
        "finding_chart": finding_chart(tally, column, target, ranges),
    }


def _cuts(sample: Sample, facts: ColumnProfile) -> dict[str, Any]:
    curve = gain_curve(sample, facts.name, facts.cut)
    if curve is None:
        return {}
    values = np.sort(sample.inputs[0].data[sample.train_rows].astype(float))
    below = np.searchsorted(values, curve.values) + np.isnan(values).sum() * (
        1 - curve.blank_branch
    )
    rows = np.stack([below, len(values) - below], axis=1)
    cuts = [
        {
            "value": shown_value(facts.kind, curve.values[place]),
            "sides": [
                (side.tolist(), side.sum(), real)
                for side, real in zip(curve.counts[place], rows[place], strict=True)
            ],
            "expected": curve.expected_entropy[place],
            "gain": curve.gain[place],
            "is_best": place == curve.best,
            "at_mean": place == curve.at_mean,
        }
        for place in curve.positions(CUTS_LISTED)
    ]
    if facts.kind == "date":
        mean = curve.mean // DAY * DAY
    else:
        mean = round(curve.mean, 2) if abs(curve.mean) >= 10 else float(f"{curve.mean:.4g}")
    return {
        "gain_chart": gain_chart(curve, sample.inputs[0]),
        "cuts": cuts,
        "all_cuts": curve.complete and len(cuts) == len(curve.values),
        "best": next(cut for cut in cuts if cut["is_best"]),
        "at_mean": next((cut for cut in cuts if cut["at_mean"]), None),
        "blanks_do_better": facts.gain > curve.gain[curve.best] + 1e-9,
        "mean": shown_value(facts.kind, mean),
    }
