"""Hugging Face transformers, unmodified, gives the same results on bt as on PyTorch."""

import json
import subprocess
import sys

import numpy as np

from .test_alias import HIDE_PYTORCH

ON_BT = HIDE_PYTORCH + "import bt.compat; bt.compat.install()"
PROGRAM = """
import json, sys, tempfile, torch, transformers

name = "sentence-transformers/all-MiniLM-L6-v2"
model = transformers.AutoModel.from_pretrained(name)
tokenizer = transformers.AutoTokenizer.from_pretrained(name)
batch = tokenizer(["A short one.", "This sentence is longer than the other."], padding=True, return_tensors="pt")
results = {"forward": model(**batch).last_hidden_state}
results["pipeline"] = torch.tensor(transformers.pipeline("feature-extraction", model, tokenizer=tokenizer)("Hello"))

torch.manual_seed(0)
optimizer = torch.optim.SGD(model.train().parameters(), lr=0.1)
model(**batch).last_hidden_state[:, 0].square().mean().backward()
optimizer.step()
with tempfile.TemporaryDirectory() as folder:
    model.save_pretrained(folder)
    results["tuned"] = transformers.AutoModel.from_pretrained(folder)(**batch).last_hidden_state

config = transformers.LlamaConfig(
    vocab_size=50, hidden_size=32, intermediate_size=40, num_hidden_layers=2, num_attention_heads=4,
    num_key_value_heads=2, initializer_range=0.3,
)
llama = transformers.LlamaForCausalLM(config).eval()
for way, options in {"greedy": {}, "beam": {"num_beams": 3}, "sampled": {"do_sample": True, "top_p": 0.9}}.items():
    results[way] = llama.generate(torch.tensor([[1, 7, 9]]), max_new_tokens=8, **options)

print(json.dumps({"library": torch.Tensor.__module__} | {key: value.tolist() for key, value in results.items()}))
"""


def run(program):
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def test_a_pretrained_encoder_and_a_small_decoder_agree_with_pytorch():
    ours, theirs = run(ON_BT + PROGRAM), run(PROGRAM)
    assert ours["library"].startswith("bt") and theirs["library"] == "torch"
    for key in ("forward", "pipeline", "tuned"):
        np.testing.assert_allclose(ours[key], theirs[key], rtol=0, atol=1e-4 * np.abs(theirs[key]).max(), err_msg=key)
    assert not np.allclose(ours["tuned"], ours["forward"], atol=1e-3)
    for way in ("greedy", "beam", "sampled"):
        assert ours[way] == theirs[way], way
