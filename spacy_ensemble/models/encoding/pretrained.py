"""Word vectors from the middle layers of a Hugging Face transformer."""

import copy
import hashlib
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.models.encoding.quantized import int8_linears
from spacy_ensemble.models.inputs import length_buckets, tensor

_PIECES_ON_CPU, _PIECES_ON_GPU = 512, 16384  # in a batch
_MOST_PIECES = 512
_PIECES_PER_WORD = 32
_RANGE_SAMPLE_WORDS = 700
# Stand for the table of pieces in a fingerprint. To read it all would page in up to a gigabyte.
_END_ROWS = 4096


class PretrainedVectors:
    """The mean over `layers` (counted from 1) and over each word's pieces.

    No layers means the last four of the middle third, where syntax is strongest. Later layers are
    never loaded.
    """

    def __init__(self, name: str, layers: Sequence[int], device: torch.device) -> None:
        try:
            import transformers
        except ImportError:
            raise InputError(
                "a transformer needs the extra: pip install '.[transformers]'"
            ) from None
        verbosity = transformers.logging.get_verbosity()
        transformers.logging.set_verbosity_error()  # it would list the layers left out
        transformers.logging.disable_progress_bar()
        try:
            config = transformers.AutoConfig.from_pretrained(name, trust_remote_code=False)
            if config.is_encoder_decoder:
                raise InputError(
                    "it is an encoder-decoder; choose an encoder such as BERT or XLM-R"
                )
            depth = config.num_hidden_layers
            middle_third = range(depth // 3 + 1, max(1, 2 * depth // 3) + 1)
            self.layers = list(layers or middle_third[-4:])
            if not 1 <= min(self.layers) <= max(self.layers) <= depth:
                raise InputError(f"it has the layers 1 to {depth}, not {self.layers}")
            config.num_hidden_layers = max(self.layers)
            if getattr(config, "layer_types", None):
                config.layer_types = config.layer_types[: config.num_hidden_layers]
            self.tokenizer: Any = transformers.AutoTokenizer.from_pretrained(
                name, add_prefix_space=True, trust_remote_code=False
            )
            self.model: Any = transformers.AutoModel.from_pretrained(
                name, config=config, dtype=torch.float32, trust_remote_code=False
            )
        except Exception as error:
            cause = str(error).partition("\n")[0]
            raise InputError(f"cannot load the transformer {name}: {cause}") from error
        finally:
            transformers.logging.set_verbosity(verbosity)
        self.model.to(device).eval()
        # It changes the vectors by a ten-thousandth, and is three times as fast.
        self.in_bfloat16 = (
            bool(torch.cpu.get_capabilities().get("avx512_bf16"))
            if device.type == "cpu"
            else device.type == "cuda" and torch.cuda.is_bf16_supported(including_emulation=False)
        )
        positions = getattr(config, "max_position_embeddings", _MOST_PIECES)
        self._room = min(_MOST_PIECES, positions - 2) - self.tokenizer.num_special_tokens_to_add()
        empty = self.tokenizer("")["input_ids"]
        self._before, self._after = empty[: len(empty) // 2], empty[len(empty) // 2 :]

    def __call__(self, sentences: Sequence[Sequence[str]], progress: bool = False) -> np.ndarray:
        """`[words, width]`."""
        with torch.no_grad():
            return self.mean_states(sentences, self._running, progress).cpu().numpy()

    def mean_states(
        self, sentences: Sequence[Sequence[str]], run: Callable, progress: bool = False
    ) -> torch.Tensor:
        """`run` is the model, or stands in for it."""
        windows, device = list(self._windows(sentences)), self.model.device
        vectors = torch.zeros(
            sum(map(len, sentences)), self.model.config.hidden_size, device=device
        )
        lengths = np.array([len(pieces) for pieces, _ in windows])
        buckets = list(
            length_buckets(lengths, _PIECES_ON_CPU if vectors.is_cpu else _PIECES_ON_GPU)
        )
        for bucket in tqdm(buckets, "transformer", disable=None if progress else True, leave=False):
            pieces = np.full((len(bucket), lengths[bucket[0]]), self.tokenizer.pad_token_id or 0)
            owners = np.full(pieces.shape, -1)
            mask = np.arange(pieces.shape[1]) < lengths[bucket, None]
            for table, part in ((pieces, 0), (owners, 1)):
                table[mask] = np.concatenate([windows[number][part] for number in bucket])
            with torch.autocast(device.type, torch.bfloat16, self.in_bfloat16):
                layers = run(
                    tensor(pieces, vectors),
                    attention_mask=tensor(mask, vectors),
                    output_hidden_states=True,
                ).hidden_states
            states: Any = sum(layers[layer].float() for layer in self.layers)
            of_words = states.flatten(0, 1)[tensor(np.flatnonzero(owners >= 0), vectors)]
            vectors.index_add_(0, tensor(owners[owners >= 0], vectors), of_words)
        counts = np.bincount([word for _, owners in windows for word in owners if word >= 0])
        return vectors.div_(tensor(counts * len(self.layers), vectors)[:, None])

    @cached_property
    def _running(self) -> Any:
        """A model that has run holds hooks that cannot be pickled, so a twin runs in its place."""
        return twin(self.model)

    def __getstate__(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "_running"}

    @cached_property
    def fingerprint(self) -> str:
        """Of the word pieces, the layers read and the weights; of a long table, just its ends."""
        pieces = sorted(self.tokenizer.get_vocab().items())
        digest = hashlib.sha256(repr([self.layers, pieces]).encode())
        for name, weights in self.model.state_dict().items():
            if weights.dim() and len(weights) > 2 * _END_ROWS:
                weights = torch.cat([weights[:_END_ROWS], weights[-_END_ROWS:]])
            if not name.startswith("pooler."):  # unused, and random where a model lacks it
                digest.update(weights.cpu().contiguous().numpy())
        return digest.hexdigest()

    def note_change(self) -> None:
        vars(self).pop("fingerprint", None)

    def quickened(self, sample: Sequence[Sequence[str]]) -> "PretrainedVectors":
        """A copy in int8 for labelling much text, unless this one is as quick already."""
        if self.in_bfloat16 or self.model.device.type != "cpu":
            return self
        step = 1 + sum(map(len, sample)) // _RANGE_SAMPLE_WORDS
        quick = copy.copy(self)
        quick.model = twin(self.model)
        for name, layer in int8_linears(self._running, lambda: self(sample[::step])).items():
            quick.model.set_submodule(name, layer)
        return quick

    def save(self, folder: PathLike) -> None:
        self.model.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)

    def _windows(self, sentences: Sequence[Sequence[str]]) -> Iterator[tuple[list[int], list[int]]]:
        """Piece ids and the word of each, for every sentence or, if it is long, every part."""
        forms = list({form for sentence in sentences for form in sentence})
        split = self.tokenizer(
            [[form] for form in forms],
            is_split_into_words=True,
            add_special_tokens=False,
            verbose=False,
        )
        unknown = [self.tokenizer.unk_token_id or 0]
        longest = min(_PIECES_PER_WORD, self._room)
        pieces_of = {
            form: ids[:longest] or unknown
            for form, ids in zip(forms, split["input_ids"], strict=True)
        }
        word = 0
        for sentence in sentences:
            pieces: list[int] = []
            owners: list[int] = []
            for of_word in map(pieces_of.__getitem__, sentence):
                if len(pieces) + len(of_word) > self._room:
                    yield self._framed(pieces, owners)
                    pieces, owners = [], []
                pieces += of_word
                owners += [word] * len(of_word)
                word += 1
            yield self._framed(pieces, owners)

    def _framed(self, pieces: list[int], owners: list[int]) -> tuple[list[int], list[int]]:
        return self._before + pieces + self._after, [-1] * len(self._before) + owners + [-1] * len(
            self._after
        )


def twin(model: Any) -> Any:
    """A copy that shares the weights."""
    return copy.deepcopy(model, {id(weights): weights for weights in model.parameters()})
