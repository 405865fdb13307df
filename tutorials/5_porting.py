# %% [markdown]
# # 5. Porting a PyTorch project
#
# There is nothing to rewrite. `bt run` runs a PyTorch program on bt, and `bt check` tells you whether bt gives
# PyTorch's results on *your* program. We try both on a small project, then plant a bug to see it caught.
#
# The comparisons need PyTorch (`pip install torch`). Without it, those cells say so and are skipped.

# %%
import importlib.util
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bt
from bt.compat import crosscheck

HAS_PYTORCH = importlib.util.find_spec("torch") is not None
SKIPPED = "Skipped: PyTorch is not installed."

# %% [markdown]
# ## The project
#
# An ordinary script that has never heard of bt. It fits a wave, and saves its weights.

# %%
SCRIPT = """\
import sys

import torch
from torch import nn

torch.manual_seed(0)
device = "cuda" if torch.cuda.is_available() else "cpu"
x = torch.linspace(-3, 3, 64, device=device).unsqueeze(1)
model = nn.Sequential(nn.Linear(1, 16), nn.Tanh(), nn.Linear(16, 1)).to(device)
optimizer = torch.optim.Adam(model.parameters(), lr=0.03)
for step in range(1, 31):
    loss = nn.functional.mse_loss(model(x), x.sin())
    optimizer.zero_grad()
    loss.backward()
    optimizer.step()
    if step % 10 == 0:
        print(f"torch {torch.__version__}: step {step}, loss {loss.item():.5f}")
torch.save(model.state_dict(), sys.argv[1])
"""
folder = tempfile.TemporaryDirectory()
project = Path(folder.name)
(project / "train.py").write_text(SCRIPT)


def terminal(program: str, *arguments: str) -> None:
    """Runs `python` or `bt` in the project's folder, as you would in a terminal."""
    print("$", program, *arguments, flush=True)
    command = [sys.executable, *(["-m", "bt"] if program == "bt" else []), *arguments]
    start = time.perf_counter()
    done = subprocess.run(command, cwd=project, text=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    print(f"{done.stdout}({time.perf_counter() - start:.1f} s, start-up included)")
    done.check_returncode()


# %% [markdown]
# ## Run it
#
# Type `bt run` where you would type `python`. In that process `import torch` gives bt, also for the libraries that your
# script imports. PyTorch need not be installed.

# %%
terminal("bt", "run", "train.py", "from_bt.pt")

# %% [markdown]
# Now on PyTorch. bt draws PyTorch's random numbers, so a seeded script starts from the same weights and prints the same
# losses. Checkpoints load in both directions.

# %%
if HAS_PYTORCH:
    terminal("python", "train.py", "from_pytorch.pt")
    ours, theirs = bt.load(project / "from_bt.pt"), bt.load(project / "from_pytorch.pt", map_location="cpu")
    print(f"largest difference in a weight: {max((ours[name] - theirs[name]).abs().max() for name in ours):.0e}")
else:
    print(SKIPPED)

# %% [markdown]
# ## Check it
#
# The weights are close but not equal: the libraries add numbers in different orders, and so round differently. Over a
# long training run such differences grow, so comparing final results cannot tell rounding from a bug.
#
# `bt check` can. It repeats each operation on PyTorch *from the same inputs*, so no difference carries forward, and it
# compares gradients and optimizer steps too. That is slow, so give it a short run.

# %%
if HAS_PYTORCH:
    terminal("bt", "check", "train.py", "checked.pt")
else:
    print(SKIPPED)

# %% [markdown]
# ## What a disagreement looks like
#
# We swap bt's `tanh` for a cheap approximation, which is off by about 2%. A falling loss would never reveal it.
# `with check():` is `bt check` for one block of code.

# %%
FAULTY = """\
import bt
from bt._ops.declare import public
from bt.compat import Mismatch, check

@public()
def tanh(input):
    return (input * (27 + input**2) / (27 + 9 * input**2)).clamp(-1, 1)

try:
    with check():
        (bt.linspace(-2, 2, 5) * 0.5).tanh().sum()
except Mismatch as mismatch:
    print(mismatch)
"""
(project / "faulty.py").write_text(FAULTY)
if HAS_PYTORCH:
    terminal("bt", "run", "faulty.py")
else:
    print(SKIPPED)

# %% [markdown]
# The report names your line, the operation and the worst element, and leaves a small script that repeats the
# operation. For a real bug, that script and the file beside it are all that a report needs. The file holds the
# operation's inputs, so mind private data.
#
# ## Pin it in a test
#
# `crosscheck` calls a function once with each library, and compares values, shapes, dtypes, strides and gradients. It
# raises `AssertionError` if any differ.

# %%
if HAS_PYTORCH:
    crosscheck(lambda torch, x: torch.softmax(x @ x.T, dim=1).cumsum(0), bt.randn(4, 3))
    print("crosscheck: they agree")
else:
    print(SKIPPED)
folder.cleanup()

# %% [markdown]
# ## Your own project
#
# | You have | Use |
# | --- | --- |
# | `python train.py --epochs 3` | `bt run train.py --epochs 3` |
# | `python -m package.train` | `bt run -m package.train` |
# | `torchrun --nproc-per-node 2 train.py` | `bt run --nproc 2 train.py`, with the `mpi` extra |
# | `pytest` | `pytest --bt`, or `pytest --bt-check` to compare every operation |
# | a notebook | `import bt.compat; bt.compat.install()` before anything imports `torch` |
# | new code | `import bt as torch` |
#
# Two things do not carry over: code that insists on a GPU, and extensions compiled against PyTorch's C++ library. Pick
# the device as the script above does, and it runs on both.
#
# Next: [inside bt](6_inside_bt.py).
