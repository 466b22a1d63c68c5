import json

import pytest

from tablehit import TablehitError
from tablehit.planning.local.runtime.convert import Checkpoint
from tablehit.planning.local.runtime.weights import choose_gguf


def test_a_whole_four_bit_build_is_chosen_among_a_repositorys_files():
    files = ["m-f16.gguf", "m-Q8_0.gguf", "m-Q4_K_M-00001-of-00002.gguf", "mmproj-Q4_K_M.gguf", "m-Q4_0.gguf"]
    assert choose_gguf(files) == "m-Q4_0.gguf"
    assert choose_gguf(["README.md", "model.safetensors"]) is None


@pytest.mark.parametrize(
    ("config", "splitter", "reason"),
    [
        ({"model_type": "gpt2"}, "ByteLevel", "architecture is gpt2"),
        ({"model_type": "llama", "rope_scaling": {"factor": 8}}, "ByteLevel", "position encoding"),
        ({"model_type": "llama"}, "Metaspace", "tokenizer"),
    ],
)
def test_a_checkpoint_that_would_convert_wrongly_is_refused(tmp_path, config, splitter, reason):
    (tmp_path / "config.json").write_text(json.dumps(config))
    (tmp_path / "tokenizer.json").write_text(
        json.dumps({"pre_tokenizer": {"type": splitter}, "model": {"type": "BPE"}})
    )
    with pytest.raises(TablehitError, match=reason):
        Checkpoint("owner/model", tmp_path)
