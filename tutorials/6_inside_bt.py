# %% [markdown]
# # 6. Inside bt
#
# PyTorch's API has hundreds of operators, but most of those that move data are one of three loops in disguise:
#
# | Kernel | Does | Behind |
# | --- | --- | --- |
# | **replay** | applies writes, adds and reads in order | indexing, scatters, the gradients of embeddings |
# | **permute** | copies through an index map | `contiguous`, `clone`, `cat`, `flip` |
# | **reduce** | folds many cells into one | `sum`, `max`, the gradient of every broadcast |
#
# Each obeys laws short enough to state in a line of Python. We test the real kernels against those lines, then add an
# operator of our own.

# %%
import itertools
from typing import Any

import matplotlib.pyplot as plt
import numpy as np

import bt
from bt._ops.declare import pointwise, primitive, public

bt.manual_seed(0)

# %% [markdown]
# ## Replay
#
# A `History` is a list of operations on numbered slots. Replaying it changes a tensor, and returns what the reads saw.

# %%
history = bt.History()
history.write(1, 5)
history.add(1, 2)
history.read(1)
history.add(3, 4)
history.write(1, 9)
history.read(1)

slots = bt.zeros(4, dtype=bt.int64)
print("the reads saw", history.replay(slots), "and the slots hold", slots)

# %% [markdown]
# **Law: a slot holds its last write plus the adds since, and a read sees exactly what came before it.** A history can
# be sliced, so we can replay each beginning of it and watch.

# %%
states = bt.zeros(len(history) + 1, 4, dtype=bt.int64)
for count, state in enumerate(states):
    history[:count].replay(state)


def draw(axes: plt.Axes, numbers: bt.Tensor, colours: bt.Tensor, title: str) -> None:
    axes.imshow(colours, cmap="Set3", vmin=0, vmax=11)
    for (row, column), number in np.ndenumerate(numbers.numpy()):
        axes.text(column, row, number, ha="center", va="center")
        axes.add_patch(plt.Rectangle((column - 0.5, row - 0.5), 1, 1, fill=False, color="white"))
    axes.set_title(title, loc="left")
    axes.set(xticks=[], yticks=[], frame_on=False)


figure, axes = plt.subplots(figsize=(7.5, 3.6), layout="constrained")
changed = states.diff(dim=0, prepend=states[:1]) != 0
draw(axes, states.T, bt.where(changed, 5, 8).T, "The slots after each operation (orange: just changed)")
axes.set_aspect("auto")
axes.set_xticks(range(7), ["start", "write(1, 5)", "add(1, 2)", "read(1)", "add(3, 4)", "write(1, 9)", "read(1)"])
axes.set_yticks(range(4), [f"slot {slot}" for slot in range(4)])
plt.show()

# %% [markdown]
# The law settles what happens when an index repeats: the last write wins, always. On several threads each owns some of
# the slots, so none can race another.
#
# **Law: a refused operation changes nothing.** Every index is checked before the first write.

# %%
indices, values = bt.randint(100, (50_000,)), bt.randn(50_000)
by_hand = [0.0] * 100
for index, value in zip(indices.tolist(), values.tolist()):
    by_hand[index] = value
assert bt.zeros(100).index_put_((indices,), values).tolist() == by_hand

try:
    slots[bt.tensor([0, 1, 99])] = -1
except IndexError as error:
    print(f"{error}; the slots still hold {slots}")

# %% [markdown]
# ## Permute
#
# `out[i] = source[map(i)]`, where strides give the map, as in the first tutorial. The kernel works in tiles that fit
# the cache, but must give what this loop gives.
#
# **Law: the copy moves bits exactly**, even the sign of a zero and the payload of a NaN. So we test it on random bits.

# %%
bits = bt.randint(-(2**31), 2**31, (24,), dtype=bt.int32)
bits[:2] = bt.tensor([-(2**31), 0x7FC01234])  # as floats: -0.0, and a NaN with a payload
view = bits.view(bt.float32).view(2, 3, 4).permute(2, 0, 1)

index_map = [
    sum(index * stride for index, stride in zip(position, view.stride()))
    for position in itertools.product(*map(range, view.shape))
]
print("map:", index_map)
assert view.contiguous().view(bt.int32).flatten().tolist() == [bits[cell].item() for cell in index_map]

# %% [markdown]
# ## Reduce
#
# Broadcasting copies one cell to many. Those many are its *fiber*, and reducing runs the other way.
#
# **Law: reducing to a shape gives each output the sum of its fiber.**

# %%
table = bt.arange(1, 13).view(3, 4)
figure, panels = plt.subplots(2, 2, figsize=(7, 4.6), layout="constrained")
for (before, after), shape in zip(panels, [(1, 4), (3, 1)]):
    sums = table.sum_to_size(shape)
    fibers = bt.arange(sums.numel()).view(shape)
    draw(before, table, fibers.expand(3, 4), f"one colour for each fiber of {shape}")
    draw(after, sums, fibers, f"sum_to_size{shape}")
    after.set(xlim=(-0.5, 3.5), ylim=(2.5, -0.5))  # cells of the same size as on the left
plt.show()

# %% [markdown]
# **Law: reducing is the adjoint of broadcasting**: `broadcast(a) · b == a · reduce(b)`. That is exactly what a gradient
# must satisfy, so one kernel gives the gradient of every operator that broadcasts.

# %%
a, b = bt.tensor([[1.0], [2.0], [3.0]], requires_grad=True), table.float()
assert (a.expand(3, 4) * b).sum() == (a * b.sum_to_size(3, 1)).sum()
(a + bt.zeros(3, 4)).backward(b)
assert bt.equal(a.grad, b.sum_to_size(3, 1))

# %% [markdown]
# ## The same bits on any number of threads
#
# Floating-point sums depend on their order. The obvious way to use threads, a share each, makes the answer depend on
# how many there are. bt cuts the work into blocks by its shape alone, and combines them in a fixed tree, so threads
# only decide *who* adds each block.

# %%
numbers, usual = bt.randn(3_000_000), bt.get_num_threads()
totals = set()
for threads in (1, 2, 3, 7):
    bt.set_num_threads(threads)
    a_share_each = sum(share.sum() for share in numbers.chunk(threads))
    totals.add(total := numbers.sum().item())
    print(f"threads: {threads}   a share each: {a_share_each:.6f}   bt: {total:.6f}")
bt.set_num_threads(usual)
assert len(totals) == 1

# %% [markdown]
# ## Adding an operator
#
# The decorators below are bt's own, from its private `_ops` package; in an application, use `autograd.Function`.
#
# The simplest operator is a *composite* of others, which give it its gradient. `public` makes it a method, with `out=`
# and an in-place form. Declared in a file of `bt/_ops/`, it would be a function of `bt` too.


# %%
@public(inplace=True)
def smoothstep(input: bt.Tensor) -> bt.Tensor:
    """Rises smoothly from 0 to 1 as the input does."""
    inside = input.clamp(0, 1)
    return inside * inside * (3 - 2 * inside)


x = bt.tensor([-1.0, 0.25, 0.5, 2.0])
print(x.smoothstep(), x.clone().smoothstep_(), smoothstep(x, out=bt.empty(4)), sep="\n")

# %% [markdown]
# A *pointwise* operator maps a compiled loop, here NumPy's cube root, and bt supplies the broadcasting, dtypes, strides
# and threads. It needs a gradient rule for each input. The rule's parameter names say what to save: this one asks for
# `result`, so the input is not kept.


# %%
@public(inplace=True)
@pointwise(input=lambda grad, result: grad / (3 * result * result), ufunc=np.cbrt, floating=True)
def cbrt(input: bt.Tensor) -> Any:
    """The cube root of each element."""


print(bt.tensor([-8, 27]).cbrt())

# %% [markdown]
# Any other operator with a rule of its own is a *primitive*. This one sums values into bins with the replay kernel.
# The gradient of adding to a slot is reading from it.


# %%
@public()
@primitive(input=lambda grad, bins: grad[bins])
def bin_sums(input: bt.Tensor, bins: bt.Tensor, count: int) -> bt.Tensor:
    """The sum of the elements that fall in each of `count` bins."""
    sums, adds = input.new_zeros(count), bt.History()
    adds.add(bins, input)
    adds.replay(sums)
    return sums


bins = bt.tensor([0, 2, 2, 0])
x = bt.tensor([1.0, 8.0, 19.0, 7.0], dtype=bt.float64, requires_grad=True)
print(x.bin_sums(bins, 3))

# %% [markdown]
# Never trust a rule that you have not checked. Ours are written in operators, so second derivatives come free.

# %%
for test in (bt.autograd.gradcheck, bt.autograd.gradgradcheck):
    print(f"{test.__name__}:", test(lambda x: x.cbrt().bin_sums(bins, 3), x))

# %% [markdown]
# ## Try it
#
# 1. Add `hypot3(input, second, third)` as a composite. Does it broadcast? Did you have to do anything for that?
# 2. Write `flip` for a vector as a `History` of reads.
# 3. Read [the architecture](../docs/architecture.md), which follows one multiplication down to its loop and back, and
#    `tests/core/test_laws.py`, which tests these laws on random shapes, strides and dtypes.
