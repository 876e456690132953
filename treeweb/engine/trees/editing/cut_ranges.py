"""How far a cut can move and do about as well."""

import math
from dataclasses import dataclass

import numpy as np

from treeweb.engine.splits.chaid import effective_share
from treeweb.engine.splits.flat import branches_of
from treeweb.engine.splits.sample import Sample
from treeweb.engine.splits.split import CutSplit
from treeweb.engine.splits.thresholds import cuts_between, upper_edge
from treeweb.engine.trees.editing.scores import NO_GAIN, gains

# A moved cut may lose the first share of its gain. Where luck explains more, up to the second.
_SMALL_LOSS, _LARGEST_LOSS = 0.05, 0.25
# Chi-square with one degree of freedom stays under this 19 times in 20.
_LUCK = 3.84


@dataclass(frozen=True)
class CutRange:
    """Every cut above `below` and up to `above` does about as well as `cut`.

    `low` and `high` are the first and the last of them that part different rows, as round numbers.
    """

    cut: float
    below: float
    above: float
    low: float
    high: float

    def __contains__(self, cut: float) -> bool:
        return self.below < cut <= self.above


def cut_sums(
    sample: Sample, rows: np.ndarray, split: CutSplit, index: int = 0
) -> tuple[np.ndarray, np.ndarray]:
    """The values on both sides of one of the split's cuts, and the sums of those two branches
    (values - 1, 2, classes or 3) for a cut after each value. Blanks stay in their branch."""
    rows = rows[np.isin(branches_of(sample.table, split, rows), (index, index + 1))]
    values, codes = np.unique(sample.table[split.column].data[rows], return_inverse=True)
    values = values[~np.isnan(values)]
    sums = sample.cross_sums(codes, len(values) + 1, rows)
    left = sums[:-2].cumsum(axis=0) + sums[-1] * (split.blank_branch == index)
    return values, np.stack([left, sums.sum(axis=0) - left], axis=1)


def cut_range(sample: Sample, rows: np.ndarray, split: CutSplit, index: int) -> CutRange | None:
    """Judged on the rows of the two branches beside the cut. None if one of them has no values."""
    cut, is_number = split.cuts[index], sample.number is not None
    values, sides = cut_sums(sample, rows, split, index)
    place = int(np.count_nonzero(values < cut)) - 1
    if not 0 <= place < len(sides):
        return None
    found = gains(sides, is_number)
    size = effective_share(sample, rows) * float(sample.sizes(sides[0]).sum())
    luck = _LUCK / size * (1 - found[place] if is_number else 1 / (2 * math.log(2)))
    allowed = np.clip(luck, _SMALL_LOSS * found[place], _LARGEST_LOSS * found[place])
    worse = np.flatnonzero(found < found[place] - allowed - NO_GAIN)
    first, last = worse[worse < place].max(initial=-1), worse[worse > place].min(initial=len(found))
    ends = np.array([first + 1, last - 1])
    below, above = upper_edge(values[ends]), values[ends + 1].astype(float)
    low, high = cuts_between(below, above, sample.table[split.column].kind == "date").tolist()
    # The text of a float32 is the number that was in the file.
    top = float(str(values[ends[1] + 1]))
    return CutRange(cut, float(below[0]), top, min(low, cut), max(high, cut))
