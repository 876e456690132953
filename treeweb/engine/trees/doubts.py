"""The advice against columns that a tree uses all the same. It stays with the tree."""

from treeweb.engine.i18n import Message
from treeweb.engine.profiling.advice import advise
from treeweb.engine.splits.sample import Sample

# A split by a repeated or constant column is merely redundant; by one of these it misleads.
_MISLEADING = ("identifier", "name", "text", "leak")


def doubts_about(sample: Sample) -> dict[str, Message]:
    return {
        name: advice.reason
        for name, advice in advise(sample.table, sample.target).items()
        if name in sample.columns and advice.finding in _MISLEADING
    }
