from functools import lru_cache
from typing import Any, Self

from django.urls import reverse

from apps.accounts.models import User
from apps.history.models import Revisioned
from treeweb.engine.decisions.modelling.figures import Problem
from treeweb.engine.decisions.modelling.model import Model, dump_model, load_model
from treeweb.engine.decisions.modelling.naming import branch_name
from treeweb.engine.decisions.solving.evaluation import Evaluation, assess
from treeweb.engine.i18n import Message, current_language


@lru_cache(maxsize=8)
def _assessed(document: str, language: str) -> tuple[Model, Evaluation | None, list[Problem]]:
    """Results hold words, hence the language in the key."""
    model = load_model(document)
    return model, *assess(model)


def _summary(document: str) -> dict[str, Any]:
    model, evaluation, _problems = _assessed(document, current_language())
    if evaluation is None:
        return {"nodes": len(model.nodes), "is_draft": True}
    best = [branch_name(model, branch) for branch in evaluation.solution.best.get(0, [])[:3]]
    return {"nodes": len(model.nodes), "best": best, "worth": evaluation.worth()}


class DecisionModel(Revisioned):
    class Meta:
        ordering = ["-updated"]

    def get_absolute_url(self) -> str:
        return reverse("decisions:editor", args=[self.pk])

    @classmethod
    def store(cls, owner: User, name: str, model: Model) -> Self:
        document, name = dump_model(model).decode(), cls.unused_name(owner, name)
        return cls.objects.create(
            owner=owner, name=name, document=document, summary=_summary(document)
        )

    @property
    def model(self) -> Model:
        return _assessed(self.document, current_language())[0]

    @property
    def evaluation(self) -> Evaluation | None:
        """None for a draft, which has `problems` instead."""
        return _assessed(self.document, current_language())[1]

    @property
    def problems(self) -> list[Problem]:
        return _assessed(self.document, current_language())[2]

    def save_model(self, revision: int, model: Model, what: Message) -> None:
        document = dump_model(model).decode()
        self.commit(revision, document, what, _summary(document))
