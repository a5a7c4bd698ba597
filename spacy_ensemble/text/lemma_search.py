"""Finds the edits that may lead from unknown words to their lemmas."""

from collections.abc import Iterator
from itertools import accumulate, chain

import numpy as np

from spacy_ensemble.compiling import deferred, in_place
from spacy_ensemble.text.checksums import EMPTY, hash_of, row_of, with_character, with_text
from spacy_ensemble.text.hash_index import HashIndex
from spacy_ensemble.text.lemma_rules import ANY, EditTables, commonest
from spacy_ensemble.text.windows import hash_strings

# Of a word: where it lies in the text, its part of speech, and the hash of a hidden lemma.
START, END, COLUMN, HIDDEN = range(4)
# Of an edit: the text from STEM to CUT stays, and gains that from ADDITION to ADDITION_END.
# SEEN and COMMON count the words that show it: with the same part of speech, and in all.
WORD, STEM, CUT, ADDITION, ADDITION_END, SEEN, COMMON, _IS_GUESS = range(8)
ALL_TAGS = 0  # the column of totals

_NEVER, _IF_KNOWN, _ALWAYS = range(3)  # when an addition is tried: if it gives a known lemma
_FIRST, _AFTER, _COUNT, _WHEN = range(4)  # of an entry in a list of additions
_BARE, _JOINT = 1, 0x10FFFF  # the list with only "", and the mark of lists for a lost letter
_LONGEST_ENDING = 24
_LEAST_ADDED = 4  # words that gain letters and lose none are mostly typos
_LEAST_SHARE = 0.02  # of an ending's additions; rarer ones must lead to a known lemma
_LEAST_EXPLAINED = 3  # letters of a known lemma that rules out wild guesses
_SHORT_STEM = 2  # it leads only to lemmas with the same part of speech
_ZERO, _NINE = map(ord, "09")


class EditIndex:
    """`EditTables` that compiled code can search. Each text must start with `additions`."""

    def __init__(self, tables: EditTables) -> None:
        self._is_agglutinating = tables.is_agglutinating
        self._columns = {upos: n for n, upos in enumerate(dict.fromkeys([ANY, *tables.endings]))}
        self.lemmas = HashIndex(hash_strings(list(tables.lemmas)))
        tags = tables.lemmas.values()
        rows = np.arange(1, len(tags) + 1).repeat(np.fromiter(map(len, tags), int))
        columns = np.fromiter(map(self._columns.__getitem__, chain(*tags)), int)
        self.counts = np.zeros((len(tags) + 1, len(self._columns) + 1), np.int32)  # of forms
        self.counts[rows, columns] = np.fromiter(chain(*map(dict.values, tags)), int)
        self.counts[:, ALL_TAGS] = self.counts.sum(axis=1)

        keys, lists = zip(("", [("", 0, _ALWAYS)]), *self._lists(tables), strict=True)
        additions = dict.fromkeys(addition for addition, _, _ in chain(*lists))
        starts = accumulate((len(addition) + 1 for addition in additions), initial=0)
        place = dict(zip(additions, starts, strict=False))
        self.additions = " ".join([*additions, ""])
        self._keys = HashIndex(hash_strings(keys))
        self._bounds = np.cumsum([0, 0, *map(len, lists)])
        self._entries = np.array(
            [(place[text], place[text] + len(text), n, when) for text, n, when in chain(*lists)]
        )

    def column(self, upos: str) -> int:
        return self._columns.get(upos, len(self._columns))

    def search(self, text: np.ndarray, words: np.ndarray, stems: np.ndarray) -> np.ndarray:
        """Edits for each pair of a word and the start of its stem. Some may come twice.

        Endings that a part of speech never had lead to unknown lemmas only if no known one fits.
        One form of a HIDDEN lemma does not count.
        """
        lists = self._keys.slots, self._bounds, self._entries, self._is_agglutinating
        is_explained, room, count = np.zeros(len(words), bool), 0, 32 * len(stems)
        while count > room:
            room, edits = count, np.empty((count, _IS_GUESS + 1), np.int64)
            lemmas = self.lemmas.slots, self.counts
            count = _search(text, words, stems, *lemmas, *lists, edits, is_explained)
        edits = edits[:count]
        is_guess = edits[:, _IS_GUESS] > 0
        guesses = edits[is_guess & ~is_explained[edits[:, WORD]]]
        return np.concatenate([edits[~is_guess], guesses])[:, :_IS_GUESS]

    def _lists(self, tables: EditTables) -> Iterator[tuple[str, list[tuple[str, int, int]]]]:
        """What may replace an ending: by part of speech, in all, and by its first letter alone."""
        for upos, endings in tables.endings.items():
            for ending, counts in endings.items():
                if upos == ANY:
                    tried = {"", *commonest(counts, 2), *tables.joints.get(ending[:1], ())}
                    whens = [_IF_KNOWN if text in tried else _NEVER for text in counts]
                else:
                    least = max(_LEAST_SHARE * sum(counts.values()), 0 if ending else _LEAST_ADDED)
                    rare = _IF_KNOWN if ending else _NEVER
                    whens = [_ALWAYS if count > least else rare for count in counts.values()]
                entries = zip(counts, counts.values(), whens, strict=True)
                yield chr(self._columns[upos]) + ending, list(entries)
        # Elsewhere, an edit that no word shows finds lemmas by chance: "sow" for "seceded".
        for letter, additions in tables.joints.items() if self._is_agglutinating else ():
            yield chr(_JOINT) + letter, [(text, 0, _IF_KNOWN) for text in additions]


@deferred
def _search(
    text: np.ndarray,
    words: np.ndarray,
    stems: np.ndarray,
    lemmas: np.ndarray,
    counts: np.ndarray,
    keys: np.ndarray,
    bounds: np.ndarray,
    entries: np.ndarray,
    is_agglutinating: bool,
    edits: np.ndarray,
    is_explained: np.ndarray,
) -> int:
    """Fills in the last two, as far as there is room, and returns how many edits there are."""
    count = 0
    for pair in range(len(stems)):
        word, start = stems[pair, 0], stems[pair, 1]
        end, column = words[word, END], words[word, COLUMN]
        for cut in range(
            end, start if start > end - _LONGEST_ENDING else end - _LONGEST_ENDING, -1
        ):
            bare = np.int64(_BARE if is_agglutinating or cut == end else 0)
            common = _list_for(ALL_TAGS, text, cut, end, keys)
            if not (bare or common):
                continue
            own = _list_for(column, text, cut, end, keys)
            if cut < end and _ZERO <= text[cut] <= _NINE and not own:
                break
            stem = with_text(EMPTY, text, start, cut)
            known_as = column if cut - words[word, START] <= _SHORT_STEM else ALL_TAGS
            for found in (bare, own, common, _list_for(_JOINT, text, cut, cut + (cut < end), keys)):
                for entry in range(bounds[found], bounds[found + 1]):
                    first, after = entries[entry, _FIRST], entries[entry, _AFTER]
                    if entries[entry, _WHEN] == _NEVER:
                        continue
                    lemma = with_text(stem, text, first, after)
                    row = row_of(lemma, lemmas)
                    if entries[entry, _WHEN] == _IF_KNOWN and not counts[row, known_as]:
                        continue
                    is_known = counts[row, column] > (hash_of(lemma) == words[word, HIDDEN])
                    if is_known and cut - start + after - first >= _LEAST_EXPLAINED:
                        is_explained[word] = True
                    if count < len(edits):
                        seen = _count(first, own, bounds, entries)
                        edits[count, WORD], edits[count, STEM], edits[count, CUT] = word, start, cut
                        edits[count, ADDITION], edits[count, ADDITION_END] = first, after
                        edits[count, SEEN] = seen
                        edits[count, COMMON] = _count(first, common, bounds, entries)
                        edits[count, _IS_GUESS] = row == 0 and seen == 0 and cut < end
                    count += 1
    return count


@in_place
def _list_for(mark: int, text: np.ndarray, start: int, end: int, keys: np.ndarray) -> np.int64:
    return row_of(with_text(with_character(EMPTY, mark), text, start, end), keys)


@in_place
def _count(addition: int, found: int, bounds: np.ndarray, entries: np.ndarray) -> int:
    for entry in range(bounds[found], bounds[found + 1]):
        if entries[entry, _FIRST] == addition:
            return entries[entry, _COUNT]
    return 0
