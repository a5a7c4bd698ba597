import pytest
import torch


@pytest.fixture
def tiny(tmp_path):
    """A folder with a tiny transformer of random weights."""
    transformers = pytest.importorskip("transformers")
    letters = "abcdefghijklmnopqrstuvwxyz."
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{c}" for c in letters)]
    sizes = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_attention_heads": 2,
        "max_position_embeddings": 128,
    }
    torch.manual_seed(0)
    config = transformers.BertConfig(vocab_size=len(pieces), num_hidden_layers=3, **sizes)
    transformers.BertModel(config).save_pretrained(tmp_path / "tiny")
    transformers.BertTokenizer(
        {piece: number for number, piece in enumerate(pieces)}
    ).save_pretrained(tmp_path / "tiny")
    return tmp_path / "tiny"
