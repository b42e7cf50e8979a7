"""Make the model file that the tests serve with llama-server, from a SmolLM2 checkpoint.

Usage: python .ci/make_gguf.py HuggingFaceTB/SmolLM2-360M-Instruct model.gguf
Needs: pip install gguf huggingface_hub numpy, and llama.cpp's `llama-quantize` on PATH.
A target that exists is kept.
"""

import argparse
import json
import shutil
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import gguf
import numpy as np
from huggingface_hub import snapshot_download


def tensors(path: Path) -> Iterator[tuple[str, np.ndarray]]:
    """Yield each bfloat16 tensor of a safetensors file as float32."""
    data = np.memmap(path, dtype=np.uint8, mode="r")
    (size,) = struct.unpack("<Q", data[:8].tobytes())
    header = json.loads(data[8 : 8 + size].tobytes())
    header.pop("__metadata__", None)
    for name, entry in header.items():
        if entry["dtype"] != "BF16":
            raise SystemExit(f"{name} is {entry['dtype']}; only BF16 checkpoints are handled")
        start, end = (8 + size + offset for offset in entry["data_offsets"])
        halves = data[start:end].view(np.uint16).astype(np.uint32)
        yield name, (halves << 16).view(np.float32).reshape(entry["shape"])


def interleave_rotary_pairs(weight: np.ndarray, heads: int) -> np.ndarray:
    """GGUF rotates neighbouring rows; the checkpoint rotates the two halves of a head."""
    rows, columns = weight.shape
    return weight.reshape(heads, 2, rows // heads // 2, columns).swapaxes(1, 2).reshape(rows, columns)


def write_vocabulary(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_text(encoding="utf-8"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["id"] for token in tokenizer["added_tokens"] if token["special"]}
    kinds = gguf.TokenType
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(sorted(vocabulary, key=vocabulary.get))
    writer.add_token_types([kinds.CONTROL if i in special else kinds.NORMAL for i in range(len(vocabulary))])
    writer.add_add_bos_token(False)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def convert(model: str, target: Path) -> None:
    folder = Path(snapshot_download(model, allow_patterns=["*.json", "model.safetensors", "merges.txt"]))
    config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    heads = {"q_proj": config["num_attention_heads"], "k_proj": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["q_proj"])
    writer.add_head_count_kv(heads["k_proj"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_file_type(gguf.LlamaFileType.MOSTLY_F16)
    write_vocabulary(writer, folder)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, weight in tensors(folder / "model.safetensors"):
        projection = name.split(".")[-2]
        if projection in heads:
            weight = interleave_rotary_pairs(weight, heads[projection])
        stored = weight.astype(np.float16) if weight.ndim == 2 else weight
        writer.add_tensor(names.get_name(name, try_suffixes=(".weight",)), stored)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def make(model: str, target: Path) -> None:
    quantize = shutil.which("llama-quantize")
    if quantize is None:
        raise SystemExit("llama-quantize is not on PATH. It comes with llama.cpp.")
    target.parent.mkdir(parents=True, exist_ok=True)
    # Built beside the target and renamed, so that an interrupted run leaves no half of a file to be kept.
    with tempfile.TemporaryDirectory(dir=target.parent) as folder:
        whole, small = Path(folder, "f16.gguf"), Path(folder, "q8.gguf")
        convert(model, whole)
        # Q8_0, because the smaller Q4_0 ran five times slower on a CPU.
        subprocess.run([quantize, whole, small, "Q8_0"], check=True)
        small.replace(target)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("model", help="a SmolLM2 checkpoint's name on the model hub")
    parser.add_argument("target", type=Path)
    arguments = parser.parse_args()
    if not arguments.target.exists():
        make(arguments.model, arguments.target)
