"""The studio for one request: the whole page, or the parts of it that have changed."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

from django.http import HttpResponse, QueryDict
from django.shortcuts import render
from django.urls import reverse
from django_htmx.http import replace_url

from apps.accounts.access import Access
from apps.accounts.requests import SignedInRequest
from apps.datasets.models import Dataset
from apps.trees.models import StoredTree
from apps.trees.studio import overview
from apps.trees.studio.amounts import amounts_form
from apps.trees.studio.cut_chart import chart_context, cuts_json
from apps.trees.studio.describing import Description
from apps.trees.studio.draft import Draft
from apps.trees.studio.growth import GrowForm, growing_jobs
from apps.trees.studio.node_panel import node_context
from apps.trees.studio.rounding import rounding_context
from apps.trees.studio.sampling import sampling_context, sampling_jobs
from apps.trees.studio.staleness import NODE_GONE, branch_fingerprint
from apps.trees.studio.state import State, chosen_layout, whole_number
from apps.trees.studio.working import working_context
from treeweb.engine.errors import InputError
from treeweb.engine.exports.shading import Scale
from treeweb.engine.rules.wording import path_text
from treeweb.engine.splits.sample import Sample

PARTS = frozenset({"picture", "panel", "score"})
ROUTES = ("studio", "edit")
EDITING_PANELS = ("draft", "grow", "describe", "rounding", "amounts")


@dataclass
class Studio:
    request: SignedInRequest
    stored: StoredTree
    data: QueryDict
    state: State

    @classmethod
    def load(cls, request: SignedInRequest, pk: int, need: Access = Access.VIEW) -> Self:
        trees = StoredTree.objects.select_related("dataset_version")
        stored = trees.get_for(request.user, pk, need)
        data = request.POST if request.method == "POST" else request.GET
        return cls(request, stored, data, State.read(stored, data))

    @cached_property
    def dataset(self) -> Dataset | None:
        return self.stored.dataset_for(self.request.user)

    @property
    def editable(self) -> bool:
        return self.stored.can_edit and self.dataset is not None

    @property
    def has_history(self) -> bool:
        """Undo and versions need no rows, so they outlive the dataset."""
        return self.editable or (self.stored.can_edit and self.stored.dataset_version is None)

    @cached_property
    def sample(self) -> Sample:
        """Raises InputError, with the reason, for a user who may not see the rows."""
        stored, node_id = self.stored, self.state.node.id
        return stored.sample(node_id) if self.dataset else stored.sample_for(self.request.user)

    def has_lost(self, field: str) -> bool:
        """Whether the request's "node" or "focus" is one that the tree no longer has."""
        number = whole_number(self.data.get(field))
        return number is not None and number not in self.state.grown.by_id

    def insist_on(self, field: str) -> Self:
        """For an answer that would mislead if it were about the root instead."""
        if self.has_lost(field):
            raise InputError(NODE_GONE.template)
        return self

    def follow_change(self, panel: str = "node") -> None:
        """Carry the view over to the tree as it is stored now."""
        state = State.read(self.stored, self.data, before=self.state.grown)
        self.state = replace(state, panel=panel)

    def context(self) -> dict[str, Any]:
        return {
            "stored": self.stored,
            "tree": self.state.tree,
            "node": self.state.node,
            "state": self.state,
            "dataset": self.dataset,
            "editable": self.editable,
            "has_history": self.has_history,
            "has_categories": any(each.kind == "category" for each in self.state.tree.columns),
            "urls": {name: reverse(f"trees:{name}", args=[self.stored.pk]) for name in ROUTES},
        }

    def page(self) -> HttpResponse:
        context, user = self._parts(PARTS), self.request.user
        context["jobs"] = growing_jobs(user, self.stored)
        if self.stored.large_version:
            context["jobs"] += dict.fromkeys(
                [*context.get("started", ()), *sampling_jobs(user, self.stored)]
            )
        return render(self.request, "trees/studio.html", context)

    def parts(self, parts: Collection[str] = PARTS, status: int = 200, **more: Any) -> HttpResponse:
        """Out-of-band replacements for htmx, and the address that shows the same."""
        context = self._parts(parts) | more
        context["jobs"] = [*more.get("jobs", ()), *context.get("started", ())]
        response = render(self.request, "trees/studio/parts.html", context, status=status)
        return replace_url(response, f"{self.stored.get_absolute_url()}?{self.state.query}")

    def _parts(self, parts: Collection[str]) -> dict[str, Any]:
        context: dict[str, Any] = {"parts": parts}
        if "picture" in parts:
            context["chosen_layout"] = chosen = chosen_layout(self.request)
            self.state = self.state.settled(self.data.get("unfold") == "all", chosen)
            tree, focus = self.state.tree, self.state.focus
            context |= overview.picture_context(self.state)
            context |= {"legend": overview.legend(tree), "scale": Scale.of(tree)}
            context["focus_path"] = "" if focus is tree.root else path_text(tree, focus.id)
            context["warnings"] = overview.tree_warnings(self.state.grown)
            context |= overview.next_step(tree) if self.dataset else {}
        if "score" in parts and (change := self.stored.last_change):
            effects = overview.change_effects(change, self.stored.summary)
            context |= {"change": change, "effects": effects}
        if "panel" in parts:
            if self.state.panel in EDITING_PANELS and not self.editable:
                self.state = replace(self.state, panel="node")
            shares_rules = self.stored.summary["rules"] < self.stored.summary["leaves"]
            context |= node_context(self.state, shares_rules) | self._panel()
            context["seen"] = branch_fingerprint(self.state.grown, self.state.node.id)
        if self.stored.large_version and self.editable:
            context |= sampling_context(self.request.user, self.stored, self.state.node.id)
        return self.context() | context

    def _panel(self) -> dict[str, Any]:
        tree, node = self.state.tree, self.state.node
        posted = self.data if self.request.method == "POST" else None
        match self.state.panel:
            case "draft":
                context = self.draft_context()
                draft = context["draft"]
                return context | {"chart": None if draft.by_groups else chart_context(draft)}
            case "working":
                return working_context(self.state, self.sample if self.dataset else None)
            case "rounding":
                return rounding_context(self.state, self.sample, self.data)
            case "amounts":
                return amounts_form(tree, self.sample, posted)
            case "grow":
                return {"form": GrowForm(tree, posted)}
            case "describe":
                stored = Description(node.name, node.note)
                return {"typed": Description.posted(node, posted) if posted else stored}
        return {}

    def draft_context(self) -> dict[str, Any]:
        draft = Draft(self.state, self.sample, self.data)
        context = draft.context()
        if "preview" in context and not draft.by_groups:
            context["cuts_json"] = cuts_json(draft)
        tree, node = self.state.tree, self.state.node
        fresh = self.request.method == "GET"
        return context | {
            "has_subtrees": len(tree.subtree(node.id)) > 1 + len(node.children),
            "keep": draft.changes_own_split if fresh else "keep" in self.data,
        }
