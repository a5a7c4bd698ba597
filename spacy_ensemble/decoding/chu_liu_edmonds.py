import numpy as np

from spacy_ensemble.compiling import compiled


@compiled
def chu_liu_edmonds(scores: np.ndarray) -> np.ndarray:
    """The best tree of any shape, in O(n²) (Tarjan 1977).

    ROOT is offered only once all words are contracted into one node, which gives exactly
    one root at no extra cost (Gabow and Tarjan 1984).
    """
    n = len(scores)
    # A contracted cycle lives on in the row and column of one of its members, its slot.
    weight = scores[:, 1:].astype(np.float64)
    root_weight = scores[:, 0].astype(np.float64)
    arc = np.arange(n * n, dtype=np.int32).reshape(n, n)  # dependent * n + head, from 0
    root_arc = np.arange(n)
    alive = np.ones(n, np.bool_)
    node_in = np.arange(n)
    parent = np.full(2 * n, -1)
    entering = np.zeros(2 * n, np.int64)
    entering_weight = np.zeros(n)
    path = np.zeros(n, np.int64)
    place_on_path = np.full(n, -1)
    place_on_path[0] = 0
    depth, nodes, remaining = 0, n, n
    while remaining > 1:
        slot, best = path[depth], -1
        for head in range(n):
            if (
                alive[head]
                and head != slot
                and (best < 0 or weight[slot, head] > weight[slot, best])
            ):
                best = head
        entering[node_in[slot]] = arc[slot, best]
        entering_weight[slot] = weight[slot, best]
        if place_on_path[best] < 0:
            depth += 1
            path[depth], place_on_path[best] = best, depth
            continue
        cycle = path[place_on_path[best] : depth + 1]
        for member in cycle:
            parent[node_in[member]] = nodes
            root_weight[member] -= entering_weight[member]
            for other in range(n):
                weight[member, other] -= entering_weight[member]
        for member in cycle[1:]:
            alive[member] = False
            if root_weight[member] > root_weight[best]:
                root_weight[best], root_arc[best] = root_weight[member], root_arc[member]
            for other in range(n):
                if weight[member, other] > weight[best, other]:
                    weight[best, other], arc[best, other] = (
                        weight[member, other],
                        arc[member, other],
                    )
                if weight[other, member] > weight[other, best]:
                    weight[other, best], arc[other, best] = (
                        weight[other, member],
                        arc[other, member],
                    )
        node_in[best] = nodes
        nodes += 1
        remaining -= len(cycle) - 1
        depth = place_on_path[best]

    heads = np.zeros(n, np.int32)
    entered = np.zeros(2 * n, np.bool_)
    for node in range(nodes - 1, -1, -1):
        if entered[node]:
            continue
        if node == nodes - 1:
            word = root_arc[path[0]]
        else:
            word = entering[node] // n
            heads[word] = entering[node] % n + 1
        # This arc replaces the one inside each cycle on the way down to its word.
        while word != node:
            entered[word] = True
            word = parent[word]
    return heads
