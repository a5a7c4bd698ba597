"""A tiny made-up language that a small parser learns in seconds, and random trees."""

import random

from spacy_ensemble.treebank import NO_HEAD, Column, Sentence
from spacy_ensemble.treebank.topology import find_fault, non_projective_arcs

NOUNS = ["man", "dog", "cat", "park", "book", "telescope", "house", "bird"]
VERBS = {"saw": "see", "likes": "like", "finds": "find", "walked": "walk"}
# Its multiword tokens: spelled otherwise, and shorter than their words.
CONTRACTIONS = {("of", "the"): "ov", ("at", "the"): "à"}
# Settings that make the presets train quickly.
QUICK = ["--epochs", "12", "--jobs", "1"]


def toy_sentence(rng, number):
    words = []  # form, lemma, UPOS, features, the head's entry, label

    def add(form, upos, head, label, lemma=None, feats="_"):
        words.append([form, lemma or form, upos, feats, head, label])
        return words[-1]

    def phrase(head, label, preposition=None):
        start = len(words)
        if preposition:
            add(preposition, "ADP", None, "case")
        add("the", "DET", None, "det")
        if rng.random() < 0.3:
            add(rng.choice(["old", "big"]), "ADJ", None, "amod")
        noun, plural = rng.choice(NOUNS), rng.random() < 0.3
        feats = "Number=Plur" if plural else "Number=Sing"
        own = add(noun + "s" * plural, "NOUN", head, label, noun, feats)
        for word in words[start:-1]:
            word[4] = own
        return own

    form = rng.choice(list(VERBS))
    verb = [form, VERBS[form], "VERB", "_", None, "root"]
    subject = add("I", "PRON", verb, "nsubj") if rng.random() < 0.3 else phrase(verb, "nsubj")
    words.append(verb)
    thing = phrase(verb, "obj")
    if rng.random() < 0.3:
        phrase(thing, "nmod:poss", "of")
    if rng.random() < 0.5:
        phrase(verb, "obl", rng.choice(["with", "at"]))
    if rng.random() < 0.25:
        add("himself", "PRON", subject, "appos")  # crosses the root's arc
    add(".", "PUNCT", verb, "punct")
    words[0][0] = words[0][0].capitalize()

    sentence = Sentence.from_forms([word[0] for word in words])
    for column, place in ((Column.LEMMA, 1), (Column.UPOS, 2), (Column.FEATS, 3)):
        sentence[column] = [word[place] for word in words]
    sentence[Column.XPOS] = [word[2][:2] for word in words]
    numbers = {id(word): place for place, word in enumerate(words, 1)}
    sentence.set_tree([numbers.get(id(word[4]), 0) for word in words], [w[5] for w in words])
    sentence[Column.MISC] = ["_"] * (len(words) - 2) + ["SpaceAfter=No", "_"]
    for place, pair in enumerate(zip(sentence.forms, sentence.forms[1:], strict=False)):
        if pair in CONTRACTIONS:
            row = [f"{place + 1}-{place + 2}", CONTRACTIONS[pair], *"_" * 8]
            sentence.extra_rows.append((place, row))
    sentence.set_comment("sent_id", f"toy-{number}")
    sentence.set_comment("text", text_of([sentence]).strip())
    return sentence


def toy_treebank(size, seed=0):
    rng = random.Random(seed)
    return [toy_sentence(rng, number) for number in range(size)]


def text_of(sentences):
    return "".join(t.text + " " * t.space_after for own in sentences for t in own.tokens())


def random_heads(rng, size):
    """Any tree at all, so mostly with crossing arcs."""
    order = rng.sample(range(1, size + 1), size)
    heads = [0] * size
    for place, word in enumerate(order[1:], 1):
        heads[word - 1] = order[rng.randrange(max(0, place - rng.choice([1, size])), place)]
    return heads


def with_errors(sentences, rate, seed):
    """Copies as a parser might give them: no tags, and that share of arcs changed at random."""
    rng = random.Random(seed)
    copies = [sentence.copy() for sentence in sentences]
    for sentence in copies:
        heads, labels = sentence.heads, sentence.labels
        for word in range(len(heads)):
            if heads[word] and rng.random() < rate:
                heads[word] = rng.choice([h for h in range(1, len(heads) + 1) if h != word + 1])
                labels[word] = rng.choice([labels[word], "obj", "obl"])
        sentence.set_tree(heads, labels)
        for column in (Column.UPOS, Column.XPOS, Column.FEATS):
            sentence[column] = "_" * len(sentence)
    return copies


def is_tree(heads):
    return NO_HEAD not in heads and find_fault(heads) is None


def is_projective(heads):
    return not any(non_projective_arcs(heads))


def rows(*lines):
    """CoNLL text from rows with spaces between their columns."""
    return "".join((line if line[:1] == "#" else line.replace(" ", "\t")) + "\n" for line in lines)


def doc_parse(doc):
    return [(token.head.i, token.dep_) for token in doc]
