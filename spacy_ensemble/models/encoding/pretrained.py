"""Word vectors from the middle layers of a frozen Hugging Face transformer."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch
from tqdm import tqdm

from spacy_ensemble.errors import InputError
from spacy_ensemble.files import PathLike
from spacy_ensemble.models.inputs import length_buckets

_PIECES_PER_BATCH = 1024
_MOST_PIECES = 512
_PIECES_PER_WORD = 32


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
        positions = getattr(config, "max_position_embeddings", _MOST_PIECES)
        self._room = min(_MOST_PIECES, positions - 2) - self.tokenizer.num_special_tokens_to_add()
        empty = self.tokenizer("")["input_ids"]
        self._before, self._after = empty[: len(empty) // 2], empty[len(empty) // 2 :]

    def __call__(self, sentences: Sequence[Sequence[str]], progress: bool = False) -> np.ndarray:
        """`[words, width]`."""
        windows = list(self._windows(sentences))
        width = self.model.config.hidden_size
        vectors = torch.zeros(sum(map(len, sentences)), width)
        lengths = np.array([len(pieces) for pieces, _ in windows])
        buckets = list(length_buckets(lengths, _PIECES_PER_BATCH))
        for bucket in tqdm(buckets, "transformer", disable=None if progress else True, leave=False):
            pieces = torch.full((len(bucket), lengths[bucket[0]]), self.tokenizer.pad_token_id or 0)
            owners = torch.full(pieces.shape, -1)
            for row, number in enumerate(bucket):
                own = slice(lengths[number])
                pieces[row, own], owners[row, own] = map(torch.tensor, windows[number])
            mask = torch.arange(pieces.shape[1]) < torch.from_numpy(lengths[bucket])[:, None]
            with torch.no_grad():
                device = self.model.device
                output = self.model(
                    pieces.to(device), attention_mask=mask.to(device), output_hidden_states=True
                )
            states = sum(output.hidden_states[layer] for layer in self.layers).cpu()  # type: ignore[union-attr]
            vectors.index_add_(0, owners[owners >= 0], states[owners >= 0])
        counts = np.bincount([word for _, owners in windows for word in owners if word >= 0])
        return vectors.div_(torch.from_numpy(counts * len(self.layers))[:, None]).numpy()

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
            for own in map(pieces_of.__getitem__, sentence):
                if len(pieces) + len(own) > self._room:
                    yield self._framed(pieces, owners)
                    pieces, owners = [], []
                pieces += own
                owners += [word] * len(own)
                word += 1
            yield self._framed(pieces, owners)

    def _framed(self, pieces: list[int], owners: list[int]) -> tuple[list[int], list[int]]:
        return self._before + pieces + self._after, [-1] * len(self._before) + owners + [-1] * len(
            self._after
        )
