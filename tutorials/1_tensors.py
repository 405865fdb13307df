# %% [markdown]
# # 1. Tensors, views and strides
#
# A tensor is a flat run of memory plus a rule for reading it as a grid. Once you can see the rule, you can tell which
# operations are free, which copy, and why changing one tensor sometimes changes another.
#
# bt has PyTorch's API, so what you learn here holds for both.

# %%
import matplotlib.pyplot as plt
import numpy as np

import bt as torch

# %% [markdown]
# ## Making tensors
#
# Every tensor has a *shape* (its length along each axis) and a *dtype* (the type of every element).

# %%
temperatures = torch.tensor([[12.0, 15.5, 9.0], [20.0, 24.5, 17.5]])  # 2 cities, 3 days
print(temperatures)
print(temperatures.shape, temperatures.dtype)

torch.manual_seed(0)  # the same "random" numbers on every run
print(torch.arange(4), torch.zeros(2), torch.randn(2), sep="\n")

# %% [markdown]
# Arithmetic works on every element at once. A *reduction* such as `mean` removes the axis that `dim` names, and a
# comparison gives a mask that can pick elements out.

# %%
print("in Fahrenheit:", temperatures * 1.8 + 32, sep="\n")
print("mean of each city:", temperatures.mean(dim=1))
print("mean of each day: ", temperatures.mean(dim=0))
print("warm readings:    ", temperatures[temperatures > 16])
print("the warmest, as a Python number:", temperatures.max().item())

# %% [markdown]
# ## Strides
#
# Memory has no rows or columns. The *stride* of an axis says how many cells to skip for one step along it, and the
# *offset* says where to start:
#
#     x[i, j]  is the cell at  offset + i * stride[0] + j * stride[1]
#
# We fill the memory with 0, 1, 2, ... so that each element shows which cell it came from.

# %%
memory = torch.arange(12)
x = memory.view(3, 4)
print(x)
print("strides:", x.stride())
assert x[2, 1] == memory[2 * x.stride(0) + 1 * x.stride(1)]

# %% [markdown]
# ## Views
#
# A *view* is the same memory under another rule. Making one moves no element, so it is as quick for a billion elements
# as for twelve. Before you look at the picture, guess the strides of `x.T`.

# %%
views = {
    "x": x,
    "x.T": x.T,
    "x[1:, 1:3]": x[1:, 1:3],
    "x[:, ::2]": x[:, ::2],
    "x[1].expand(3, 4)": x[1].expand(3, 4),
    "memory.unfold(0, 4, 2)": memory.unfold(0, 4, 2),
}


def draw_cells(axes: plt.Axes, cells: torch.Tensor, title: str) -> None:
    axes.pcolormesh(cells, cmap="Set3", vmin=0, vmax=11, edgecolors="white")
    for (row, column), value in np.ndenumerate(cells.numpy()):
        axes.text(column + 0.5, row + 0.5, value, ha="center", va="center")
    axes.set_title(title, loc="left")
    axes.set(aspect="equal", anchor="NW", ylim=(len(cells), 0))
    axes.axis("off")


names = list(views)
figure, panels = plt.subplot_mosaic(
    [["memory"] * 3, names[:3], names[3:]], height_ratios=[1, 5, 5], figsize=(8, 6.5), layout="constrained"
)
draw_cells(panels["memory"], memory[None], "One run of memory, and six ways to read it")
for name, view in views.items():
    draw_cells(panels[name], view, f"{name}\nstrides {view.stride()}, offset {view.storage_offset()}")
    panels[name].set(xlim=(0, 5), ylim=(5, 0))
plt.show()

# %% [markdown]
# Transposing swaps the strides. Slicing moves the offset, and a step multiplies a stride. A stride of 0 repeats the
# same cells, and `unfold` makes sliding windows that overlap.
#
# Since views share memory, a write through one shows in all. Indexing with a list or a mask cannot be put as strides,
# so it copies, as `clone` does.

# %%
board = torch.zeros(3, 3)
column, picked = board[:, 0], board[[1, 2]]
column.fill_(1)  # a trailing underscore means "in place"
picked.fill_(7)  # this one is a copy, so `board` gets no 7
print(board)

# %% [markdown]
# NumPy arrays follow the same rule, so the two libraries can share memory too.

# %%
array = np.zeros(3)
torch.from_numpy(array).add_(5)
print(array)

# %% [markdown]
# ## When a view is impossible
#
# Row by row, `x.T` reads cells 0, 4, 8, 1, 5, ... No single stride makes that walk, so `view` refuses to flatten it.
# `reshape` gives a view when it can and a copy when it cannot; `contiguous` copies unless the rows are in order.

# %%
try:
    x.T.view(12)
except RuntimeError as error:
    print("view:", error)
print("reshape:", x.T.reshape(12))
print("strides before and after contiguous():", x.T.stride(), x.T.contiguous().stride())

# %% [markdown]
# ## Broadcasting
#
# To combine two shapes, line them up at the right. An axis of length 1, or a missing one, stretches to fit the other.
# The stretching is the stride of 0 that you saw above, so it takes no memory.

# %%
tens, units = torch.tensor([[10], [20], [30]]), torch.tensor([1, 2, 3, 4])
print(tens.shape, "+", units.shape)
print(tens + units)
print("strides once stretched:", [operand.stride() for operand in torch.broadcast_tensors(tens, units)])

# %% [markdown]
# **A trap.** A column minus a flat list is a whole table, and nothing warns you. Here perfect predictions seem to have
# an error. When a loss will not fall, print the shapes first.

# %%
predictions, targets = torch.tensor([[1.0], [2.0], [3.0]]), torch.tensor([1.0, 2.0, 3.0])
for difference in (predictions - targets, predictions.squeeze(1) - targets):
    print(f"shape {tuple(difference.shape)}: mean squared error {difference.square().mean():.2f}")

# %% [markdown]
# ## Putting it together
#
# A picture from broadcasting, then cut into tiles and blurred, with no loop over pixels.

# %%
steps = torch.linspace(-1, 1, 96)
radius = (steps[:, None] ** 2 + steps**2).sqrt()  # (96, 1) with (96,) gives (96, 96)
rings = (torch.sin(16 * radius) > 0).float()
tiles = rings.view(3, 32, 3, 32).permute(0, 2, 1, 3)  # tile row, tile column, y, x
windows = rings.unfold(0, 7, 1).unfold(1, 7, 1)  # every 7x7 patch
assert tiles.data_ptr() == windows.data_ptr() == rings.data_ptr()  # both are views
print("tiles:", tiles.shape, " windows:", windows.shape)

pictures = {"rings": rings, "tiles[0, 1]": tiles[0, 1], "windows.mean(dim=(2, 3))": windows.mean(dim=(2, 3))}
figure, panels = plt.subplots(1, 3, figsize=(9, 3.3), layout="constrained")
for axes, (title, picture) in zip(panels, pictures.items()):
    axes.imshow(picture, cmap="gray")
    axes.set_title(title)
panels[0].add_patch(plt.Rectangle((31.5, -0.5), 32, 32, fill=False, color="tab:orange", linewidth=3))
plt.show()

# %% [markdown]
# ## Try it
#
# 1. What are the strides of `x.diagonal()`? Work them out, then check.
# 2. Subtract each city's mean from its temperatures. Why do you need `keepdim=True`?
# 3. Set `tiles[1, 1] = 0.5` and draw `rings` again.
#
# Next: [autograd](2_autograd.py).
