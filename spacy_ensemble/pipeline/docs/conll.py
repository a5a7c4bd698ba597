"""CoNLL sentences to Docs, and Docs to CoNLL sentences."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import accumulate, chain, pairwise, repeat

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.vocab import Vocab

from spacy_ensemble.blending.votes import Vote
from spacy_ensemble.pipeline.docs.attributes import TAG_COLUMNS, read_column, write_column
from spacy_ensemble.pipeline.docs.building import doc_of_tokens
from spacy_ensemble.pipeline.docs.trees import read_tree, write_tree
from spacy_ensemble.pipeline.docs.words import Words
from spacy_ensemble.text.folding import written_form
from spacy_ensemble.text.source import Tokens
from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.sentence import BLANK, NO_SPACE, WIDTH, column_of, has_space_after

WORD_COLUMNS = (Column.LEMMA, *TAG_COLUMNS)


def blank_docs(
    vocab: Vocab, groups: Sequence[Sequence[Sentence]], texts: Sequence[str] | None = None
) -> Words:
    """A Doc for each group of sentences, with their words and boundaries and nothing else.

    `texts` are the Docs' exact texts: their tokens in order, with only whitespace around them.
    """
    words = Words(list(map(partial(_blank_doc, vocab), groups, texts or repeat(None))))
    is_start = np.zeros(len(words), bool)
    is_start[np.cumsum([0, *(len(sentence) for group in groups for sentence in group)])[:-1]] = True
    words.decide_sentences(is_start)
    words.write_sentences()
    return words


def annotated_docs(
    vocab: Vocab, groups: Sequence[Sequence[Sentence]], texts: Sequence[str] | None = None
) -> Words:
    """As `blank_docs`, with the trees, tags and lemmas."""
    words = blank_docs(vocab, groups, texts)
    sentences = list(chain.from_iterable(groups))
    for column in WORD_COLUMNS:
        write_column(words, column, column_of(sentences, column))
    write_tree(words, Vote.from_sentences(sentences), with_confidence=False)
    return words


def sentences_of(words: Words, tree: Vote | None = None) -> list[Sentence]:
    """The Docs' words, tags and lemmas with `tree`, or with their own parse."""
    tree = read_tree(words) if tree is None else tree
    # Columns are written for all the sentences at once, which is several times as fast.
    joined = Sentence([BLANK] * (WIDTH * len(words)))
    joined[Column.ID] = map(str, (np.arange(1, len(words) + 1) - words.sentence_starts).tolist())
    joined[Column.FORM] = _as_cells(words.forms)
    for column in WORD_COLUMNS:
        cells = read_column(words, column)
        joined[column] = _as_cells(cells) if column == Column.LEMMA else cells
    joined.set_tree(tree.tree_heads, tree.tree_labels)
    joined[Column.MISC] = [BLANK if space else NO_SPACE for space in words.spaces.tolist()]
    bounds = [0, *words.lengths.cumsum().tolist()]
    rows = list(_multiword_rows(words, joined))
    sentences = [Sentence(joined.cells[a * WIDTH : b * WIDTH]) for a, b in pairwise(bounds)]
    for first, size, text, misc in rows:
        number = bisect_right(bounds, first) - 1
        place = first - bounds[number]
        row = [f"{place + 1}-{place + size}", text, *[BLANK] * (WIDTH - 3), misc]
        sentences[number].extra_rows.append((place, row))
    return sentences


def _as_cells(texts: list[str]) -> list[str]:
    cells = {text: written_form(text) or BLANK for text in set(texts)}
    return list(map(cells.__getitem__, texts))


def _multiword_rows(words: Words, joined: Sentence) -> Iterator[tuple[int, int, str, str]]:
    """The first word, size, text and MISC of each multiword token. It takes MISC from its words."""
    edges = np.flatnonzero(np.diff(words.continues_token, append=False)).reshape(-1, 2)
    for first, last in edges.tolist():
        tokens = range(words.tokens[first], words.tokens[last] + 1)
        text = written_form("".join(words.token(number).text for number in tokens))
        if " " not in text:  # CoNLL-U allows none there
            cells = slice(first * WIDTH + Column.MISC, (last + 1) * WIDTH, WIDTH)
            yield first, last + 1 - first, text, joined.cells[cells][-1]
            joined.cells[cells] = [BLANK] * (last + 1 - first)
        elif len(tokens) == 1:
            joined.cells[first * WIDTH + Column.MISC : last * WIDTH : WIDTH] = [BLANK] * (
                last - first
            )


def _blank_doc(vocab: Vocab, sentences: Sequence[Sentence], text: str | None) -> Doc:
    forms = column_of(sentences, Column.FORM)
    is_plain = not (
        any(sentence.extra_rows for sentence in sentences) or any(map(str.isspace, forms))
    )
    if is_plain and text is None:
        return Doc(vocab, forms, list(map(has_space_after, column_of(sentences, Column.MISC))))
    tokens, parts, end = Tokens([], []), [], 0
    for sentence in sentences:
        forms = sentence.forms
        for token in sentence.tokens():
            start = end if text is None else text.index(token.text, end)
            words = forms[token.start : token.end]
            if "".join(words) != token.text or any(map(str.isspace, words)):
                tokens.words[len(tokens.starts)], words = tuple(words), [token.text]
            tokens.continuing += range(len(tokens.starts) + 1, len(tokens.starts) + len(words))
            cuts = list(accumulate(map(len, words), initial=start))
            tokens.starts += cuts[:-1]
            tokens.ends += cuts[1:]
            parts.append(token.text + " " * token.space_after)
            end = cuts[-1] + (token.space_after and text is None)
    return doc_of_tokens(vocab, "".join(parts) if text is None else text, tokens)


def sentence_of_tokens(nlp: Language, tokens: Sequence[str]) -> Sentence:
    """The tokens stay as they are, but the multiword ones among them get their words."""
    if not hasattr(nlp.tokenizer, "split_words"):
        return Sentence.from_forms(_as_cells(list(tokens)))
    words = Words([nlp.tokenizer.split_words(tokens)])
    words.decide_sentences(np.zeros(len(words), bool))
    (sentence,) = sentences_of(words)
    last = (
        sentence.extra_rows[-1][1]
        if words.continues_token[-1] and sentence.extra_rows
        else sentence.cells
    )
    last[-1] = BLANK  # MISC, since the line's end is a space
    return sentence


def sentences_by_doc(words: Words, tree: Vote | None = None) -> list[list[Sentence]]:
    sentences = sentences_of(words, tree)
    firsts = (words.lengths.cumsum() - words.lengths).searchsorted(words.offsets).tolist()
    return [sentences[start:end] for start, end in pairwise(firsts)]
