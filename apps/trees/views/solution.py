"""The worked solution of a tree of textbook size."""

from django.http import FileResponse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_GET

from apps.accounts.requests import SignedInRequest
from apps.trees.models import StoredTree
from treeweb.engine.exports.working.solution import worked_solution
from treeweb.web.responses import download


@require_GET
def solution(request: SignedInRequest, pk: int) -> FileResponse:
    stored = StoredTree.objects.get_for(request.user, pk)
    content = worked_solution(stored.tree, stored.sample_for(request.user), stored.name)
    return download(content, f"{stored.name} ({_('Worked solution')}).pdf")
