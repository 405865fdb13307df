# %% [markdown]
# # 3. Training a classifier
#
# We teach a small network to read handwritten digits, find out honestly how good it is, and look at its mistakes. The
# same five steps train almost any model: data, model, loss, loop, test.
#
# The images are *Optical Recognition of Handwritten Digits* by E. Alpaydin and C. Kaynak (UCI Machine Learning
# Repository, CC BY 4.0), and come with bt's source.

# %%
import tempfile
from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np

import bt as torch
from bt import nn
from bt.utils.data import DataLoader, TensorDataset

torch.manual_seed(0)
HERE = Path(__file__).parent if "__file__" in globals() else Path.cwd()  # a notebook has no __file__

# %% [markdown]
# ## Data
#
# Each row holds 64 pixels from 0 to 16, then the digit. We scale the pixels to 0-1 and shape them as convolutions
# expect: (image, channel, height, width).
#
# A model can memorise what it has seen, so we split the images three ways. It learns from the *training* set, we watch
# its progress on the *validation* set, and the *test* set stays untouched until the end.

# %%
rows = torch.from_numpy(np.loadtxt(HERE / "../examples/data/digits.csv.gz", delimiter=",", dtype=np.int64))
rows = rows[torch.randperm(len(rows))]
train, validation, test = (
    TensorDataset(part[:, :64].reshape(-1, 1, 8, 8) / 16, part[:, 64]) for part in rows.split([1197, 300, 300])
)

figure, panels = plt.subplots(2, 10, figsize=(9, 2.6), layout="constrained")
for axes, image, label in zip(panels.flat, *train.tensors):
    axes.imshow(image[0], cmap="gray_r")
    axes.set(title=label.item(), xticks=[], yticks=[])
figure.suptitle("Training images and their labels")
plt.show()

# %% [markdown]
# ## Model
#
# A convolution slides small filters over the image to find strokes, `ReLU` keeps the positive responses, and pooling
# halves the resolution. The last layer gives ten scores, one for each digit. Passing a batch through layer by layer is
# the quickest way to understand a model, and to find a wrong size in it.


# %%
def make_model() -> nn.Sequential:
    return nn.Sequential(
        nn.Conv2d(1, 16, kernel_size=3, padding=1),
        nn.ReLU(),
        nn.Conv2d(16, 32, kernel_size=3, padding=1),
        nn.ReLU(),
        nn.MaxPool2d(2),
        nn.Flatten(),
        nn.Dropout(0.3),  # zeroes features at random while training, so that none is relied on alone
        nn.Linear(32 * 4 * 4, 10),
    )


model = make_model()
features, labels = train[:32]
for layer in model:
    features = layer(features)
    weights = sum(parameter.numel() for parameter in layer.parameters())
    print(f"{type(layer).__name__:10} {weights:5} weights, gives {tuple(features.shape)}")

# %% [markdown]
# ## Loss
#
# *Cross-entropy* turns the scores into probabilities and charges -log of the one given to the right digit. An untrained
# model should guess evenly and pay -log(1/10) = 2.30. If yours starts far from that, look for a bug before you train.

# %%
loss_of = nn.CrossEntropyLoss()


@torch.no_grad()
def evaluate(model: nn.Module, data: TensorDataset) -> tuple[float, float]:
    """The loss and the accuracy."""
    model.eval()  # turns dropout off
    images, labels = data.tensors
    scores = model(images)
    return loss_of(scores, labels).item(), (scores.argmax(dim=1) == labels).float().mean().item()


print("before training: loss {:.2f}, accuracy {:.0%}".format(*evaluate(model, validation)))

# %% [markdown]
# ## Loop
#
# This is the downhill walk of the last tutorial. The loader deals out shuffled batches, and the optimizer takes the
# steps. One pass over the training set is an *epoch*.

# %%
EPOCHS = 10
loader = DataLoader(train, batch_size=32, shuffle=True)
optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
history = []
for epoch in range(1, EPOCHS + 1):
    model.train()
    for images, labels in loader:
        loss = loss_of(model(images), labels)  # how wrong are we?
        optimizer.zero_grad()  # forget the last batch's gradients
        loss.backward()  # which way is downhill?
        optimizer.step()  # go a little that way
    history.append([evaluate(model, train), evaluate(model, validation)])
    print("epoch {:2}/{}: validation loss {:.3f}, accuracy {:.1%}".format(epoch, EPOCHS, *history[-1][1]), flush=True)

# %%
curves = torch.tensor(history)  # epoch, data set, measure
figure, (left, right) = plt.subplots(1, 2, figsize=(9, 3.3), layout="constrained")
left.plot(range(1, EPOCHS + 1), curves[..., 0], ".-", label=["training", "validation"])
left.set(xlabel="epoch", title="Loss")
left.legend()
right.plot(range(1, EPOCHS + 1), 100 * curves[..., 1], ".-")
right.set(xlabel="epoch", title="Accuracy (%)")
plt.show()

# %% [markdown]
# The gap between the curves is what the model has memorised rather than learned. When the validation loss turns upward
# while the training loss still falls, the model is *overfitting*, and more epochs will not help.
#
# ## Test
#
# One number hides a lot, so we also count which digits are taken for which, and look at the images that the model
# found hardest.

# %%
print(f"test accuracy: {evaluate(model, test)[1]:.1%}")
images, labels = test.tensors
with torch.no_grad():
    probabilities = model(images).softmax(dim=1)
confidence, guesses = probabilities.max(dim=1)
confusion = torch.bincount(labels * 10 + guesses, minlength=100).view(10, 10)
hardest = probabilities[torch.arange(len(labels)), labels].argsort()[:6]

left, right = plt.figure(figsize=(9, 4.2), layout="constrained").subfigures(1, 2)
axes = left.subplots()
axes.imshow(confusion, cmap="Blues", vmax=2 * confusion.max().item())
for label, guess in confusion.nonzero().tolist():
    colour = "black" if label == guess else "firebrick"
    axes.text(guess, label, confusion[label, guess].item(), ha="center", va="center", color=colour)
axes.set(xlabel="the model's guess", ylabel="true digit", xticks=range(10), yticks=range(10))
left.suptitle("Test images, counted")
for axes, index in zip(right.subplots(2, 3).flat, hardest):
    axes.imshow(images[index, 0], cmap="gray_r")
    axes.set(xticks=[], yticks=[])
    caption = f"true {labels[index]}\nguess {guesses[index]} ({confidence[index]:.0%})"
    axes.set_xlabel(caption, color="black" if guesses[index] == labels[index] else "firebrick")
right.suptitle("The six hardest")
plt.show()

# %% [markdown]
# ## Keep it
#
# Save the weights, and load them into a fresh model of the same shape. PyTorch reads the same file.

# %%
with tempfile.TemporaryDirectory() as folder:
    torch.save(model.state_dict(), Path(folder, "digits.pt"))
    restored = make_model()
    restored.load_state_dict(torch.load(Path(folder, "digits.pt")))
assert evaluate(restored, test) == evaluate(model, test)

# %% [markdown]
# ## Try it
#
# 1. Train on only the first 50 images, for 200 epochs. What do the two loss curves do?
# 2. Delete `optimizer.zero_grad()`. It is worth seeing this bug once on purpose.
# 3. Shift the test images sideways with `images.roll(1, dims=3)`. How much accuracy is left? Win it back by shifting
#    each training batch at random.
#
# Next: [a small GPT](4_gpt.py).
