"""Cost-complexity pruning for every alpha at once."""

import heapq

import numpy as np

from treeweb.engine.compiling import allocating_kernel


@allocating_kernel
def collapse_alphas(parents: np.ndarray, saving: np.ndarray, added: np.ndarray) -> np.ndarray:
    """For each node, the least alpha at which its split is pruned. All arrays are (nodes,).

    A node's split lowers the loss by `saving` and adds `added` leaves. Splits are taken from the
    highest ratio of the two down. If the parent has no alpha yet, it is the weaker link, and the
    split will be pruned with it: the two merge into a group, headed by the parent. Otherwise the
    ratio is the alpha of the split and of its group. A leaf's alpha is 0.
    """
    saving, added = saving.copy(), added.copy()
    alpha, group = np.full(len(parents), -1.0), np.arange(len(parents))
    heap = [(-saving[i] / added[i], i) for i in range(len(parents)) if added[i] > 0]
    heapq.heapify(heap)
    while heap:
        key, node = heapq.heappop(heap)
        if group[node] != node or alpha[node] >= 0 or key != -saving[node] / added[node]:
            continue
        above = parents[node]
        while above >= 0 and group[above] != above:
            group[above] = group[group[above]]
            above = group[above]
        if above < 0 or alpha[above] >= 0:
            alpha[node] = -key if above < 0 else min(-key, alpha[above])
        else:
            group[node] = above
            saving[above] += saving[node]
            added[above] += added[node]
            heapq.heappush(heap, (-saving[above] / added[above], above))
    for node in range(len(parents)):
        alpha[node] = max(alpha[group[node]], 0.0)
    return alpha
