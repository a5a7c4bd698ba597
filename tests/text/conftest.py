import pytest
import spacy
from toy import toy_treebank

from spacy_ensemble.experiments.training.text_components import learn_text_components
from spacy_ensemble.treebank import Column, Sentence


@pytest.fixture(scope="session")
def treebank():
    """Sentences from lines in which `|` joins two tokens and `du=de+le` is a multiword token.

    `_` stands for a space inside a word.
    """

    def sentence(line):
        tokens = [
            (token.replace("_", " "), place == chunk.count("|"))
            for chunk in line.split()
            for place, token in enumerate(chunk.split("|"))
            if token
        ]
        forms, misc, rows = [], [], []
        for token, has_space in tokens:
            text, _, words = token.partition("=")
            cell = "_" if has_space else "SpaceAfter=No"
            if words := words and words.split("+"):
                span = f"{len(forms) + 1}-{len(forms) + len(words)}"
                rows.append((len(forms), [span, text, *"_" * 7, cell]))
            forms += words or [text]
            misc += "_" * len(words) if words else [cell]
        made = Sentence.from_forms(forms)
        made[Column.MISC], made.extra_rows = misc, rows
        return made

    return lambda *lines, times=1: [sentence(line) for line in lines * times]


@pytest.fixture(scope="session")
def relearned_model(format_1_model, treebank, tmp_path_factory):
    """The stored toy networks with new text components, which also join words across spaces."""
    nlp, folder = spacy.load(format_1_model), tmp_path_factory.mktemp("relearned")
    extra = treebank("I don't=do+n't see 12_500 in New_York|.", "我们|在|北京|。", times=10)
    learn_text_components(nlp, toy_treebank(100) + extra, [], tokenizer="learned")
    nlp.to_disk(folder)
    return folder


@pytest.fixture
def relearned(relearned_model):
    return spacy.load(relearned_model)
