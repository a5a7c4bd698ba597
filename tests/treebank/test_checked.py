from spacy_ensemble.treebank import Column, Sentence
from spacy_ensemble.treebank.checked import checked, has_checks


def test_each_column_has_its_mark_and_an_open_head_is_never_checked():
    sentence = Sentence.from_forms(["a", "b", "c", "d"])
    sentence.set_tree([0, 1, -1, 1], ["root", "obj", "_", "obj"])
    assert not has_checks(sentence)
    assert checked(sentence, Column.HEAD) == [False] * 4
    sentence[Column.MISC] = [
        "X=1|Checked=Arc,Lemma",
        "Checked=Upos",
        "Checked=Arc",
        "UnChecked=Arc",
    ]
    assert checked(sentence, Column.HEAD) == [True, False, False, False]
    assert checked(sentence, Column.DEPREL) == checked(sentence, Column.LEMMA)
    assert checked(sentence, Column.UPOS) == [False, True, False, False]
    assert checked(sentence, Column.FEATS) == [False] * 4
