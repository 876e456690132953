from typing import Annotated, Any

import msgspec
from django.db.models import QuerySet
from django.http import FileResponse
from ninja import Body, Field, Router, Status
from ninja.pagination import paginate

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.api.schemas import (
    AimOrder,
    JobOut,
    LabelOrder,
    Order,
    TrainingOrder,
    TreeOut,
    TreeSummary,
)
from apps.api.training import change_aim, start_advised_training
from apps.datasets.models import Dataset
from apps.jobs.models import Job
from apps.rules.exporting import save_report_words
from apps.trees.models import StoredTree
from apps.trees.views.solution import solution
from treeweb.engine.exports.code.dialects import DialectName
from treeweb.engine.exports.rule_formats import EXTENSIONS, ExportOptions, Format, export_rules
from treeweb.engine.i18n import message
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.tables.captions import Caption
from treeweb.engine.trees.captioning import with_captions
from treeweb.web.responses import download

router = Router()

_LABELS_EXAMPLE = {"q17": {"label": "Region", "values": {"3": "South"}}}
type Labels = Annotated[dict[str, LabelOrder], Field(examples=[_LABELS_EXAMPLE])]


class ReportWords(Order):
    """A field that is left out stays as it is, and an empty one is removed."""

    title: str | None = Field(None, examples=["Who leaves us"])
    conclusion: str | None = Field(None, examples=["Offer new customers a year's contract."])


@router.get("", response=list[TreeSummary], url_name="trees")
@paginate
def list_trees(request: SignedInRequest) -> QuerySet[StoredTree]:
    return StoredTree.objects.visible_to(request.user).select_related("owner").defer("document")


@router.post("", response={202: JobOut}, url_name="trees")
def train_tree(request: SignedInRequest, order: TrainingOrder) -> Status[Job]:
    """The job's result is `{"tree": id}`."""
    dataset = Dataset.objects.get_for(request.user, order.dataset)
    return Status(202, start_advised_training(request.user, dataset.current, order))


@router.get("/{int:id}", response=TreeOut, url_name="tree")
def get_tree(request: SignedInRequest, id: int) -> StoredTree:
    return StoredTree.objects.get_for(request.user, id)


@router.patch("/{int:id}", response=TreeOut, url_name="tree")
def change_tree(request: SignedInRequest, id: int, order: AimOrder) -> StoredTree:
    """Change what the tree looks for. Its splits stay, and the studio can undo it."""
    change_aim(StoredTree.objects.get_for(request.user, id, Access.EDIT), order)
    return StoredTree.objects.get_for(request.user, id)


@router.delete("/{int:id}", response={204: None}, url_name="tree")
def delete_tree(request: SignedInRequest, id: int) -> Status[None]:
    StoredTree.objects.get_for(request.user, id, Access.OWN).delete()
    return Status(204, None)


@router.get("/{int:id}/document")
def get_document(request: SignedInRequest, id: int) -> FileResponse:
    """The whole tree as JSON, which `treeweb predict` and `treeweb rules` take."""
    stored = StoredTree.objects.get_for(request.user, id)
    return download(stored.document, f"{stored.name}.json")


@router.get("/{int:id}/words", response=ReportWords, url_name="report_words")
def get_report_words(request: SignedInRequest, id: int) -> ReportWords:
    """The title and the conclusion that the tree's reports carry."""
    tree = StoredTree.objects.get_for(request.user, id).tree
    return ReportWords(title=tree.title, conclusion=tree.conclusion)


@router.patch("/{int:id}/words", response=ReportWords, url_name="report_words")
def change_report_words(request: SignedInRequest, id: int, words: ReportWords) -> ReportWords:
    """They are saved with the tree, and the studio can undo it."""
    stored = StoredTree.objects.get_for(request.user, id, Access.EDIT)
    save_report_words(stored, words.title, words.conclusion)
    return get_report_words(request, id)


@router.get("/{int:id}/solution")
def get_solution(request: SignedInRequest, id: int) -> FileResponse:
    """The calculation at every node of a tree of textbook size, as a PDF."""
    return solution(request, id)


@router.get("/{int:id}/labels", response=Labels, url_name="tree_labels")
def get_labels(request: SignedInRequest, id: int) -> dict[str, Any]:
    """By column, what pages and reports show in place of its name and values."""
    settings = StoredTree.objects.get_for(request.user, id).tree.settings
    return msgspec.to_builtins(settings.captions or {})


@router.patch("/{int:id}/labels", response=Labels, url_name="tree_labels")
def change_labels(request: SignedInRequest, id: int, labels: Body[Labels]) -> dict[str, Any]:
    """Replaces those of the columns named. The studio can undo it."""
    stored = StoredTree.objects.get_for(request.user, id, Access.EDIT)
    typed = {name: Caption(each.label, each.values) for name, each in labels.items()}
    tree = with_captions(stored.tree, typed)
    stored.save_tree(stored.revision, tree, message("Changed the labels"))
    return get_labels(request, id)


@router.get("/{int:id}/rules")
def get_rules(
    request: SignedInRequest, id: int, format: Format = "json", dialect: DialectName = "sqlite"
) -> FileResponse:
    """Sentences follow the Accept-Language header."""
    stored = StoredTree.objects.get_for(request.user, id)
    options = ExportOptions(dialect=dialect, title=stored.name, for_excel=False)
    content = export_rules(tree_rules(stored.tree), format, options)
    return download(content, f"{stored.name}.{EXTENSIONS[format]}")
