"""Cost-complexity pruning for every price of a leaf at once."""

import heapq

import numpy as np

from treeweb.engine.compiling import allocating_kernel


@allocating_kernel
def collapse_prices(parents: np.ndarray, saving: np.ndarray, added: np.ndarray) -> np.ndarray:
    """For each node, the price of a leaf at which its split no longer pays; 0 for a leaf.

    A split saves `saving` and adds `added` leaves. The best-paying split either hangs under one
    that is already priced, and has its price, or can only stand and fall with its parent.
    """
    saving, added = saving.copy(), added.copy()
    price, group = np.full(len(parents), -1.0), np.arange(len(parents))
    heap = [(-saving[i] / added[i], i) for i in range(len(parents)) if added[i] > 0]
    heapq.heapify(heap)
    while heap:
        key, node = heapq.heappop(heap)
        if group[node] != node or price[node] >= 0 or key != -saving[node] / added[node]:
            continue
        above = parents[node]
        while above >= 0 and group[above] != above:
            group[above] = group[group[above]]
            above = group[above]
        if above < 0 or price[above] >= 0:
            price[node] = -key if above < 0 else min(-key, price[above])
        else:
            group[node] = above
            saving[above] += saving[node]
            added[above] += added[node]
            heapq.heappush(heap, (-saving[above] / added[above], above))
    for node in range(len(parents)):
        price[node] = max(price[group[node]], 0.0)
    return price
