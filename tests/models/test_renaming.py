import numpy as np
import pytest

from spacy_ensemble.models.encoding.renaming import Renaming
from spacy_ensemble.models.inputs import Inputs, Targets
from spacy_ensemble.models.word_features import WordTypes

TAGS = "PROPN\t_\tNumber=Sing", "NOUN\t_\tGender=Fem|Number=Sing", "NOUN\t_\tNumber=Plur"


@pytest.mark.parametrize(
    ("text", "tags", "renamed"),
    [
        ("Anna Smith bell dogs", [0, 0, 1, 2], "Anna Bell bell dogs"),
        ("bell NATO jo Smith", [1, 0, 0, -1], "bell NATO jo Smith"),
        ("dogs Smith", [2, 0], "dogs Smith"),
        ("Die Anna Glocke", [-1, 0, 1], "Die Anna Glocke"),
    ],
)
def test_a_name_inside_a_sentence_becomes_a_noun_that_fits(text, tags, renamed):
    forms = text.split()
    inputs = Inputs(np.array([len(forms)]), WordTypes(forms), np.arange(len(forms)))
    assert Renaming(1, TAGS)(inputs, Targets(None, np.array(tags), None)).forms == renamed.split()
    assert inputs.forms == text.split()
