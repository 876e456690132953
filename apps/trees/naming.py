"""The names of the training methods, and of the trees that they make."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

METHOD_NAMES = {
    "auto": _("Automatic"),
    "cart": "CART",
    "chaid": "CHAID",
    "c45": "C4.5",
    "id3": "ID3",
    "threshold-id3": _("ID3 with thresholds"),
}
_SEPARATOR = " · "


def marked_name(name: str, marks: Sequence[str]) -> str:
    """With what sets the tree apart: "Tree for Churn · balanced, at most 10 rules"."""
    return name + _SEPARATOR + ", ".join(marks) if marks else name


def unmarked_name(name: str) -> str:
    return name.rsplit(_SEPARATOR, 1)[0]
