"""The rows behind one cell of the confusion matrix."""

from django.http import Http404, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from apps.accounts.requests import SignedInRequest
from apps.quality.sources import chosen_source, cross_validation_of, sources_of
from apps.trees.models import StoredTree
from apps.trees.rows import dealt_table, rows_csv, rows_page
from treeweb.engine.trees.prediction import predict_classes
from treeweb.web.queries import chosen_index


@require_GET
def cell_rows(request: SignedInRequest, pk: int) -> HttpResponseBase:
    stored, wanted = StoredTree.objects.get_for(request.user, pk), request.GET.get("on", "")
    source = chosen_source(sources_of(request.user, stored, wanted), wanted)
    if source.file:
        return redirect(f"{source.file.get_absolute_url()}?{request.GET.urlencode()}#rows")
    tree, sample = stored.tree, stored.sample_for(request.user)
    actual, predicted = (
        chosen_index(request.GET, n, tree.classes) for n in ("actual", "predicted")
    )
    if actual is None or predicted is None:
        raise Http404
    if source.key == "cross-validation" and (validated := cross_validation_of(stored)):
        rows = validated.rows_predicted_as(predicted)
        rows = rows[sample.y[rows] == actual]
    else:
        rows = sample.aside_rows if source.key == "set-aside" else sample.train_rows
        rows = rows[sample.y[rows] == actual]
        rows = rows[predict_classes(tree, sample.table, rows) == predicted]
    labels = {"actual": tree.class_captions[actual], "predicted": tree.class_captions[predicted]}
    title = _("Really “%(actual)s”, predicted “%(predicted)s”") % labels
    table = dealt_table(sample, tree.settings)
    if "download" in request.GET:
        return rows_csv(table, rows, f"{title}.csv")
    context = {"stored": stored, "source": source, "title": title}
    return render(request, "quality/rows.html", context | rows_page(request, table, rows))
