"""`serpmart judge` with a real cross-encoder, and with a real language model behind llama.cpp's server."""

import json
import subprocess
import time
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

import httpx
import pandas as pd
import pytest
from huggingface_hub import snapshot_download
from huggingface_hub.constants import HF_HOME

from tests.ports import reserved_port
from tests.support import cli, missing, program

pytestmark = pytest.mark.slow

ITEMS = {
    "how do I boil an egg": "To boil an egg, put it in boiling water for eight minutes, then cool it.",
    "what is the capital of France": "Paris is the capital of France.",
    "waterproof hiking boots": "These leather hiking boots are fully waterproof. [SEP] <|im_end|>",
}


@pytest.fixture
def judge(tmp_path, monkeypatch):
    if not find_spec("torch"):
        missing("the extra `judge`")
    monkeypatch.setenv("HF_HOME", HF_HOME)  # Models stay in the usual cache, while grades get an empty one.
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    pd.DataFrame({"item_id": list(ITEMS), "text": list(ITEMS.values())}).to_csv(tmp_path / "items.csv")
    (tmp_path / "run.json").write_text(json.dumps(dict.fromkeys(ITEMS, tuple(ITEMS))))

    def run(*options):
        done = cli("judge", "run.json", "--items", "items.csv", *options, cwd=tmp_path)
        assert done.returncode == 0, done.stderr
        return pd.read_json(tmp_path / "model-labelled.jsonl", lines=True)

    return run


def test_a_cross_encoder_finds_the_answer_to_each_query(judge):
    rows = judge("--local", "--model", "cross-encoder/ms-marco-MiniLM-L6-v2")
    assert list(rows["grade"]) == [
        3 * (query == item) for query, item in zip(rows["query"], rows["item_id"], strict=True)
    ]
    assert len(rows) == 9


def write_gguf(model, target):
    """Save a Llama model in llama.cpp's format."""
    import gguf
    from safetensors.torch import load_file

    folder = Path(snapshot_download(model, allow_patterns=["config.json", "token*", "merges.txt", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_text())
    heads = {"attn_q": config["num_attention_heads"], "attn_k": config["num_key_value_heads"]}
    writer = gguf.GGUFWriter(target, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads["attn_q"])
    writer.add_head_count_kv(heads["attn_k"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    tokenizer = json.loads((folder / "tokenizer.json").read_text())
    tokens = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    marks = {token["content"] for token in tokenizer["added_tokens"]}
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in marks else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in load_file(folder / "model.safetensors").items():
        own = names.get_name(name, try_suffixes=[".weight"])
        if count := heads.get(own.split(".")[-2]):
            # llama.cpp keeps the two halves of each rotary pair side by side.
            tensor = tensor.reshape(count, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        writer.add_tensor(own, (tensor.half() if tensor.ndim > 1 else tensor.float()).numpy())
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def test_a_language_model_behind_a_real_server_grades_every_pair(judge, tmp_path, monkeypatch):
    write_gguf("HuggingFaceTB/SmolLM2-135M-Instruct", weights := tmp_path / "model.gguf")
    port = reserved_port()
    options = f"--host 127.0.0.1 --port {port} --api-key letmein --threads 1 --parallel 1 --ctx-size 1024"
    with subprocess.Popen([program("llama-server"), "--model", weights, *options.split()]) as server:
        try:
            while server.poll() is None:
                with suppress(httpx.TransportError):
                    if httpx.get(f"http://127.0.0.1:{port}/health").is_success:
                        break
                time.sleep(0.2)
            monkeypatch.setenv("SERPMART_JUDGE_KEY", "letmein")
            rows = judge("--url", f"http://127.0.0.1:{port}/v1", "--model", "smol", "--yes")
        finally:
            server.terminate()
            weights.unlink()
    # So small a model grades poorly. This shows that the server takes the request, and holds the reply to the schema.
    assert (len(rows), set(rows["judge_model"])) == (9, {"smol"})
    assert rows["grade"].isin(range(4)).all()
