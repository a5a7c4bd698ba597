"""A tokenizer that gives the treebank's words, and takes users' corrections."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import repeat
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.language import Language
from spacy.scorer import Scorer
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import registry
from spacy.vocab import Vocab

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike, pack, unpack
from spacy_ensemble.pipeline.components.base import Stored, batches
from spacy_ensemble.pipeline.docs.building import doc_of_tokens
from spacy_ensemble.pipeline.lexemes import use_quicker_getters
from spacy_ensemble.text.layout import PARAGRAPH, gap_of
from spacy_ensemble.text.source import Tokens
from spacy_ensemble.text.special_cases import SpecialCases
from spacy_ensemble.text.tokens import TokenModel

TOKENIZER_NAME = "spacy_ensemble.TreebankTokenizer.v1"


class TreebankTokenizer(Stored):
    """Until it gets a trained `model`, it does what is usual in any language."""

    takes_batches = True

    def __init__(self, vocab: Vocab, language_rules: Mapping[str, Any] | None = None) -> None:
        """`language_rules` are spaCy's special cases for the language."""
        self.vocab = vocab
        use_quicker_getters(vocab)
        self.model = TokenModel()
        self._language_rules = language_rules or {}
        self._cases: dict[str, list[list[str]]] = {}  # each token's text, and its norm or ""
        self._abbreviations: set[str] = set()
        self._special: SpecialCases | None = None

    @property
    def language_abbreviations(self) -> list[str]:
        rules = self._language_rules.items()
        return [text for text, tokens in rules if text.endswith(".") and len(tokens) == 1]

    def __call__(self, text: str) -> Doc:
        return self._tokenize([text], at_spaces=False)[0]

    def pipe(self, texts: Iterable[str], batch_size: int = 1000) -> Iterator[Doc]:
        """The same Docs as from single calls, and faster for short texts."""
        for batch in batches(texts, batch_size):
            yield from self._tokenize(batch, at_spaces=False)

    def split_words(self, tokens: Sequence[str]) -> Doc:
        """A Doc of these tokens, in which only multiword tokens are divided."""
        return self._tokenize([" ".join(tokens)], at_spaces=True)[0]

    def add_special_case(self, string: str, substrings: Iterable[Mapping[Any, str]]) -> None:
        """Always split `string` into these tokens, each with an ORTH and perhaps a NORM."""
        tokens = [intify_attrs(dict(token)) for token in substrings]
        if any(set(token) - {NORM} != {ORTH} for token in tokens):
            raise InputError(
                f"special case {string!r}: give each token an ORTH, and at most a NORM"
            )
        texts = [token[ORTH] for token in tokens]
        if "".join(texts) != string or not string or any(t != t.strip() or not t for t in texts):
            raise InputError(
                f"special case {string!r}: the tokens {texts} must spell it exactly, "
                "and none may be empty, or start or end with a space"
            )
        self._cases[string] = [[token[ORTH], token.get(NORM, "")] for token in tokens]
        self._special = None

    def add_abbreviations(self, abbreviations: str | Iterable[str]) -> None:
        """Keep each whole with its stop, as in "approx.", and end no sentence at that stop."""
        for abbreviation in [abbreviations] if isinstance(abbreviations, str) else abbreviations:
            if text := abbreviation.strip():
                text = text.removesuffix(".") + "."
                self.add_special_case(text, [{ORTH: text}])
                self._abbreviations.add(text)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return Scorer.score_tokenization(examples)

    def dump(self) -> bytes:
        settings, arrays = self.model.dump()
        corrections = {"special_cases": self._cases, "non_final": sorted(self._abbreviations)}
        return pack(settings | corrections, arrays)

    def restore(self, data: bytes, source: PathLike) -> None:
        settings, arrays = unpack(data, source)
        self.model = TokenModel.restore(settings, arrays, lambda: self.language_abbreviations)
        self._cases, self._special = settings.get("special_cases", {}), None
        self._abbreviations = set(settings.get("non_final", ()))

    def _tokenize(self, texts: Sequence[str], at_spaces: bool) -> list[Doc]:
        if self._cases and self._special is None:
            cases = {string: [text for text, _ in tokens] for string, tokens in self._cases.items()}
            self._special = SpecialCases(cases)
        found = self.model.split(texts, self._special, at_spaces=at_spaces)
        return list(map(self._doc, texts, found, repeat(at_spaces)))

    def _doc(self, text: str, tokens: Tokens, at_spaces: bool) -> Doc:
        inside = [
            place + 1
            for place, string in tokens.special
            if string in self._abbreviations and place + 1 < len(tokens.starts)
            if gap_of(text[tokens.ends[place] : tokens.starts[place + 1]]) != PARAGRAPH
        ]
        doc = doc_of_tokens(self.vocab, text, tokens, inside)
        for first, string in () if at_spaces else tokens.special:
            for place, (_, norm) in enumerate(self._cases[string], first):
                if norm and place < len(tokens.starts):
                    doc.char_span(tokens.starts[place], tokens.ends[place])[0].norm_ = norm
        return doc


@registry.tokenizers(TOKENIZER_NAME)
def make_tokenizer() -> Callable[[Language], TreebankTokenizer]:
    return lambda nlp: TreebankTokenizer(nlp.vocab, nlp.Defaults.tokenizer_exceptions)
