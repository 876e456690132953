"""Decision models for tests, and answers for them found by brute force."""

import itertools
import math

from treeweb.engine.decisions.modelling.model import Builder, Model, Node


def decision(*branches, name=""):
    """Each branch is (label, payoff, what follows); the last may be left out."""
    return "decision", name, [(label, "", *rest) for label, *rest in branches]


def chance(*branches, name=""):
    """Each branch is (label, probability, payoff, what follows)."""
    return "chance", name, list(branches)


def model_of(root, **settings):
    nodes = []

    def add(parent, label, probability, payoff, follows=("end", "", [])):
        kind, name, branches = follows
        node = Node(len(nodes), kind, parent, label, str(probability), str(payoff), name)
        nodes.append(node)
        for branch in branches:
            add(node.id, *branch)

    add(None, "", "", "", root)
    return Model(nodes=tuple(nodes), **settings)


def launch(odds=(0.3, 0.4, 0.3), name="", less=0, outcomes=("High", "Fair", "Low")):
    payoffs = (payoff - less for payoff in (500, 100, -400))
    return chance(*zip(outcomes, odds, payoffs, strict=True), name=name)


def market_test(good=(0.54, 0.4, 0.06), bad=(0.06, 0.4, 0.54), labels=("Launch",) * 3, **sales):
    """Launch or not, or first a test for 20. Perfect information is worth 120, the test 73."""
    test = chance(
        ("Good", 0.5, 0, decision((labels[1], 0, launch(good, **sales)), ("Stop", 0))),
        ("Bad", 0.5, 0, decision((labels[2], 0, launch(bad, **sales)), ("Stop", 0))),
    )
    return model_of(decision((labels[0], 0, launch(**sales)), ("Stop", 0), ("Test", -20, test)))


def random_model(rng, depth=3, **settings):
    """Small whole payoffs and some impossible outcomes, so that ties are common."""

    def grow(levels, kind=None):
        kind = kind or (rng.choice(["decision", "chance", "chance", "end"]) if levels else "end")
        if kind == "end":
            return "end", "", []
        weights = [rng.randint(0, 4) for _ in range(rng.randint(0, 2))] + [rng.randint(1, 4)]
        shares = [f"{weight}/{sum(weights)}" if kind == "chance" else "" for weight in weights]
        step = rng.choice([1, 10])
        branches = [
            (f"b{i}", share, step * rng.randint(-4, 4), grow(levels - 1))
            for i, share in enumerate(shares)
        ]
        return kind, "", branches

    return model_of(grow(depth, "decision"), **settings)


def chain(stages, **settings):
    """Stop, or gamble and decide again: as deep as a tree of its size can be."""
    tree, stage = Builder(), 0
    for _ in range(stages):
        tree.add(stage, "end", "Stop")
        gamble = tree.add(stage, "chance", "Go on")
        tree.add(gamble, "end", "Lose", probability="0.01", payoff="-10")
        stage = tree.add(gamble, "decision", "Win", probability="rest", payoff="1")
    tree.add(stage, "end", "Stop")
    return Model(nodes=tuple(tree.nodes), **settings)


def strategies(figures, position=0):
    """Every strategy, as (branches chosen, [(probability, total gain)])."""
    children, gain = figures.model.children[position], figures.gains[position]
    if not children:
        return [(set(), [(1.0, gain)])]
    if figures.model.kinds[position] == "decision":
        return [
            (taken | {child}, [(p, total + gain) for p, total in lottery])
            for child in children
            for taken, lottery in strategies(figures, child)
        ]
    possible = [child for child in children if figures.probabilities[child] > 0]
    return [
        (
            set().union(*(taken for taken, _ in parts)),
            [
                (figures.probabilities[child] * p, total + gain)
                for child, (_, lottery) in zip(possible, parts, strict=True)
                for p, total in lottery
            ],
        )
        for parts in itertools.product(*(strategies(figures, child) for child in possible))
    ]


def score(figures, lottery):
    """The model's criterion, straight from its definition."""
    mean = sum(p * total for p, total in lottery)
    match figures.model.criterion:
        case "utility":
            r = figures.risk_tolerance
            return -r * math.log(sum(p * math.exp(-total / r) for p, total in lottery))
        case "worst_case":
            return min(total for _, total in lottery)
        case "risk_adjusted":
            variance = sum(p * (total - mean) ** 2 for p, total in lottery)
            return mean - figures.risk_weight * math.sqrt(variance)
    return mean
