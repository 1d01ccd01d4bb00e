"""The splitter and the classifier, and their losses. Both see grey levels from 0 to 255."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from flatleaf_plugins.ocr.characters import HEIGHT, STEP, WINDOW
from flatleaf_training.characters.data import WIDTH
from flatleaf_training.detectors.augment import retoned
from flatleaf_training.layers import Conv, Tensor
from flatleaf_training.loop import Batch, Forward
from flatleaf_training.synthetic.text import ALPHABET

CHARACTERS_A_STRIP = 8
METADATA = {"alphabet": ALPHABET}


class Splitter(nn.Module):
    """For a window at every other column: does its middle fall between two characters?"""

    @nn.compact
    def __call__(self, grey: Tensor) -> Tensor:
        x = Conv(16, 5, stride=2)(grey * (1 / 128) + -1.0)
        x = Conv(32, stride=(2, 1))(x)
        x = Conv(48, stride=(2, 1))(x)
        x = Conv(96, (HEIGHT // 8, 1), padding=0)(x)
        for columns in (1, 2, 4, 8, 1):
            x = x + Conv(96, (1, 3), dilation=(1, columns))(x)
        return Conv(1, 1, norm=False, relu=False)(x)


class Classifier(nn.Module):
    """Names the character in a window. A second channel is 255 between that character's splits.

    The neighbours stay in sight, since only their height tells a small o from a capital.
    """

    @nn.compact
    def __call__(self, window: Tensor) -> Tensor:
        x = Conv(24, 5, stride=2)(window * (1 / 128) + -1.0)
        for features in (48, 80):
            x = Conv(features, stride=2)(x)
            x = x + Conv(features)(x)
        x = Conv(96, stride=(1, 2))(x)
        x = Conv(160, (HEIGHT // 8, WINDOW // 16), padding=0)(x)
        return Conv(len(ALPHABET), 1, norm=False, relu=False)(x)


def splitter_loss(forward: Forward, batch: Batch, key: jax.Array) -> dict[str, jax.Array]:
    logit = forward(255 * retoned(batch["grey"] / 255, key)[..., None])[:, 0, :, 0]
    # The strip's own ends are no splits.
    splits = jnp.where(batch["splits"] % WIDTH == 0, 2 * WIDTH, batch["splits"])
    columns = STEP * jnp.arange(WIDTH // STEP) + 0.5
    distance = jnp.abs(columns[:, None] - splits[:, None]).min(-1)
    target = (2 - distance / 1.5).clip(0, 1)
    return {"loss": optax.sigmoid_binary_cross_entropy(logit, target).mean()}


def classifier_loss(forward: Forward, batch: Batch, key: jax.Array) -> dict[str, jax.Array]:
    tone_key, choice_key, jitter_key = jax.random.split(key, 3)
    grey, labels = 255 * retoned(batch["grey"] / 255, tone_key), batch["labels"].astype(jnp.int32)
    luck = jax.random.uniform(choice_key, labels.shape) + (labels >= 0)
    chosen = jax.lax.top_k(luck, CHARACTERS_A_STRIP)[1]
    splits = batch["splits"] + jax.random.normal(jitter_key, batch["splits"].shape) * 0.9
    left, right = (jnp.take_along_axis(splits, chosen + side, 1)[..., None] for side in (0, 1))
    columns = jnp.round((left + right - WINDOW) / 2).astype(jnp.int32) + jnp.arange(WINDOW)
    seen = jax.vmap(lambda strip, at: strip[:, at.clip(0, WIDTH - 1)].swapaxes(0, 1))(grey, columns)
    between = 255.0 * ((columns + 0.5 >= left) & (columns + 0.5 < right))
    windows = jnp.stack(jnp.broadcast_arrays(seen, between[:, :, None]), -1)
    logits = forward(windows.reshape(-1, HEIGHT, WINDOW, 2))[:, 0, 0]
    wanted = jnp.take_along_axis(labels, chosen, 1).ravel()
    surprise = optax.softmax_cross_entropy_with_integer_labels(logits, wanted.clip(0))
    return {
        "loss": surprise.mean(where=wanted >= 0),
        "accuracy": (logits.argmax(1) == wanted).mean(where=wanted >= 0),
    }
