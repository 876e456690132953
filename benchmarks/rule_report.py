"""A whole report on 2,000 rules, beside typst setting the bare table of those rules.

python -m benchmarks.rule_report
"""

import json
import time

import typst
from msgspec.structs import replace

from benchmarks.common import fresh_seed, print_header, print_row, synthetic_frame
from treeweb.engine.exports.rule_formats import EXTENSIONS, export_rules
from treeweb.engine.rules.extraction import tree_rules
from treeweb.engine.rules.rule import RuleSet
from treeweb.engine.rules.wording import Wording
from treeweb.engine.tables.frames import table_of
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Settings
from treeweb.engine.trees.training import train

RULES = 2_000
ROUNDS = 3
BARE_TABLE = b"""
#set text(size: 9pt)
#table(columns: (auto, 1fr, auto, auto, auto, auto, auto), ..json(bytes(sys.inputs.rows)).flatten())
"""


def rules_of_size(rules: int, seed: int) -> RuleSet:
    table = table_of(synthetic_frame(30 * rules, seed=seed))
    settings = Settings("target", tuple(table.names[:-1]), method="cart", prune=False)
    return tree_rules(train(make_sample(table, settings), replace(settings, max_rules=rules)))


def bare_table(rule_set: RuleSet) -> str:
    wording = Wording(rule_set.tree)
    rows = []
    for rule in rule_set.rules:
        figures = rule_set.figures(rule)
        numbers = (f"{n:.3f}" for n in (figures.confidence, figures.lower_bound, figures.lift))
        premise = wording.premise(rule.conditions)
        label = rule_set.tree.target.prediction(rule)
        rows.append([str(rule.number), premise, label, str(rule.rows), *numbers])
    return json.dumps(rows)


def seconds(work, *arguments, **options) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def main() -> None:
    seed = fresh_seed()
    # Starts the helpers that draw charts and lay out trees, as a running server has.
    export_rules(rules_of_size(20, seed), "pdf")
    print_header(["Rules", "Report (s)", "Bare table (s)", "Ratio (goal: 2 or less)"])
    for round in range(1, ROUNDS + 1):
        # A new tree each time: typst remembers what it has set.
        rule_set = rules_of_size(RULES, seed + round)
        bare = seconds(typst.compile, BARE_TABLE, sys_inputs={"rows": bare_table(rule_set)})
        ours = seconds(export_rules, rule_set, "pdf")
        print_row(len(rule_set.rules), ours, bare, ours / bare)
    print_header([f"Format, {len(rule_set.rules)} rules", "Seconds"])
    for format in (format for format in EXTENSIONS if format != "pdf"):
        print_row(format, seconds(export_rules, rule_set, format))


if __name__ == "__main__":
    main()
