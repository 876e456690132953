"""The training methods as pages name them."""

from django.utils.translation import gettext_lazy as _

METHOD_NAMES = {
    "auto": _("Automatic"),
    "cart": "CART",
    "c45": "C4.5",
    "id3": "ID3",
    "threshold-id3": _("ID3 with thresholds"),
}
