import pickle

from spacy_ensemble.text import recent
from spacy_ensemble.text.recent import Recent


def recall(memory, words):
    """The words in capitals, and those that had to be worked out."""
    asked = []

    def find(places):
        asked.extend(words[place] for place in places)
        return map(str.upper, asked)

    return memory.recall(words, find), asked


def test_each_word_is_worked_out_once():
    memory = Recent()
    assert recall(memory, ["a", "b"]) == (["A", "B"], ["a", "b"])
    assert recall(memory, ["b", "c"]) == (["B", "C"], ["c"])
    assert recall(pickle.loads(pickle.dumps(memory)), ["b"]) == (["B"], ["b"])


def test_it_forgets_when_words_are_many_or_long(monkeypatch):
    monkeypatch.setattr(recent, "_MOST_ENTRIES", 3)
    monkeypatch.setattr(recent, "_MOST_CHARACTERS", 100)
    for words in (list("abcd"), ["a", "x" * 100]):
        memory = Recent()
        assert recall(memory, words)[0] == list(map(str.upper, words))
        assert recall(memory, ["a"])[1] == ["a"]
