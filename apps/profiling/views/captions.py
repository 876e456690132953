"""Labels for a table's columns and values, which the trees trained on it take over."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_http_methods

from apps.accounts.requests import SignedInRequest
from apps.profiling.views.steps import to_profile
from apps.profiling.workspace import Workspace
from apps.trees.caption_form import COLUMNS_A_PAGE, MOST_VALUES, CaptionForm
from treeweb.engine.errors import InputError
from treeweb.engine.tables.captions import Caption, TableValues, checked_captions
from treeweb.engine.tables.table import Column
from treeweb.web.queries import chosen_index

_MOST_NUMBERS = 20


def _values(column: Column, is_target: bool) -> tuple[str, ...]:
    """A tree cuts numbers into ranges, so only a target's are ever named one by one."""
    if column.kind == "category":
        return tuple(column.labels) if len(column.labels) <= MOST_VALUES else ()
    is_classes = is_target and column.distinct <= _MOST_NUMBERS
    return tuple(column.as_category().labels) if is_classes else ()


def _in_force(work: Workspace) -> dict[str, Caption]:
    """Without those of columns and values that the steps have since taken away."""
    known, captions = TableValues(work.table), {}
    for name in work.choices.captions.keys() & set(known):
        caption = work.choices.captions[name]
        present = caption.values.keys() & known[name] if caption.values else ()
        captions[name] = Caption(caption.label, {value: caption.values[value] for value in present})
    return captions


@require_http_methods(["GET", "HEAD", "POST"])
def edit_captions(request: SignedInRequest, pk: int) -> HttpResponse:
    work = Workspace(request.user, pk)
    target, table = work.choices.target, work.table
    columns = sorted(table.columns, key=lambda column: column.name != target)
    if (place := chosen_index(request.GET, "column", table.columns)) is not None:
        columns = [table.columns[place]]
    page = Paginator(columns, COLUMNS_A_PAGE).get_page(request.GET.get("page"))
    shown = {column.name: _values(column, column.name == target) for column in page}
    own = _in_force(work)
    from_file = {column.name: Caption(column.label) for column in page}
    form = CaptionForm(shown, from_file | own, request.POST or None)
    if form.is_valid():
        try:
            work.check_current(request.POST)
            changed = form.changed()
            checked = checked_captions(own | changed, TableValues(table))
            with work.changing() as choices:
                choices.captions |= {name: checked[name] for name in changed}
            return to_profile(request, work)
        except InputError as error:
            form.add_error(None, str(error))
    context = {"work": work, "dataset": work.dataset, "form": form, "page": page}
    return render(request, "profiling/labels.html", context, status=422 if form.errors else 200)
