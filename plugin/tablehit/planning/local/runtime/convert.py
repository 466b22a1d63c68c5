"""Converts a Llama or SmolLM3 safetensors checkpoint to a quantised GGUF file, with numpy alone."""

import json
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

from tablehit.errors import TablehitError
from tablehit.progress import OnProgress, Progress

_Type = gguf.GGMLQuantizationType
# GGUF names a way of splitting text where tokenizer.json spells it out, so only known ones can be converted.
_SPLITTERS = {("Digits", "ByteLevel"): "smollm", ("ByteLevel",): "gpt-2"}
_SMOLLM3_SPLITTER = "smaug-bpe"
_ARCHITECTURES = ("llama", "smollm3")
_NUMBERS = {"BF16": _Type.BF16, "F16": _Type.F16, "F32": _Type.F32}


class Checkpoint:
    """The configuration and tokenizer in `folder`, checked to be of a kind that converts faithfully."""

    def __init__(self, name: str, folder: Path) -> None:
        self._name = name
        self._folder = folder
        self._config = config = json.loads((folder / "config.json").read_bytes())
        self._tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
        self._rope = config.get("rope_parameters") or config
        splitter = self._tokenizer.get("pre_tokenizer") or {}
        self._splitter = _SPLITTERS.get(tuple(s.get("type") for s in splitter.get("pretokenizers", [splitter])))
        self._architecture = config.get("model_type")
        if self._architecture not in _ARCHITECTURES:
            raise self._refusal(f"its architecture is {self._architecture}, not {' or '.join(_ARCHITECTURES)}")
        if self._architecture == "smollm3":
            self._splitter = _SMOLLM3_SPLITTER
        if config.get("rope_scaling") or self._rope.get("rope_type", "default") != "default":
            raise self._refusal("it scales its position encoding")
        if not self._splitter or self._tokenizer["model"].get("type") != "BPE":
            raise self._refusal("its tokenizer is not of the SmolLM or GPT-2 kind")

    def convert(self, shards: list[Path], progress: OnProgress) -> Path:
        """Write the GGUF file into the folder, holding one full-precision tensor in memory at a time."""
        target = self._folder / "converted.gguf"
        writer = gguf.GGUFWriter(target, self._architecture)
        self._describe_network(writer)
        self._describe_tokenizer(writer)
        names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, self._config["num_hidden_layers"])
        tensors = [item for shard in shards for item in SafetensorsLocal(shard).tensors.items()]
        for done, (source, tensor) in enumerate(tensors):
            progress(Progress("converting", f"Converting {self._name}", done, len(tensors)))
            name = names.get_name(source, try_suffixes=(".weight", ".bias"))
            if not name or tensor.dtype not in _NUMBERS:
                raise self._refusal(f"its tensor {source} is of an unknown kind")
            values = gguf.dequantize(tensor.mmap_bytes(), _NUMBERS[tensor.dtype]).reshape(tensor.shape)
            kind = _precision(name, tensor.shape)
            writer.add_tensor(name, gguf.quantize(self._interleave(name, values), kind), raw_dtype=kind)
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
        writer.close()
        return target

    def _describe_network(self, writer: Any) -> None:
        config = self._config
        heads = config["num_attention_heads"]
        head_size = config.get("head_dim") or config["hidden_size"] // heads
        writer.add_name(self._name)
        writer.add_block_count(config["num_hidden_layers"])
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_embedding_length(config["hidden_size"])
        writer.add_feed_forward_length(config["intermediate_size"])
        writer.add_head_count(heads)
        writer.add_head_count_kv(config.get("num_key_value_heads", heads))
        writer.add_key_length(head_size)
        writer.add_value_length(head_size)
        writer.add_rope_dimension_count(head_size)
        writer.add_rope_freq_base(self._rope.get("rope_theta", 10_000))
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])

    def _describe_tokenizer(self, writer: Any) -> None:
        tokens = [f"[PAD{number}]" for number in range(self._config["vocab_size"])]
        kinds = [gguf.TokenType.UNUSED] * len(tokens)
        for text, number in self._tokenizer["model"]["vocab"].items():
            tokens[number], kinds[number] = text, gguf.TokenType.NORMAL
        for added in self._tokenizer["added_tokens"]:
            tokens[added["id"]] = added["content"]
            kinds[added["id"]] = gguf.TokenType.CONTROL if added["special"] else gguf.TokenType.USER_DEFINED
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self._splitter)
        writer.add_token_list(tokens)
        writer.add_token_types(kinds)
        gguf.SpecialVocab(self._folder, load_merges=True).add_to_gguf(writer)

    def _interleave(self, name: str, values: NDArray[np.float32]) -> NDArray[np.float32]:
        """Put the two halves of each rotary pair side by side, as llama.cpp wants. Transformers keeps them apart."""
        if ".attn_q." not in name and ".attn_k." not in name:
            return values
        heads = self._config["num_attention_heads"]
        if ".attn_k." in name:
            heads = self._config.get("num_key_value_heads", heads)
        return values.reshape(heads, 2, -1, *values.shape[1:]).swapaxes(1, 2).reshape(values.shape)

    def _refusal(self, reason: str) -> TablehitError:
        return TablehitError(
            "invalid_settings", f"{self._name} cannot be converted: {reason}. Name a GGUF build of it after 'local:'."
        )


def _precision(name: str, shape: tuple[int, ...]) -> Any:
    if len(shape) == 1:
        return _Type.F32
    if shape[-1] % gguf.GGML_QUANT_SIZES[_Type.Q4_0][0]:
        return _Type.F16
    return _Type.Q4_0 if name.startswith("blk.") else _Type.Q8_0
