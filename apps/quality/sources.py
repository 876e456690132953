"""The sets of rows on which a stored tree can be judged."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.quality.models import CrossValidation, settings_key
from apps.scoring.models import ScoredFile
from apps.trees.models import StoredTree
from treeweb.engine.progress import Progress, no_progress
from treeweb.engine.trees.quality.cross_validation import FEWEST_ROWS, cross_validate
from treeweb.engine.trees.quality.evaluation import (
    AnyEvaluation,
    captioned,
    stored_evaluation,
    training_evaluation,
)
from treeweb.engine.trees.tree import Tree

FILES_OFFERED = 5
UNASKED_ROWS = 2_000
UNASKED_CELLS = 100_000


@dataclass(frozen=True)
class Source:
    """`key` names it in an address."""

    key: str
    label: str
    evaluate: Callable[[], AnyEvaluation]
    file: ScoredFile | None = None


def cross_validation_of(stored: StoredTree) -> CrossValidation | None:
    if stored.hand_edited:
        return None
    key = settings_key(stored.tree.settings)
    if found := CrossValidation.objects.filter(tree=stored, settings_key=key).first():
        found.tree = stored  # It is loaded already.
    return found


def awaits_test(stored: StoredTree) -> bool:
    """Whether the tree has no test yet, and is small enough to be cross-validated unasked."""
    tree = stored.tree
    return (
        stored.dataset_version_id is not None
        and not tree.hand_edited
        and not tree.root.aside_rows
        and tree.target.cases(tree.root.train) >= FEWEST_ROWS
        and tree.root.rows <= UNASKED_ROWS
        and tree.root.rows * len(tree.columns) <= UNASKED_CELLS
        and cross_validation_of(stored) is None
    )


def best_evaluation(stored: StoredTree, progress: Progress = no_progress) -> AnyEvaluation:
    """Set-aside rows, else cross-validation, run now if it is awaited, else the training rows."""
    if awaits_test(stored):
        validated = cross_validate(stored.sample(), stored.tree.settings, progress)
        CrossValidation.keep(stored, validated)
    evaluation = stored_evaluation(stored.tree)
    kept = None if evaluation.is_test else cross_validation_of(stored)
    return captioned(kept.evaluation, stored.tree) if kept else evaluation


def sources_of(user: User, stored: StoredTree, wanted: str = "") -> list[Source]:
    """Tests first, the training rows last. An older file is listed when it is the one wanted."""
    tree, sources = stored.tree, []
    if tree.root.aside_rows:
        sources.append(Source("set-aside", _("Set-aside rows"), lambda: stored_evaluation(tree)))
    if validated := cross_validation_of(stored):
        sources.append(
            Source(
                "cross-validation",
                _("Cross-validation"),
                lambda: captioned(validated.evaluation, tree),
            )
        )
    files = map(
        partial(_file_source, tree), ScoredFile.objects.tests_of(user, stored).defer("document")
    )
    sources += [file for i, file in enumerate(files) if i < FILES_OFFERED or file.key == wanted]
    return [*sources, Source("training", _("Training rows"), lambda: training_evaluation(tree))]


def chosen_source(sources: list[Source], wanted: str) -> Source:
    return next((source for source in sources if source.key == wanted), sources[0])


def _file_source(tree: Tree, file: ScoredFile) -> Source:
    def evaluate() -> AnyEvaluation:
        assert file.summary.tested is not None
        return captioned(file.summary.tested, tree)

    return Source(f"file-{file.pk}", file.name, evaluate, file)
