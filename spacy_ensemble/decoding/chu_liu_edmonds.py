import numpy as np

from spacy_ensemble.compiling import deferred, in_place

_NONE = -1


def chu_liu_edmonds(scores: np.ndarray) -> np.ndarray:
    """The best tree of any shape, in O(n²) (Tarjan 1977).

    ROOT is offered only once all words are contracted into one node, which gives exactly
    one root at no extra cost (Gabow and Tarjan 1984).
    """
    n = len(scores)
    heads = np.empty(n, np.int32)
    arcs = np.arange(scores.size, dtype=np.int32).reshape(scores.shape)
    _contract_and_expand(scores.astype(np.float64), arcs, np.full((5, 2 * n), _NONE), heads)
    return heads


@deferred
def _contract_and_expand(
    weight: np.ndarray, arc: np.ndarray, table: np.ndarray, heads: np.ndarray
) -> None:
    """A contracted cycle lives on in the row and column of one of its members, its slot."""
    n = len(heads)
    node_in, path, place_on_path = table[0], table[1], table[2]  # of slots
    parent, entering = table[3], table[4]  # of nodes: words, then cycles
    for slot in range(n):
        node_in[slot] = slot
    path[0] = place_on_path[0] = depth = 0
    nodes = n
    while True:
        slot, best = path[depth], _NONE
        for head in range(n):
            if node_in[head] != _NONE and head != slot:  # noqa: SIM102
                if best == _NONE or weight[slot, head + 1] > weight[slot, best + 1]:
                    best = head
        entering[node_in[slot]] = arc[slot, best + 1]  # from ROOT, once no other node is left
        if best == _NONE:
            break
        gain = weight[slot, best + 1]
        for head in range(n + 1):
            weight[slot, head] -= gain
        if place_on_path[best] == _NONE:
            depth += 1
            path[depth], place_on_path[best] = best, depth
            continue
        while path[depth] != best:
            _merge(weight, arc, path[depth], best)
            parent[node_in[path[depth]]], node_in[path[depth]] = nodes, _NONE
            depth -= 1
        parent[node_in[best]], node_in[best] = nodes, nodes
        nodes += 1

    for node in range(nodes - 1, -1, -1):
        if entering[node] != _NONE:
            word = entering[node] // (n + 1)
            heads[word] = entering[node] - word * (n + 1)
            # This arc replaces the one inside each cycle on the way down to its word.
            while word != node:
                entering[word], word = _NONE, parent[word]


@in_place
def _merge(weight: np.ndarray, arc: np.ndarray, member: int, slot: int) -> None:
    """`slot` takes those of `member`'s arcs, in and out, that beat its own."""
    for head in range(len(weight) + 1):
        if weight[member, head] > weight[slot, head]:
            weight[slot, head], arc[slot, head] = weight[member, head], arc[member, head]
    for word in range(len(weight)):
        if weight[word, member + 1] > weight[word, slot + 1]:
            weight[word, slot + 1] = weight[word, member + 1]
            arc[word, slot + 1] = arc[word, member + 1]
