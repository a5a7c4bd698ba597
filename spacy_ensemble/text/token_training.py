"""Learns where a treebank departs from the usual tokens."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from spacy_ensemble.text.boundaries import INSIDE, OPEN, TOKEN, WORD, parts_of, situations_and_marks
from spacy_ensemble.text.character_context import ATTRIBUTES, KnownWords, places_in_words
from spacy_ensemble.text.characters import (
    LETTER,
    LOWER,
    NUMBER,
    UPPER,
    describe_characters,
    in_one_case,
)
from spacy_ensemble.text.contractions import Contractions, Piece, Spelling
from spacy_ensemble.text.folding import fold
from spacy_ensemble.text.layout import NO_GAP, PARAGRAPH, SPACE_GAP
from spacy_ensemble.text.reading import BETWEEN_PARAGRAPHS
from spacy_ensemble.text.rules import Rules
from spacy_ensemble.text.running_text import RunningText
from spacy_ensemble.text.tokens import FORMAT_1_TEMPLATES, TokenModel
from spacy_ensemble.text.windows import GENTLE, Classifier, Schedule
from spacy_ensemble.text.word_list import FOLDS, WordList

_TEMPLATES = f"""{FORMAT_1_TEMPLATES}
    char-2&family-1 char-1&family char&family-1 char+1&family char-2&char-1 char&char+1
    char-2&char char-1&char+1 family-2&family-1&family&family+1 run_before&family
    run_before&char&kind+1&kind+2 run_before-1&char-1&run_after char&run_after+1&head
    ending&starting&across across&family-1&family ending&char starting&char-1
    ending_tag&starting_tag&across ending_tag&ending&char starting_tag&starting&char-1
    across-1&across&across+1 starting-1&starting&ending&ending+1 starting-2&starting-1&starting
    ending&ending+1&ending+2 head&rest&whole head&run_after rest&run_before whole&char-1&char
    rest&char-1&head rest+1&char&head head-1&char-1&rest head&char&rest+1&kind+1
    ending-1&starting+1&across ending-1&ending&starting&starting+1&across ending_tag&ending
    ending-1&across-1&starting+1&across+1&across ending_tag-1&ending-1&ending&across
    starting_tag+1&starting+1&starting&across starting_tag&starting char-1&ending-1&starting
    char&starting+1&ending"""
# With these, the next word's tag tells "its a shame" from "its roots".
_FOR_TYPOS = """
    run_after&whole&whole+3 run_after&whole&kind+1&whole+3 run_before&run_after&whole+3
    run_before&run_after&char+2&whole+3 run_before&run_after&kind+2&whole+3"""
_LEAST_SHARE_TYPOS = 0.1  # of a treebank's cuts between letters
_DOUBT = 2.0  # against such cuts then, since most texts have fewer typos
_SCHEDULE = Schedule(epochs=6, rate=0.08, dropout=0.25)
_WHITESPACE = {NO_GAP: "", SPACE_GAP: " ", PARAGRAPH: BETWEEN_PARAGRAPHS}
_LEAST_HOSTS = 10  # a word that starts this many different multiword tokens is a prefix
_MOST_REPEATS = 3  # of a place in a word where nothing ever happens
_SHARE_IN_ONE_CASE = 0.2
_LEAST_SHARE_CUT = 0.1
_UNSEEN_COUNT, _USUAL_COUNT = 0.05, 4  # added to the times that a situation has shown a mark


def train_tokenizer(
    text: RunningText, abbreviations: Iterable[str] = (), start_from: TokenModel | None = None
) -> TokenModel:
    """`abbreviations` are the language's. A model to start from changes gently."""
    folded, marks, pieces, bounds = _marked_text(text)
    known, held_out = WordList.learn(text)
    rules = Rules.learn(folded, marks, abbreviations, known)
    contractions = Contractions.learn(pieces, known, held_out)
    characters = describe_characters(folded)
    situations, usual = situations_and_marks(characters)
    usual = usual[:-1]
    is_unusual = marks != usual
    before, after, is_spaced = parts_of(situations)
    cuts = situations[is_unusual & (before == LETTER) & (after == LETTER) & ~is_spaced]
    has_typos = len(text.joined_typos) > _LEAST_SHARE_TYPOS * len(cuts) > 0
    templates, schedule = _TEMPLATES + _FOR_TYPOS * has_typos, _SCHEDULE
    classifier = Classifier.untrained(templates, ATTRIBUTES, 3)
    was_open = cut_places = np.zeros(0, np.int64)
    if start_from is not None:
        classifier, schedule, was_open = (
            start_from.classifier,
            GENTLE,
            np.asarray(start_from.open_situations),
        )
        cut_places = start_from.cut_places
        rules, held_out = start_from.rules, [start_from.known] * FOLDS
        known = start_from.known.joined_with(known)
        contractions = start_from.contractions.joined_with(contractions)

    ruled = np.full(len(marks) + 1, OPEN)
    rules.apply(folded, ruled, known)
    in_number = is_spaced & (before == NUMBER) & (after == NUMBER)  # only a rule may join these
    is_free = (ruled[:-1] == OPEN) & (situations > 0) & ~in_number
    open_situations = np.union1d(was_open, situations[is_free & is_unusual])
    positions = np.flatnonzero(is_free & np.isin(situations, open_situations))
    priors = np.zeros((len(open_situations), 3), np.float32)
    if start_from is not None:
        priors[open_situations.searchsorted(was_open)] = start_from.priors
    if len(positions):
        items, positions, places = _examples(characters, positions, is_unusual, bounds, held_out)
        in_word = np.isin(before, (LETTER, NUMBER)) & np.isin(after, (LETTER, NUMBER))
        found, slips = _cuts_in_words(items, np.flatnonzero(in_word & ~is_spaced), is_unusual)
        cut_places = np.union1d(cut_places, found)
        is_kept = ~np.isin(positions, slips[before[slips] == after[slips]])  # units are open-ended
        positions, places = positions[is_kept], places[is_kept]
        rows, answers = open_situations.searchsorted(situations[positions]), marks[positions]
        counts = np.full(priors.shape, _UNSEEN_COUNT)
        np.add.at(counts, (rows, answers), 1)
        counts[rows, usual[positions]] += _USUAL_COUNT
        is_new = ~np.isin(open_situations, was_open)
        priors[is_new] = np.log(counts / counts.sum(axis=1, keepdims=True))[is_new]
        classifier = classifier.trained(items, places, answers, schedule, priors=priors[rows])
        priors[is_new & np.isin(open_situations, cuts), TOKEN:] -= _DOUBT * has_typos
    return TokenModel(classifier, open_situations, priors, rules, known, contractions, cut_places)


def _cuts_in_words(
    items: np.ndarray, positions: np.ndarray, is_unusual: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The places where words are usually cut, and the positions of slips, as "dogs" for "dog's".

    A slip is a cut that the word seldom has, or has once while other words seldom lose that part.
    """
    is_cut = is_unusual[positions]
    places, first, words, counts = np.unique(
        places_in_words(items, positions),
        return_index=True,
        return_inverse=True,
        return_counts=True,
    )
    cuts = np.bincount(words, is_cut, len(places))
    is_regular = np.zeros(len(places), bool)
    for attributes in (("run_after", "head"), ("run_before", "rest")):
        part, tag_of_rest = items[positions[first, None], list(map(ATTRIBUTES.index, attributes))].T
        parts = np.unique(part, return_inverse=True)[1]
        lost, could_be_lost = (np.bincount(parts, n > 0)[parts] for n in (cuts, cuts + tag_of_rest))
        is_regular |= (lost > 1) & (lost >= _LEAST_SHARE_CUT * could_be_lost)
    is_usual = np.where(cuts == 1, is_regular & (counts <= 2), cuts >= _LEAST_SHARE_CUT * counts)
    return places[is_usual], positions[is_cut & ~is_usual[words]]


def _examples(
    characters: np.ndarray,
    positions: np.ndarray,
    is_unusual: np.ndarray,
    bounds: list[int],
    held_out: Sequence[WordList],
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The text's items and those of copies in one case; each example's character and item."""
    searchable = KnownWords.of(held_out[0])
    items = np.vstack([
        replace(searchable, tags=others.traits[:, 0].copy()).describe(characters[start:end])
        for (start, end), others in zip(pairwise(bounds), held_out, strict=True)
    ])  # fmt: skip
    columns = [ATTRIBUTES.index("chunk_before"), ATTRIBUTES.index("chunk_after")]
    keys = items[positions[:, None], columns].copy().view(np.uint64)[:, 0]
    _, groups, counts = np.unique(keys, return_inverse=True, return_counts=True)
    is_eventful = np.bincount(groups, is_unusual[positions]) > 0
    rng = np.random.default_rng(0)
    chance = np.where(is_eventful, 1, _MOST_REPEATS / counts)[groups]
    positions = positions[rng.random(len(positions)) < chance]
    copies, chosen, places = [items], [positions], [positions]
    for kind in (LOWER, UPPER):
        first = int(rng.random() * (1 - _SHARE_IN_ONE_CASE) * len(items))
        stretch = slice(first, first + int(_SHARE_IN_ONE_CASE * len(items)))
        chosen.append(positions[(positions >= stretch.start) & (positions < stretch.stop)])
        places.append(chosen[-1] - first + sum(map(len, copies)))
        copies.append(in_one_case(items[stretch], kind))
    return np.vstack(copies), np.concatenate(chosen), np.concatenate(places)


def _marked_text(text: RunningText) -> tuple[str, np.ndarray, list[list[Piece]], list[int]]:
    """The folded text, its marks, each fold's pieces, and where the folds meet."""
    folded = cache(fold)
    words = [folded(form).lower() for form in text.forms]
    tokens = [(folded(token), tuple(words[start:end])) for token, start, end in text.tokens]
    hosts = defaultdict(set)
    for token, spelling in tokens:
        if len(spelling) > 1 and "".join(spelling) == token.lower():
            for word in spelling[:-1]:
                hosts[word].add(token)
    prefixes = {word for word, found in hosts.items() if len(found) >= _LEAST_HOSTS}
    pieces_of = cache(lambda token, spelling: _pieces(token.lower(), spelling, prefixes))

    # A missing space that gives a word, as in "everyday", would teach it to cut that word.
    known = set(filter(str.isalpha, words))
    unmarked = {word for word in text.joined_typos if words[word - 1] + words[word] in known}

    folds, gaps = text.folds(FOLDS).tolist(), text.gaps.tolist()
    pieces: list[list[Piece]] = [[] for _ in range(FOLDS)]
    parts, marks, size, sizes = [], {}, 0, np.zeros(FOLDS + 1, int)
    for (token, spelling), (_, start, end) in zip(tokens, text.tokens, strict=True):
        found = pieces_of(token, spelling)
        pieces[folds[start]] += found
        marks[size], cut = INSIDE if start in unmarked else TOKEN, len(token)
        for piece in found[:0:-1]:  # from the end, since a first İ is longer in lower case
            cut -= len(piece.text)
            marks[size + max(cut, 1)] = WORD
        parts.append(token + _WHITESPACE[gaps[end - 1]])
        size += len(parts[-1])
        sizes[folds[start] + 1] = size
    table = np.zeros(size, np.int64)
    table[list(marks)] = list(marks.values())
    return "".join(parts), table, pieces, np.maximum.accumulate(sizes).tolist()


def _pieces(token: str, words: Spelling, prefixes: set[str]) -> list[Piece]:
    """Words that are simply joined are pieces. Otherwise only prefixes come off."""
    if "".join(words) == token:
        return [Piece(word, place > 0, (word,)) for place, word in enumerate(words)]
    pieces: list[Piece] = []
    while len(words) > 1 and words[0] in prefixes and token[:-1].startswith(words[0]):
        pieces.append(Piece(words[0], bool(pieces), words[:1]))
        token, words = token[len(words[0]) :], words[1:]
    return [*pieces, Piece(token, bool(pieces), words)]
