# %% [markdown]
# # 4. A small GPT
#
# A GPT does one thing: given some text, it guesses the next character. We build one from scratch and train it on lines
# such as
#
#     14 March 1987=1987-03-14
#
# To guess well after the `=`, it has to learn to convert dates. Unlike prose, this takes seconds to learn, we can mark
# the answers, and we can see in its attention how it does it.

# %%
import calendar
import datetime
import random

import matplotlib.pyplot as plt

import bt as torch
from bt import nn
from bt.nn import functional as F

torch.manual_seed(0)
random.seed(0)

# %% [markdown]
# ## Text as numbers
#
# Each character is a *token*, with a number. We write each date in one of two styles and pad it on the left, so that
# all lines have one length. Some dates are held back for the test.

# %%
PROMPT, ANSWER = 19, 10  # characters up to and including "=", and after it


def line_for(date: datetime.date) -> str:
    day, month, year = f"{date.day:02}", calendar.month_name[date.month], date.year
    written = random.choice([f"{day} {month} {year}", f"{month} {day} {year}"])
    return f"{written}=".rjust(PROMPT) + date.isoformat()


lines = [line_for(datetime.date(1900, 1, 1) + datetime.timedelta(days)) for days in random.sample(range(73_000), 8200)]
alphabet = sorted(set("".join(lines)))


def encode(texts: list[str]) -> torch.Tensor:
    return torch.tensor([[alphabet.index(character) for character in text] for text in texts])


def decode(tokens: torch.Tensor) -> str:
    return "".join(alphabet[token] for token in tokens.tolist())


train, test = encode(lines).split([8000, 200])
print(*lines[:3], train[0], sep="\n")

# %% [markdown]
# ## Attention
#
# Each position holds a vector, and attention is the only place where positions exchange anything. Each makes a *query*
# (what am I looking for?), a *key* (what do I have?) and a *value* (what will I pass on?). It then takes an average of
# the values, weighted by how well their keys match its query. A mask hides the future, which it is meant to guess.


# %%
def attention_weights(query: torch.Tensor, key: torch.Tensor) -> torch.Tensor:
    match = query @ key.mT / query.shape[-1] ** 0.5
    future = torch.ones(match.shape[-2:], dtype=torch.bool).triu(1)
    return match.masked_fill(future, -torch.inf).softmax(dim=-1)


query, key, value = torch.randn(3, 1, 4, 8)
print(attention_weights(query, key))  # row i: how much position i takes from each position

# The library has a faster form of the same thing, which the model will use.
fused = F.scaled_dot_product_attention(query, key, value, is_causal=True)
torch.testing.assert_close(attention_weights(query, key) @ value, fused)

# %% [markdown]
# ## The model
#
# A *block* lets the positions talk, through several *heads* of attention side by side, then lets each think alone,
# through a small network. Both steps *add* to the vector, so gradients have a straight road back.
#
# The GPT turns each token and its position into a vector, runs the blocks, and scores every possible next token.


# %%
class Block(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, 3 * width))
        self.merge = nn.Linear(width, width)
        self.think = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * width), nn.GELU(), nn.Linear(2 * width, width)
        )

    def queries_keys_values(self, x: torch.Tensor) -> torch.Tensor:
        """From (line, position, width) to (3, line, head, position, width of a head)."""
        return self.project(x).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)

    def forward(self, x: torch.Tensor) -> torch.Tensor:
        heard = F.scaled_dot_product_attention(*self.queries_keys_values(x), is_causal=True)
        x = x + self.merge(heard.transpose(1, 2).flatten(2))
        return x + self.think(x)


class GPT(nn.Module):
    def __init__(self, width: int = 48, heads: int = 4, depth: int = 2) -> None:
        super().__init__()
        self.tokens = nn.Embedding(len(alphabet), width)
        self.positions = nn.Embedding(PROMPT + ANSWER, width)
        self.blocks = nn.Sequential(*(Block(width, heads) for _ in range(depth)))
        self.score = nn.Sequential(nn.LayerNorm(width), nn.Linear(width, len(alphabet)))

    def embed(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.tokens(tokens) + self.positions(torch.arange(tokens.shape[1]))

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.score(self.blocks(self.embed(tokens)))


model = GPT()
print(f"{sum(parameter.numel() for parameter in model.parameters()):,} weights")

# %% [markdown]
# ## Writing
#
# To write, guess a token, append it, and go round again. Untrained, the model writes nonsense.


# %%
@torch.no_grad()
def complete(tokens: torch.Tensor) -> torch.Tensor:
    while tokens.shape[1] < PROMPT + ANSWER:
        likeliest = model(tokens)[:, -1].argmax(dim=-1, keepdim=True)
        tokens = torch.cat([tokens, likeliest], dim=1)
    return tokens


print(decode(complete(test[:1, :PROMPT])[0]))

# %% [markdown]
# ## Training
#
# The target is the input, shifted by one. Thanks to the mask, one pass scores the guesses at every position. The date
# before the `=` is random, so we charge only for the answer. Watch it learn the format first, and the content later.

# %%
STEPS = 300
optimizer = torch.optim.AdamW(model.parameters())
schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, max_lr=1e-2, total_steps=STEPS)  # speed up, then settle
losses = []
for step in range(1, STEPS + 1):
    batch = train[torch.randint(len(train), (32,))]
    scores = model(batch[:, :-1])
    loss = F.cross_entropy(scores[:, -ANSWER:].flatten(0, 1), batch[:, -ANSWER:].flatten())
    optimizer.zero_grad()
    loss.backward()
    nn.utils.clip_grad_norm_(model.parameters(), 1.0)  # one odd batch must not undo the progress
    optimizer.step()
    schedule.step()
    losses.append(loss.item())
    if step in (10, 25) or step % 50 == 0:
        print(f"step {step:3}/{STEPS}  loss {losses[-1]:.3f}  {decode(complete(test[:1, :PROMPT])[0])}", flush=True)

right = (complete(test[:, :PROMPT]) == test).all(dim=1)
print(f"test accuracy: {right.float().mean():.1%} of unseen dates are right in every character")

# %%
figure, axes = plt.subplots(figsize=(6.5, 3.2), layout="constrained")
axes.semilogy(losses)
axes.set(xlabel="step", ylabel="loss (log scale)", title="Learning to convert dates")
plt.show()

# %% [markdown]
# ## Where does it look?
#
# Each row is one character of the answer, at the moment of guessing it. Dark cells are the characters that some head
# attended to. Nobody told the model where the day is, or that it moves about: compare the last two rows on the left
# and on the right.

# %%
examples = complete(encode([text.rjust(PROMPT) for text in ("23 October 1987=", "October 23 1987=")]))
figure, panels = plt.subplots(len(model.blocks), 2, figsize=(10, 5.2), layout="constrained", squeeze=False)
with torch.no_grad():
    x = model.embed(examples[:, :-1])
    for number, (block, row) in enumerate(zip(model.blocks, panels), 1):
        query, key, _ = block.queries_keys_values(x)
        strongest = attention_weights(query, key).amax(dim=1)
        for axes, weights, text in zip(row, strongest, map(decode, examples)):
            picture = axes.imshow(weights[-ANSWER:], cmap="Blues", vmin=0, vmax=1, aspect="auto")
            axes.set_xticks(range(len(text) - 1), text[:-1])
            axes.set_yticks(range(ANSWER), text[-ANSWER:])
            axes.set(
                title=f"block {number}, given {text[: PROMPT - 1].strip()}",
                xlabel="looking at",
                ylabel="about to write",
            )
        x = block(x)
figure.colorbar(picture, ax=panels, label="weight, in the head that gives most")
plt.show()

# %% [markdown]
# ## Try it
#
# 1. Ask for `31 February 2001=`, then for the year 3456. What has it learned, and what has it not?
# 2. Leave the positions out of `embed`. Which parts of the answer suffer?
# 3. Charge for every position instead of the last ten. Then, in `complete`, draw each token with
#    `torch.multinomial(scores.softmax(dim=-1), 1)` and start from a single space: it will make up dates of its own.
#    That is how GPTs write prose.
#
# Next: [porting a PyTorch project](5_porting.py).
