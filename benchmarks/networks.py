"""Small networks of the usual kinds, built from the seed alone with either library. The tests train them too."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple


class Task(NamedTuple):
    model: Any
    optimizer: Any
    loss: Callable[[], Any]
    max_norm: float | None = None

    def step(self, torch: Any) -> Any:
        loss = self.loss()
        self.optimizer.zero_grad()
        loss.backward()
        if self.max_norm is not None:
            torch.nn.utils.clip_grad_norm_(self.model.parameters(), self.max_norm)
        self.optimizer.step()
        return loss.detach()


def _mlp(nn: Any, sizes: list[int], activation: Any) -> Any:
    layers = [layer for pair in zip(sizes, sizes[1:]) for layer in (nn.Linear(*pair), activation())]
    return nn.Sequential(*layers[:-1])


def perceptron(torch: Any, batch: int = 64, sizes: tuple[int, ...] = (784, 128, 10)) -> Task:
    """With the defaults, the step of examples/train_classifier.py."""
    model = _mlp(torch.nn, list(sizes), torch.nn.ReLU)
    inputs, labels = torch.rand(batch, sizes[0]), torch.randint(sizes[-1], (batch,))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.1)
    return Task(model, optimizer, lambda: torch.nn.functional.cross_entropy(model(inputs), labels))


def resnet(torch: Any, batch: int = 32, side: int = 32) -> Task:
    nn = torch.nn

    def convolution(inputs: int, outputs: int, size: int, stride: int = 1) -> Any:
        return nn.Sequential(nn.Conv2d(inputs, outputs, size, stride, size // 2, bias=False), nn.BatchNorm2d(outputs))

    class Block(nn.Module):  # type: ignore[name-defined]
        def __init__(self, inputs: int, outputs: int, stride: int) -> None:
            super().__init__()
            self.first, self.second = convolution(inputs, outputs, 3, stride), convolution(outputs, outputs, 3)
            self.shortcut = nn.Identity() if stride == 1 else convolution(inputs, outputs, 1, stride)

        def forward(self, x: Any) -> Any:
            return (self.second(self.first(x).relu()) + self.shortcut(x)).relu()

    blocks = [Block(16, 16, 1), Block(16, 32, 2), Block(32, 64, 2)]
    head = [nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(64, 10)]
    model = nn.Sequential(convolution(3, 16, 3), nn.ReLU(inplace=True), *blocks, *head)
    images, labels = torch.randn(batch, 3, side, side), torch.randint(10, (batch,))
    optimizer = torch.optim.SGD(model.parameters(), lr=0.003, momentum=0.9, weight_decay=1e-4)
    return Task(model, optimizer, lambda: nn.functional.cross_entropy(model(images), labels))


def gpt(torch: Any, batch: int = 12, length: int = 64, width: int = 128, vocabulary: int = 65) -> Task:
    nn = torch.nn

    class Block(nn.Module):  # type: ignore[name-defined]
        def __init__(self) -> None:
            super().__init__()
            self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
            self.merge = nn.Sequential(nn.Linear(width, width), nn.Dropout(0.1))
            self.mlp = nn.Sequential(nn.LayerNorm(width), _mlp(nn, [width, 4 * width, width], nn.GELU), nn.Dropout(0.1))

        def forward(self, x: Any) -> Any:
            heads = [part.view(batch, length, 4, -1).transpose(1, 2) for part in self.project(x).split(width, 2)]
            attended = nn.functional.scaled_dot_product_attention(*heads, is_causal=True)
            x = x + self.merge(attended.transpose(1, 2).reshape(x.shape))
            return x + self.mlp(x)

    body = nn.Sequential(Block(), Block(), nn.LayerNorm(width), nn.Linear(width, vocabulary, bias=False))
    model = nn.ModuleList([nn.Embedding(vocabulary, width), nn.Embedding(length, width), body])
    text = torch.randint(vocabulary, (batch, length + 1))

    def loss() -> Any:
        logits = body(model[0](text[:, :-1]) + model[1](torch.arange(length)))
        return nn.functional.cross_entropy(logits.view(-1, vocabulary), text[:, 1:].reshape(-1))

    return Task(model, torch.optim.AdamW(model.parameters(), lr=1e-3), loss, 1.0)


def lstm(torch: Any, batch: int = 20, length: int = 35, width: int = 128, vocabulary: int = 1000) -> Task:
    nn = torch.nn
    embed, recur = nn.Embedding(vocabulary, width), nn.LSTM(width, width, 2, dropout=0.2)
    model = nn.ModuleList([embed, recur, nn.Linear(width, vocabulary)])
    text = torch.randint(vocabulary, (length + 1, batch))

    def loss() -> Any:
        return nn.functional.cross_entropy(model[2](recur(embed(text[:-1]))[0]).flatten(0, 1), text[1:].flatten())

    return Task(model, torch.optim.Adam(model.parameters(), lr=1e-3), loss, 0.25)


def ppo(torch: Any, batch: int = 128) -> Task:
    nn = torch.nn
    actor, critic = _mlp(nn, [11, 64, 64, 4], nn.Tanh), _mlp(nn, [11, 64, 64, 1], nn.Tanh)
    model, states, returns = nn.ModuleList([actor, critic]), torch.randn(4 * batch, 11), torch.randn(4 * batch)
    with torch.no_grad():
        behaviour = torch.distributions.Categorical(logits=actor(states))
        actions = behaviour.sample()
        old_log_probs, advantages = behaviour.log_prob(actions), returns - critic(states).view(-1)

    def loss() -> Any:
        rows = torch.randperm(len(states))[:batch]
        policy = torch.distributions.Categorical(logits=actor(states[rows]))
        ratio = (policy.log_prob(actions[rows]) - old_log_probs[rows]).exp()
        gain = (advantages[rows] - advantages[rows].mean()) / (advantages[rows].std() + 1e-8)
        policy_loss = torch.max(-gain * ratio, -gain * ratio.clamp(0.8, 1.2)).mean()
        value_loss = ((critic(states[rows]).view(-1) - returns[rows]) ** 2).mean()
        return policy_loss - 0.01 * policy.entropy().mean() + 0.5 * value_loss

    return Task(model, torch.optim.Adam(model.parameters(), lr=2.5e-4, eps=1e-5), loss, 0.5)


def physics(torch: Any, batch: int = 1000) -> Task:
    """Burgers' equation, whose residual needs second derivatives of the network."""
    model = _mlp(torch.nn, [2, 32, 32, 32, 1], torch.nn.Tanh)
    x, t = (2 * torch.rand(batch, 1) - 1).requires_grad_(), torch.rand(batch, 1).requires_grad_()
    start = torch.cat([2 * torch.rand(100, 1) - 1, torch.zeros(100, 1)], 1)

    def derivative(y: Any, by: Any) -> Any:
        return torch.autograd.grad(y, by, torch.ones_like(y), create_graph=True)[0]

    def loss() -> Any:
        u = model(torch.cat([x, t], 1))
        u_x = derivative(u, x)
        residual = derivative(u, t) + u * u_x - 0.01 / math.pi * derivative(u_x, x)
        return residual.square().mean() + (model(start) + torch.sin(math.pi * start[:, :1])).square().mean()

    return Task(model, torch.optim.Adam(model.parameters(), lr=1e-3), loss)
