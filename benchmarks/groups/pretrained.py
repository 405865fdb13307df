"""Pretrained models through Hugging Face transformers, which downloads them on first use."""

import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

from ..case import Case, Sizes, floats, integers

GPT, ENCODER, RESNET = "distilbert/distilgpt2", "sentence-transformers/all-MiniLM-L6-v2", "microsoft/resnet-50"
# The setup downloads the model, as the time of a request to the hub is not the library's.
FIRST_RESULT = f"""
import torch, transformers
transformers.logging.disable_progress_bar()
model = transformers.AutoModel.from_pretrained({ENCODER!r}, local_files_only=True)
print(model(torch.tensor([[101, 7592, 102]])).last_hidden_state.abs().max().item())
"""


def _load(kind: str, name: str, torch: Any, **inputs: Any) -> dict[str, Any]:
    if torch.__name__ == "bt":
        torch.compat.install()
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    model = getattr(transformers, kind).from_pretrained(name)
    return {"model": model, "infer": torch.no_grad()(model.__call__)}


def _launcher(torch: Any) -> dict[str, Any]:
    _load("AutoModel", ENCODER, torch)
    alias = "import bt.compat; bt.compat.install()" if torch.__name__ == "bt" else ""
    return {"launch": lambda: float(subprocess.check_output([sys.executable, "-c", alias + FIRST_RESULT]))}


def cases(sizes: Sizes) -> Iterator[Case]:
    prompt, tokens = sizes.odd(12), sizes.odd(20)
    yield Case(
        f"distilgpt2, {tokens} tokens generated after {prompt}",
        f"model.generate(prompt, min_new_tokens={tokens}, max_new_tokens={tokens}, do_sample=False)",
        {"prompt": integers(20000, 1, prompt)},
        setup=partial(_load, "AutoModelForCausalLM", GPT),
    )
    for sentences, length in ((1, sizes.odd(16)), (sizes.odd(32), sizes.odd(32))):
        yield Case(
            f"MiniLM, {sentences} x {length} tokens",
            "infer(words).last_hidden_state",
            {"words": integers(30000, sentences, length)},
            setup=partial(_load, "AutoModel", ENCODER),
        )
    yield Case(
        "ResNet-50, one 224x224 image",
        "infer(image).logits",
        {"image": floats(1, 3, 224, 224)},
        setup=partial(_load, "AutoModelForImageClassification", RESNET),
    )
    yield Case("MiniLM, process start to first result", "launch()", setup=_launcher)
