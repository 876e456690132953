"""The samples that the first page offers."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

from django.utils.translation import gettext_lazy as _

if TYPE_CHECKING:
    from django.utils.functional import _StrOrPromise


@dataclass(frozen=True)
class Sample:
    file: str
    title: _StrOrPromise
    description: _StrOrPromise


SAMPLES = (
    Sample(
        "churn.csv",
        _("Which customers leave?"),
        _("4,000 made-up customers of an internet provider, with dates and blanks."),
    ),
    Sample(
        "computer-purchase.csv",
        _("Who buys a computer?"),
        _("14 households, in Vietnamese. Small enough to check by hand."),
    ),
    Sample(
        "transport.csv",
        _("Bus, motorbike or taxi?"),
        _("12 travellers and three outcomes, in Vietnamese."),
    ),
)
