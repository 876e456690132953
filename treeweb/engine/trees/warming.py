"""The parts of `training.warm_up` that can be compiled side by side, each in a process."""

import numpy as np

from treeweb.engine.splits.kernels.growth import split_node
from treeweb.engine.splits.kernels.partition import partition_columns
from treeweb.engine.splits.kernels.structures import CUT, NO_SPLIT
from treeweb.engine.splits.policy import make_policy
from treeweb.engine.splits.search import rank_splits
from treeweb.engine.splits.workspace import SplitWorkspace
from treeweb.engine.trees.sampling import make_sample
from treeweb.engine.trees.settings import Aim, Settings
from treeweb.engine.trees.training import train, warm_up_table

_CLASSES = Settings("class", ("many",), method="cart", set_aside=0.25)


def search() -> None:
    """The longest chain: the split search, and then the loop of growth that calls it."""
    sample = make_sample(warm_up_table(), _CLASSES)
    rank_splits(sample, sample.train_rows)


def all_but_the_search() -> None:
    """What else a profile and a default tree need. No split is found, so none is searched for."""
    table = warm_up_table()
    sample = make_sample(table, _CLASSES)
    workspace = SplitWorkspace(sample, sample.train_rows, make_policy([CUT], np.ones(2)))
    root, scratch, columns = workspace.roots(), workspace.scratch(len(table)), workspace.priority
    scratch.best["gain"] = NO_SPLIT
    split_node(workspace.columns, workspace.facts, workspace.policy, root, 0, columns, scratch)
    partition_columns(workspace.columns, root, 0, columns[:0].copy(), scratch)
    aims: dict[str, Aim] = {"class": "classes", "many": "number"}
    for target, aim in aims.items():
        settings = Settings(target, ("few",), aim=aim, method="cart", min_samples_leaf=len(table))
        train(make_sample(table, settings), settings)


def chaid() -> None:
    settings = Settings("class", ("few", "label"), method="chaid")
    train(make_sample(warm_up_table(), settings), settings)
