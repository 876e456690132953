"""Models to start from."""

from collections.abc import Callable
from importlib.resources import as_file, files
from typing import NamedTuple

from treeweb.engine.decisions.modelling.model import REST, Builder, Model, NamedValue, Node
from treeweb.engine.decisions.sheets.options import read_sheet
from treeweb.engine.i18n import gettext as _
from treeweb.engine.i18n import gettext_noop

INVESTMENT_SHEET = files("treeweb") / "samples" / "investment.csv"


def blank_model() -> Model:
    return Model(nodes=(Node(0, "decision"), Node(1, "end", 0), Node(2, "end", 0)))


def investment() -> Model:
    with as_file(INVESTMENT_SHEET) as path:
        return read_sheet(path)[0]


def wildcatter() -> Model:
    """Raiffa's oil wildcatter. The odds after the test follow from Bayes' rule, and are written
    as formulas so that they follow the named values too."""
    amounts = (_("Dry"), _("Wet"), _("Soaking"))
    pays = (_("Payoff if dry"), _("Payoff if wet"), _("Payoff if soaking"))
    dry, wet, soaking, fee = _("P dry"), _("P wet"), _("P soaking"), _("Test fee")
    tree = Builder(_("Test first?"))

    def drilling(parent: int, label: str, odds: list[str], probability: str = "") -> None:
        choice = tree.add(parent, "decision", label, name=_("Drill?"), probability=probability)
        well = tree.add(choice, "chance", _("Drill"), name=_("Oil"))
        for amount, chance, payoff in zip(amounts, odds, pays, strict=True):
            tree.add(well, "end", amount, probability=chance, payoff=payoff)
        tree.add(choice, "end", _("Do not drill"))

    test = tree.add(0, "chance", _("Test"), name=_("Seismic result"), payoff=f"-{fee}")
    for result, likelihoods in (
        (_("No structure"), (0.6, 0.3, 0.1)),
        (_("Open structure"), (0.3, 0.4, 0.4)),
        (_("Closed structure"), (0.1, 0.3, 0.5)),
    ):
        terms = [f"{p}*{prior}" for p, prior in zip(likelihoods, (dry, wet, soaking), strict=True)]
        total = " + ".join(terms)
        drilling(test, result, [*(f"{term}/({total})" for term in terms[:2]), REST], total)
    drilling(0, _("No test"), [dry, wet, soaking])
    values = (
        NamedValue(fee, "10", "0", "20"),
        NamedValue(dry, "0.5", "0.2", "0.7"),
        NamedValue(soaking, "0.2", "0.1", "0.3"),
        NamedValue(wet, f"1 - {dry} - {soaking}"),
        *map(NamedValue, pays, ("-70", "50", "200"), strict=True),
    )
    return Model(values=values, nodes=tuple(tree.nodes))


class Example(NamedTuple):
    """`title` and `summary` are translated where they are shown."""

    title: str
    summary: str
    build: Callable[[], Model]


EXAMPLES = {
    "investment": Example(
        gettext_noop("Three investments"),
        gettext_noop(
            "One choice between a vehicle, gold and shares. Each can gain or lose. In Vietnamese."
        ),
        investment,
    ),
    "wildcatter": Example(
        gettext_noop("Oil wildcatter"),
        gettext_noop("Two decisions in a row: pay for a test or not, then drill or not."),
        wildcatter,
    ),
}
