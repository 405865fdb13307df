# %% [markdown]
# # 2. Autograd
#
# Training asks one question again and again: if this number grew a little, how would the loss change? The answer is
# the *gradient*. Autograd finds it for every number at once, by recording what you compute and walking the record
# backwards.

# %%
from typing import Any

import matplotlib.pyplot as plt

import bt as torch

# %% [markdown]
# ## A first gradient
#
# Mark the tensors that you care about with `requires_grad=True`, compute one number from them, and call `backward`.

# %%
x = torch.tensor(3.0, requires_grad=True)
(x**2).backward()
print("the slope of x² at 3:", x.grad)
print("found by nudging x:  ", (3.0001**2 - 3**2) / 0.0001)

# %% [markdown]
# Nudging takes a run of the program for each input. `backward` takes one pass, however many there are.
#
# ## The graph
#
# Each result remembers the operation that made it in `grad_fn`, and that points to the operations before it. Here is
# one neuron with input 2 and target 1, and a penalty on its weight.

# %%
w = torch.tensor(0.5, requires_grad=True)
b = torch.tensor(-0.5, requires_grad=True)
loss = (torch.tanh(b + w * 2) - 1) ** 2 + w.abs()
print(loss.grad_fn.name(), "came from", [node.name() for node, _ in loss.grad_fn.next_functions])

# %% [markdown]
# That is all we need to draw it. A *hook* on each node reports the gradients that it passes on during `backward`, and
# we write those on the arrows.


# %%
def draw_backward(result: torch.Tensor, **leaves: torch.Tensor) -> None:
    """Runs `result.backward()` on a graph of single numbers, and draws what flows along each edge."""
    places: dict[Any, tuple[int, int]] = {}  # each node's column and row
    passed_on: dict[Any, Any] = {}

    def visit(node: Any, column: int, row: int) -> None:
        places[node] = column, row
        for source, _ in node.next_functions:
            if source is not None and source not in places:  # None stands for a constant
                visit(source, column, row + 1)
                column = max(places.values())[0] + 1

    visit(result.grad_fn, 0, 0)
    for node in places:
        node.register_hook(lambda outgoing, incoming, node=node: passed_on.update({node: outgoing}))
    result.backward()

    names = {id(leaf): f"{name}.grad = {leaf.grad:.2f}" for name, leaf in leaves.items()}
    _, axes = plt.subplots(figsize=(6.5, 6), layout="constrained")
    boxes = {}
    for node, place in places.items():
        is_leaf = hasattr(node, "variable")
        label = names[id(node.variable)] if is_leaf else node.name().removesuffix("Backward0").lower()
        colour = "gold" if is_leaf else "lightblue"
        boxes[node] = axes.text(*place, label, ha="center", va="center", bbox={"boxstyle": "round", "fc": colour})
    for node, start in places.items():
        for (source, _), gradient in zip(node.next_functions, passed_on.get(node, ())):
            if source is not None:
                end = places[source]
                ends = {"patchA": boxes[node].get_bbox_patch(), "patchB": boxes[source].get_bbox_patch()}
                axes.annotate("", end, start, arrowprops={"arrowstyle": "->", **ends})
                middle = ((start[0] + end[0]) / 2, (start[1] + end[1]) / 2)
                axes.text(*middle, f"{gradient:.2f}", ha="center", va="center", color="firebrick", backgroundcolor="w")
    columns, rows = zip(*places.values())
    axes.set(xlim=(-0.5, max(columns) + 0.5), ylim=(max(rows) + 0.4, -0.4))
    axes.set_title("The gradient, from the loss (top) back to the leaves")
    axes.axis("off")
    plt.show()


draw_backward(loss, w=w, b=b)

# %% [markdown]
# Read it from the top, where the gradient is 1. Each node multiplies what arrives by its own slope, which is the chain
# rule: `w * 2` doubles it, and an addition hands it on unchanged. `w` was used twice, so two arrows reach it, and
# `w.grad` is their sum.
#
# ## Three things that surprise everyone
#
# **Gradients add up** across calls too, until you clear them. This is why training loops call `zero_grad`.

# %%
x = torch.tensor(3.0, requires_grad=True)
for _ in range(3):
    (x**2).backward()
    print(x.grad)

# %% [markdown]
# **A graph is used once.** `backward` frees the values that were saved for it, unless you pass `retain_graph=True`.
#
# **Saved values must not change.** The slope of `exp` is its own result, so overwriting that would give a wrong
# gradient. Autograd notices.

# %%
used = x.exp()
used.backward()
overwritten = x.exp()
overwritten += 1
for result in (used, overwritten):
    try:
        result.backward()
    except RuntimeError as error:
        print("RuntimeError:", error)

# %% [markdown]
# ## Gradients of gradients
#
# `autograd.grad` returns a gradient instead of storing it. With `create_graph=True` that work is recorded too, so it
# can be differentiated again. Each output here depends on one input, so the gradient of the sum holds every slope.

# %%
points = torch.linspace(-3, 3, 200, requires_grad=True)
curve = points.tanh()
(slope,) = torch.autograd.grad(curve.sum(), points, create_graph=True)
(bend,) = torch.autograd.grad(slope.sum(), points)

figure, axes = plt.subplots(figsize=(6.5, 3.5), layout="constrained")
for label, values in {"tanh(x)": curve, "first derivative": slope, "second derivative": bend}.items():
    axes.plot(points.detach(), values.detach(), label=label)  # detach: the values without their history
axes.set(xlabel="x", title="Derivatives that we never wrote down")
axes.grid(alpha=0.3)
axes.legend()
plt.show()

# %% [markdown]
# ## Learning is walking downhill
#
# To fit a line, step its two numbers against their gradient, over and over. The step is no part of the model, so it
# happens under `no_grad`, which pauses the recording.

# %%
torch.manual_seed(0)
inputs = torch.rand(50) * 3 - 1
targets = 2 * inputs - 1 + 0.3 * torch.randn(50)


def error_of(line: torch.Tensor) -> torch.Tensor:
    """The mean squared error of each (slope, intercept) pair along the last axis."""
    return (line[..., :1] * inputs + line[..., 1:] - targets).square().mean(dim=-1)


line = torch.tensor([-1.0, -2.5], requires_grad=True)
visited = [line.detach().clone()]
for _ in range(40):
    error_of(line).backward()
    with torch.no_grad():
        line -= 0.1 * line.grad
    line.grad = None
    visited.append(line.detach().clone())
print(f"fitted slope {line[0]:.2f} and intercept {line[1]:.2f}; the data came from 2 and -1")

# %%
path = torch.stack(visited)
grid = torch.stack(torch.meshgrid(torch.linspace(-1.5, 4, 60), torch.linspace(-3, 1, 60), indexing="xy"), dim=-1)
figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.8), layout="constrained")
left.clabel(left.contour(grid[..., 0], grid[..., 1], error_of(grid), [0.25, 1, 2, 4, 8], colors="gray"))
left.plot(path[:, 0], path[:, 1], ".-")
left.annotate("start", path[0].tolist(), (6, -10), textcoords="offset points")
left.set(xlabel="slope", ylabel="intercept", title="The steps, on a map of the error")
right.scatter(inputs, targets, s=10, color="black")
for step, colour in {0: "tab:red", 3: "tab:orange", 40: "tab:green"}.items():
    right.axline((0, path[step, 1].item()), slope=path[step, 0].item(), color=colour, label=f"step {step}")
right.set(xlabel="input", ylabel="target", title="The line")
right.legend()
plt.show()

# %% [markdown]
# ## A gradient of your own
#
# A `Function` pairs a forward computation with its backward. `gradcheck` tests the pair by nudging, in float64.


# %%
class Cube(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: torch.Tensor) -> torch.Tensor:
        ctx.save_for_backward(x)
        return x**3

    @staticmethod
    def backward(ctx: Any, incoming: torch.Tensor) -> torch.Tensor:
        (x,) = ctx.saved_tensors
        return incoming * 3 * x**2


print("gradcheck:", torch.autograd.gradcheck(Cube.apply, torch.randn(5, dtype=torch.float64, requires_grad=True)))

# %% [markdown]
# ## Try it
#
# 1. Draw the graph of `w.sin() * w.exp()` for a fresh `w`, and find the product rule in it.
# 2. Raise the step size from 0.1 to 0.6, then to 1. What does the path do?
# 3. Change the 3 in `Cube.backward` to 2, and read what `gradcheck` says.
#
# Next: [a classifier](3_classifier.py).
