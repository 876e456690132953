"""Changing the labels of a tree that is already trained."""

from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.history.actions import posted_revision
from apps.trees.caption_form import COLUMNS_A_PAGE, CaptionForm
from apps.trees.models import StoredTree
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import message
from treeweb.engine.trees.captioning import named_values, with_captions


@require_http_methods(["GET", "HEAD", "POST"])
def edit_captions(request: SignedInRequest, pk: int) -> HttpResponse:
    stored = StoredTree.objects.get_for(request.user, pk, Access.EDIT)
    columns = list(named_values(stored.tree).items())
    page = Paginator(columns, COLUMNS_A_PAGE).get_page(request.GET.get("page"))
    form = CaptionForm(dict(page), stored.tree.settings.captions or {}, request.POST or None)
    if form.is_valid():
        try:
            if changed := form.changed():
                tree = with_captions(stored.tree, changed)
                stored.save_tree(posted_revision(request.POST), tree, message("Changed the labels"))
            return redirect(stored)
        except InputError as error:
            form.add_error(None, str(error))
    # Fields go by place, so a form that is out of date stays so.
    revision = request.POST.get("revision", str(stored.revision))
    context = {"stored": stored, "form": form, "page": page, "revision": revision}
    return render(request, "rules/labels.html", context, status=422 if form.errors else 200)
