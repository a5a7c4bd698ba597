"""The parsers that no preset uses."""

import pytest
import spacy
from spacy.training import Example
from toy import toy_treebank

from spacy_ensemble.pipeline.docs.conll import annotated_docs, blank_docs

SMALL = {"@architectures": "spacy_ensemble.Encoder.v1", "depth": 1, "width": 30, "dropout": 0.0}
LINEAR = {"features": [], "table_bits": 16}


@pytest.mark.parametrize(
    ("architecture", "settings"),
    [
        ("LinearGraph", LINEAR | {"decoder": "rearrange"}),
        ("LinearTransition", LINEAR | {"beam_width": 4, "reverse": True}),
        ("Transition", {"tok2vec": SMALL, "hide": "s0L", "features": "extended"}),
    ],
)
def test_it_learns_and_parses_the_same_alone_and_in_a_batch(architecture, settings):
    spacy.util.fix_random_seed(0)
    nlp, groups = spacy.blank("en"), [[sentence] for sentence in toy_treebank(20)]
    model = {"@architectures": f"spacy_ensemble.{architecture}.v1", **settings}
    nlp.add_pipe("graph_parser", config={"model": model})
    gold = annotated_docs(nlp.vocab, groups).docs
    examples = list(map(Example, blank_docs(nlp.vocab, groups).docs, gold))
    optimizer = nlp.initialize(lambda: examples)
    optimizer.learn_rate = 0.02
    for _ in range(25):
        nlp.update(examples, sgd=optimizer)

    def arcs(docs):
        return [(token.head.i, token.dep_) for doc in docs for token in doc]

    together = arcs(nlp.pipe(blank_docs(nlp.vocab, groups).docs))
    assert together == arcs(map(nlp, blank_docs(nlp.vocab, groups).docs))
    right = [found == wanted for found, wanted in zip(together, arcs(gold), strict=True)]
    assert sum(right) / len(right) > 0.9
