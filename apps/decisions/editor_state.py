"""What the editor shows. It lives in the address, so it survives a reload."""

from dataclasses import dataclass
from typing import Self
from urllib.parse import urlencode

from django.http import QueryDict

from treeweb.engine.decisions.modelling.model import Model


@dataclass(frozen=True)
class EditorState:
    """Node ids. `branch` picks the page of a long list of branches."""

    node: int
    shows_values: bool = False
    branch: int | None = None
    copied: int | None = None
    folded: frozenset[int] = frozenset()
    opened: frozenset[int] = frozenset()

    @classmethod
    def read(cls, model: Model, query: QueryDict) -> Self:
        """Ids that the model does not have, as after an undo, are passed over."""
        known = {str(node_id): node_id for node_id in model.positions}

        def several(name: str) -> frozenset[int]:
            return frozenset(known[text] for text in query.getlist(name) if text in known)

        return cls(
            node=known.get(query.get("node", ""), model.nodes[0].id),
            shows_values=query.get("panel") == "values",
            branch=known.get(query.get("branch", "")),
            copied=known.get(query.get("copied", "")),
            folded=several("fold"),
            opened=several("open"),
        )

    @property
    def query(self) -> str:
        fields = {
            "node": self.node,
            "panel": "values" if self.shows_values else None,
            "branch": self.branch,
            "copied": self.copied,
            "fold": sorted(self.folded),
            "open": sorted(self.opened),
        }
        return urlencode({name: v for name, v in fields.items() if v is not None}, doseq=True)
