"""`treeweb decide`: evaluate a decision model."""

import argparse
import json
import unicodedata
from typing import Any

from msgspec.structs import replace

from treeweb.cli.reading_options import add_reading_options, reading_options, warn
from treeweb.engine.decisions import wording
from treeweb.engine.decisions.files import read_model
from treeweb.engine.decisions.information.value import Information, value_of_information
from treeweb.engine.decisions.modelling.fields import stored_number
from treeweb.engine.decisions.modelling.model import Model
from treeweb.engine.decisions.modelling.naming import path_name, tidy
from treeweb.engine.decisions.solving.evaluation import Evaluation, evaluate
from treeweb.engine.errors import InputError
from treeweb.engine.i18n import gettext as _
from treeweb.engine.rules.wording import one_line


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=_("a saved model, or a sheet of options"))
    add = parser.add_mutually_exclusive_group().add_argument
    add("--risk-tolerance", metavar="R", help=_("rank by exponential utility; below 0 seeks risk"))
    add("--risk-weight", metavar="W", help=_("rank by expected value − W × standard deviation"))
    add("--worst-case", action="store_true", help=_("rank by the worst case"))
    add("--expected-value", action="store_true", help=_("rank by expected value"))
    parser.add_argument("--json", action="store_true", help=_("print JSON"))
    add_reading_options(parser)


def run(arguments: argparse.Namespace) -> None:
    model, warnings = read_model(arguments.file, reading_options(arguments))
    for warning in warnings:
        warn(warning)
    evaluation = evaluate(_with_criterion(model, arguments))
    try:
        information = value_of_information(evaluation.figures)
    except InputError as error:
        information = None
        warn(error)
    if arguments.json:
        print(json.dumps(_summary(evaluation, information), ensure_ascii=False, indent=2))
    else:
        print("\n".join(_lines(evaluation, information)))


def _with_criterion(model: Model, arguments: argparse.Namespace) -> Model:
    if arguments.risk_tolerance is not None:
        tolerance = stored_number(arguments.risk_tolerance)
        return replace(model, criterion="utility", risk_tolerance=tolerance)
    if arguments.risk_weight is not None:
        weight = stored_number(arguments.risk_weight)
        return replace(model, criterion="risk_adjusted", risk_weight=weight)
    if arguments.worst_case or arguments.expected_value:
        return replace(model, criterion="worst_case" if arguments.worst_case else "expected_value")
    return model


def _summary(evaluation: Evaluation, information: Information | None) -> dict[str, Any]:
    return {
        "best": [option.name for option in evaluation.options if option.is_best],
        "evpi": tidy(information.evpi) if information else None,
        "options": [
            {
                "name": option.name,
                "expected_value": tidy(option.expected_value),
                "std_dev": tidy(option.std_dev),
                "certainty_equivalent": tidy(option.certainty_equivalent),
            }
            for option in evaluation.options
        ],
        "tests": [
            {
                "name": path_name(evaluation.model, test.position),
                "worth": tidy(test.worth),
                "cost": tidy(test.cost),
                "net": tidy(test.net),
            }
            for test in (information.tests if information else [])
        ],
    }


def _terminal_width(text: str) -> int:
    return sum(2 if unicodedata.east_asian_width(character) in "WF" else 1 for character in text)


def _lines(evaluation: Evaluation, information: Information | None) -> list[str]:
    options = evaluation.options
    names = [_("Option"), *(one_line(option.name) + " *" * option.is_best for option in options)]
    width = max(map(_terminal_width, names))
    table = [name + " " * (width - _terminal_width(name)) for name in names]
    for column in wording.option_columns(evaluation, options):
        cells = [column.title, *column.texts]
        width = max(map(len, cells))
        table = [f"{row}  {cell:>{width}}" for row, cell in zip(table, cells, strict=True)]
    above = [wording.verdict(evaluation), wording.criterion_sentence(evaluation), ""]
    below = ["", *wording.policy(evaluation)]
    if information:
        below += ["", *wording.test_sentences(information)]
        below += wording.information_sentences(information, evaluation.figures.sign)
        below += wording.information_assumptions(information)
    return [*map(one_line, above), *table, *map(one_line, below)]
