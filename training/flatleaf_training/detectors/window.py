"""A classifier of patches: does a line of text of the right size run through the middle?"""

import flax.linen as nn
import jax
import jax.numpy as jnp
import optax

from flatleaf_plugins.layout.sliding_window import STRIDE
from flatleaf_training.detectors.augment import augmented
from flatleaf_training.layers import Conv, Tensor
from flatleaf_training.loop import Batch, Forward

PATCH = (37, 69)  # height and width
# Heights of ink. The right ones span more than a step of the pyramid, so that no size is missed.
RIGHT, NEARLY_RIGHT = (11.0, 16.5), (9.3, 19.5)
METADATA = {"patch": f"{PATCH[1]} {PATCH[0]}"}


class PatchClassifier(nn.Module):
    """One logit for a patch. Nothing is padded, so a larger picture gets one for every patch."""

    @nn.compact
    def __call__(self, grey: Tensor) -> Tensor:
        x = Conv(16, 5, stride=2, padding=0)(grey * (1 / 128) + -1.0)
        x = Conv(32, 5, stride=2, padding=0)(x)
        for columns in (1, 2, 4):
            x = Conv(32, dilation=(1, columns), padding=0)(x)
        return Conv(1, 1, norm=False, relu=False)(Conv(32, 1)(x))


def loss(forward: Forward, batch: Batch, key: jax.Array) -> dict[str, jax.Array]:
    grey, lines = augmented(batch, key, STRIDE)
    logit = forward(grey)[..., 0]
    y, x = (
        STRIDE * jnp.arange(n) + size / 2 for n, size in zip(logit.shape[1:], PATCH, strict=True)
    )
    lines, middles = lines.at(x)
    # The axes are (batch, row, column, line).
    inside = jnp.minimum(x[:, None] - lines.left, lines.right - x[:, None])[:, None]
    off_middle = jnp.abs(y[:, None, None] - middles[:, None])
    height, sure = lines.height[:, None], lines.sure[:, None]

    def sized(heights: tuple[float, float]) -> jax.Array:
        return (heights[0] < height) & (height < heights[1])

    positive = (sure & sized(RIGHT) & (inside > 0) & (off_middle < 2.6)).any(-1)
    near = jnp.where(sure, sized(NEARLY_RIGHT) & (off_middle < 4), off_middle < height / 2)
    counted = positive | ~(near & (inside > -3)).any(-1)
    surprise = optax.sigmoid_binary_cross_entropy(logit, positive.astype(jnp.float32))
    said = (logit > 0) & counted
    return {
        "loss": 20 * (surprise * counted * (1 + positive)).mean(),
        "precision": (said & positive).sum() / (said.sum() + 1),
        "recall": (said & positive).sum() / (positive.sum() + 1),
    }
