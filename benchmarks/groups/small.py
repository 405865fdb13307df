"""Calls on small tensors, where the cost is the call itself, without and with autograd."""

from collections.abc import Iterator

from ..case import Case, Sizes, floats, integers

PLAIN = {
    "a + b": "a + b",
    "a * 2.5": "a * 2.5",
    "a - v": "a - v",
    "a.mul_(1.0)": "np.multiply(a, 1.0, out=a)",
    "a > b": "a > b",
    "a.exp()": "np.exp(a)",
    "torch.relu(a)": "np.maximum(a, 0)",
    "a.sum()": "a.sum()",
    "a.mean(1)": "a.mean(1)",
    "a.argmax(1)": "a.argmax(1)",
    "a @ w": "a @ w",
    "F.linear(a, w, v)": "a @ w.T + v",
    "a.view(-1)": "a.reshape(-1)",
    "a.t()": "a.T",
    "a.unsqueeze(0)": "a[None]",
    "a[1]": "a[1]",
    "a[:, 1:3]": "a[:, 1:3]",
    "a[i]": "a[i]",
    "a[1, 2].item()": "a[1, 2].item()",
    "a.clone()": "a.copy()",
    "a.double()": "a.astype(np.float64)",
    "torch.cat([a, b])": "np.concatenate([a, b])",
    "torch.zeros(4, 4)": "np.zeros((4, 4), np.float32)",
    "torch.tensor([1.0, 2.0, 3.0])": "np.array([1.0, 2.0, 3.0], np.float32)",
}
RECORDED = ["a * b", "a.tanh()", "a.sum()", "a @ w", "a.t()", "a[1]", "F.linear(a, w, v)"]
DIFFERENTIATED = ["(a * b).sum()", "(a + v).tanh().mean()", "F.mse_loss(F.linear(a, w, v).relu(), b)"]


def cases(sizes: Sizes) -> Iterator[Case]:
    rows, columns = sizes.randint(3, 8), sizes.randint(3, 8)
    inputs = {"a": floats(rows, columns), "b": floats(rows, columns), "v": floats(columns)}
    inputs |= {"w": floats(columns, columns), "i": integers(rows, 3)}
    for expression, numpy in PLAIN.items():
        yield Case(f"`{expression}`", expression, inputs, numpy)
    tracked = "a.requires_grad_(); w.requires_grad_(); v.requires_grad_()"
    for expression in RECORDED:
        yield Case(f"`{expression}`, recorded", expression, inputs, setup=tracked)
    for expression in DIFFERENTIATED:
        yield Case(f"`{expression}.backward()`", f"{expression}.backward() or a.grad", inputs, setup=tracked)
