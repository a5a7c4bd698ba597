"""The `>` that a mail or a Markdown file puts before each line of a quotation."""

from collections.abc import Sequence

import numpy as np

from spacy_ensemble.text.layout import LINE, PARAGRAPH


def quote_marks(forms: Sequence[str], gaps: np.ndarray, ends: list[int]) -> list[tuple[int, int]]:
    """Where each run of them starts, and the word that it leads to. `ends` are the `line_ends`."""
    runs, word = [], 0
    for last in (-1, *ends[:-1]):
        if last >= word - 1 and forms[last + 1][0] == ">":
            word = last + 1
            while not forms[word].strip(">") and gaps[word] != PARAGRAPH:
                word += 1
            if word > last + 1 and forms[word].strip(">"):
                runs.append((last + 1, word))
    return runs


def without_marks(gaps: np.ndarray, runs: list[tuple[int, int]]) -> tuple[np.ndarray, np.ndarray]:
    """The other words and their gaps. A line that has only marks is a blank one."""
    is_kept, gaps = np.ones(len(gaps), bool), gaps.copy()
    for first, word in runs:
        is_kept[first:word] = False
        if first and LINE in gaps[first:word]:
            gaps[first - 1] = PARAGRAPH
    return is_kept.nonzero()[0], gaps[is_kept]
