"""Evaluating a decision model takes time in proportion to its nodes.

    python -m benchmarks.decisions

Timed from the stored JSON to the table of options, in CPU time. Exits with 1 if a node of the
large model costs over twice as much as one of the small; quadratic growth would cost ten times.
"""

import random
import sys
import time
from collections.abc import Callable

from benchmarks.common import fresh_seed, print_header, print_row
from treeweb.engine.decisions.modelling.model import (
    Criterion,
    Kind,
    Model,
    Node,
    dump_model,
    load_model,
)
from treeweb.engine.decisions.solving.evaluation import evaluate

SIZES = (1_000, 10_000)
CRITERIA: tuple[Criterion, ...] = ("expected_value", "utility", "worst_case", "risk_adjusted")
# Given a node's number, its parent's.
SHAPES: dict[str, Callable[[int], int]] = {
    "bushy": lambda node: (node - 1) // 3,
    "deep": lambda node: (node - 1) // 2 * 2,
    "wide": lambda node: 0 if node % 3 == 1 else node - (node - 1) % 3,
}


def build(size: int, parent_of: Callable[[int], int], rng: random.Random) -> tuple[Node, ...]:
    """Decisions and chances alternate, with fresh payoffs and probabilities on every branch."""
    children: list[list[int]] = [[] for _ in range(size)]
    for node in range(1, size):
        children[parent_of(node)].append(node)
    nodes = [Node(0, "decision")]
    for node in range(1, size):
        parent = nodes[parent_of(node)]
        siblings = children[parent.id]
        inner: Kind = "chance" if parent.kind == "decision" else "decision"
        share = "rest" if node == siblings[-1] else f"{rng.random() / len(siblings):.6f}"
        payoff = f"{rng.uniform(-100, 100):.4f}"
        kind = inner if children[node] else "end"
        nodes.append(Node(node, kind, parent.id, f"Branch {node}", share, payoff))
    return tuple(nodes)


def seconds(size: int, shape: str, criterion: Criterion, rng: random.Random) -> float:
    times = []
    for _ in range(5):
        nodes = build(size, SHAPES[shape], rng)
        document = dump_model(Model(criterion=criterion, risk_tolerance="50", nodes=nodes))
        start = time.process_time()
        options = evaluate(load_model(document)).options
        times.append(time.process_time() - start)
        assert any(option.is_best for option in options)
    return min(times)


def main() -> int:
    rng = random.Random(fresh_seed())
    print_header(["shape", "criterion", *(f"{size:,} nodes, ms" for size in SIZES), "ratio"])
    ratios = []
    for shape in SHAPES:
        for criterion in CRITERIA:
            small, large = (seconds(size, shape, criterion, rng) for size in SIZES)
            ratios.append(large / small)
            print_row(shape, criterion, 1000 * small, 1000 * large, ratios[-1])
    return int(max(ratios) > 2 * SIZES[1] / SIZES[0])


if __name__ == "__main__":
    sys.exit(main())
