"""Works on a review page as a person does."""

from spacy_ensemble.treebank import Column
from spacy_ensemble.treebank.checked import checked
from spacy_ensemble.treebank.conll import sentences_in

WORDS = "I saw men with hats"
HIGH = "2/nsubj 0/root 2/obj 5/case 2/obl"
LOW = "2/nsubj 0/root 2/obj 5/case 3/nmod"


def arcs_of(sentence):
    """As `head/label`, with a star on those that are checked."""
    arcs = zip(sentence[Column.HEAD], sentence.labels, checked(sentence, Column.HEAD), strict=True)
    return " ".join(f"{head}/{label}{'*' * is_checked}" for head, label, is_checked in arcs)


class Reviewer:
    def __init__(self, page):
        self.page = page

    def __getitem__(self, name):
        return self.page.text_content(f"#{name}")

    def press(self, keys):
        for key in keys.split():
            self.page.keyboard.press(key)

    def type(self, text):
        self.page.keyboard.type(text)

    def click(self, name):
        self.page.click(f"#{name}")

    def select(self, word, place="text"):
        self.page.click(f'#{place} .word[data-word="{word}"]')

    def pick_head(self, word, place="text"):
        self.click("pickHead")
        self.select(word, place)

    def enter(self, field, text):
        self.page.fill(f"#{field}", text)
        self.press("Enter")

    def download(self):
        with self.page.expect_download() as started:
            self.press("Control+s")
        return started.value.path().read_bytes().decode()

    def save_as(self, path):
        path.write_bytes(self.download().encode())
        return path

    def sentences(self):
        return list(sentences_in(self.download(), "download"))

    def arcs(self):
        return " | ".join(map(arcs_of, self.sentences()))
