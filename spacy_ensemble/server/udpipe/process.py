"""One call of `/process`: what it asks for, and its result."""

from collections.abc import Mapping, Sequence

from spacy_ensemble.errors import InputError
from spacy_ensemble.experiments.parsing.chunks import Item
from spacy_ensemble.experiments.parsing.texts import read_text
from spacy_ensemble.server.catalog import Served
from spacy_ensemble.server.udpipe.formats import options_in, read_words, writer_for
from spacy_ensemble.server.udpipe.spacing import mark_spacing
from spacy_ensemble.treebank import MAX_SENTENCE_WORDS, Column, Sentence
from spacy_ensemble.treebank.annotations import CONFIDENCE_KEY, TREE_CONFIDENCE_KEY
from spacy_ensemble.treebank.sentence import BLANK

PARAMETERS = {
    "data": "The text, in UTF-8.",
    "model": "A name from `/models`, or its start up to a hyphen.",
    "tokenizer": "Present if `data` is plain text. Options, joined by `;`: `presegmented`, "
    "`ranges`, `normalized_spaces`.",
    "input": "Without `tokenizer`: `conllu` (default), `horizontal` or `vertical`.",
    "tagger": "Present to get lemmas, tags and features.",
    "parser": "Present to get trees.",
    "output": "`conllu` (default), `horizontal`, `vertical` or `plaintext`.",
}
_TAGGER_COLUMNS = (Column.LEMMA, Column.UPOS, Column.XPOS, Column.FEATS)


class Process:
    """Reads and checks the request. `items` go to the pipeline if `needs_model`."""

    def __init__(self, parameters: Mapping[str, str], served: Served) -> None:
        if "data" not in parameters:
            raise InputError("the parameter 'data' is required")
        self._data, self._write = parameters["data"], writer_for(parameters.get("output", "conllu"))
        # UDPipe 1 takes `none` to switch a step off.
        self._steps = {
            step for step in ("tagger", "parser") if parameters.get(step, "none") != "none"
        }
        if "tokenizer" in parameters:
            self._steps.add("tokenizer")
        for step in sorted(self._steps):
            served.require(step)
        self.needs_model = bool(self._steps)
        self._options = options_in(parameters.get("tokenizer", ""))
        if "tokenizer" in self._steps:
            self.items = read_text(
                self._data, "lines" if "presegmented" in self._options else "text"
            )
        else:
            self.items = read_words(self._data, parameters.get("input", "conllu"))
        for item in self.items:
            _require_short(item)

    def result(self, parsed: Sequence[Sentence]) -> str:
        """The pipeline does every step, so what was not asked for is taken out again."""
        sentences = list(parsed)
        if self.needs_model and not self._steps >= {"tagger", "parser"}:
            given = map(_bare, parsed) if "tokenizer" in self._steps else self.items
            sentences = list(map(self._asked_for, given, parsed))
        if "tokenizer" in self._steps:
            ranges, spaces = "ranges" in self._options, "normalized_spaces" not in self._options
            mark_spacing(sentences, self._data, ranges=ranges, spaces=spaces)
        return self._write(sentences)

    def _asked_for(self, given: Item, parsed: Sentence) -> Sentence:
        assert isinstance(given, Sentence)
        result = parsed if "parser" in self._steps else given
        for column in _TAGGER_COLUMNS:
            result[column] = (parsed if "tagger" in self._steps else given)[column]
        return result


def _bare(parsed: Sentence) -> Sentence:
    """As a tokenizer alone leaves it."""
    sentence = parsed.copy()
    for column in (*_TAGGER_COLUMNS, Column.HEAD, Column.DEPREL):
        sentence[column] = [BLANK] * len(sentence)
    sentence.set_misc(CONFIDENCE_KEY, [None] * len(sentence))
    sentence.set_comment(TREE_CONFIDENCE_KEY, None)
    return sentence


def _require_short(item: Item) -> None:
    """Before it queues. Running text has no limit, since the splitter cuts what is too long."""
    if isinstance(item, Sentence):
        words, where = len(item), item.where()
    else:
        words, where = item.is_sentence and len(item.text.split()), f"doc:{item.place.line}"
    if words > MAX_SENTENCE_WORDS:
        raise InputError(
            f"{where}: a sentence of {words} words is over the limit of {MAX_SENTENCE_WORDS}"
        )
