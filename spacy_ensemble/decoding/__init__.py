"""Tree decoders, compiled with numba.

Each takes `scores[i, head]`, the score of attaching word `i + 1` to `head`, as an array of
`n` by `n + 1`, and returns the heads of a tree with exactly one word on ROOT.
"""

from spacy_ensemble.decoding.batch import DECODERS, decode, decode_padded, decode_sparse

__all__ = ["DECODERS", "decode", "decode_padded", "decode_sparse"]
