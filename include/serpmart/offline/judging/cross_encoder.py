"""A cross-encoder on this machine as a judge."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from serpmart.base.errors import UsageError
from serpmart.offline.judging.grading import Answers, Question

# Trained for search in 14 languages, Japanese among them, and small enough for a CPU.
DEFAULT_MODEL = "cross-encoder/mmarco-mMiniLMv2-L12-H384-v1"
_MOST_TOKENS = 256
_BATCH = 16
# The libraries would otherwise report on their use, and ask a service to convert a model's files.
_SETTINGS = {"HF_HUB_DISABLE_TELEMETRY": "1", "DISABLE_SAFETENSORS_CONVERSION": "1"}


class CrossEncoder:
    def __init__(self, model: str) -> None:
        if not (find_spec("torch") and find_spec("transformers")):
            raise UsageError("--local needs an extra: pip install 'serpmart[judge]'")
        os.environ.update(_SETTINGS)
        self.model = model
        # A model in a folder can be trained again under the same name.
        files = sorted(Path(model).iterdir()) if Path(model).is_dir() else []
        self.identity = repr([model, _MOST_TOKENS, [(file.name, file.stat().st_mtime_ns) for file in files]])

    def cost(self, questions: Sequence[Question]) -> str:
        return f"{self.model} runs on this machine, and is downloaded on first use. No text is sent anywhere."

    def answer(self, questions: Sequence[Question]) -> Answers:
        import torch
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
        from transformers.utils.logging import disable_progress_bar

        disable_progress_bar()
        try:
            tokenizer = AutoTokenizer.from_pretrained(self.model, trust_remote_code=False)
            network, loading = AutoModelForSequenceClassification.from_pretrained(
                self.model, trust_remote_code=False, output_loading_info=True
            )
        except (OSError, ValueError) as error:
            raise UsageError(f"The model {self.model} can't be loaded: {str(error).splitlines()[0]}") from None
        if network.config.num_labels != 1 or loading["missing_keys"]:
            raise UsageError(f"{self.model} is not a cross-encoder that gives one relevance score.")
        # Texts of like length need less padding. A tokenizer must not read "[SEP]" in a text as its own mark.
        ordered = sorted(questions, key=lambda question: len(question[0]) + len(question[1]))
        options = {"padding": True, "truncation": True, "max_length": _MOST_TOKENS, "split_special_tokens": True}
        for start in range(0, len(ordered), _BATCH):
            batch = ordered[start : start + _BATCH]
            tokens = tokenizer(*map(list, zip(*batch, strict=True)), return_tensors="pt", **options)
            with torch.inference_mode():
                relevance = network(**tokens).logits[:, 0].sigmoid().tolist()
            yield from zip(batch, relevance, strict=True)
