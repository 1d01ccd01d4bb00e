"""The Connectionist Text Proposal Network (Tian et al. 2016), and its loss."""

import flax.linen as nn
import jax
import jax.numpy as jnp
import numpy as np
import optax

from flatleaf_plugins.layout.proposals import STRIDE
from flatleaf_training.checkpoint import Variables
from flatleaf_training.detectors.augment import Lines, augmented
from flatleaf_training.layers import Conv, Tensor, concat
from flatleaf_training.lines.network import encoded
from flatleaf_training.loop import Batch, Forward
from flatleaf_training.recurrent import RowLSTM

ANCHORS = np.geomspace(11, 273, 10).round().astype(np.float32)
POSITIVE_IOU, NEGATIVE_IOU = 0.7, 0.5
SIDE_REACH = 32
VERTICAL_WEIGHT, SIDE_WEIGHT = 1.0, 2.0
# The paper samples as many positive anchors as negative ones. Weighing them all wastes none.
POSITIVE_WEIGHT = 4.0
METADATA = {"anchors": " ".join(f"{height:g}" for height in ANCHORS)}


class CTPN(nn.Module):
    """Grey levels to proposals, from the LSTM and, for comparison, from the window alone.

    Each output has four groups of channels, with one channel an anchor: the text logit, the
    vertical centre, the logarithm of the height, and the side offset.
    """

    @nn.compact
    def __call__(self, grey: Tensor) -> dict[str, Tensor]:
        x = encoded(grey)[-1]
        # Only height needs dilation, to span the tallest anchor. Width is the LSTM's job.
        x = x + Conv(64, dilation=(3, 1), name="tall")(x)
        window = Conv(64, name="window")(x)
        return {"lstm": Heads()(RowLSTM(64, 128)(window)), "plain": Heads()(window)}


class Heads(nn.Module):
    @nn.compact
    def __call__(self, x: Tensor) -> Tensor:
        dense = Conv(128, 1)(x)
        score, vertical, side = (
            Conv(groups * len(ANCHORS), 1, norm=False, relu=False)(dense) for groups in (1, 2, 1)
        )
        # At first, few anchors are taken for text, and all for nearly right in shape.
        return concat([score + -4.0, vertical * 0.25, side * 0.5])


def with_backbone(variables: Variables, line_finder: Variables) -> Variables:
    """Start from the line finder's encoder, as the paper starts from a trained VGG16."""
    return {
        kind: {name: line_finder[kind].get(name, own) for name, own in layers.items()}
        for kind, layers in variables.items()
    }


def loss(forward: Forward, batch: Batch, key: jax.Array) -> dict[str, jax.Array]:
    grey, lines = augmented(batch, key, STRIDE)
    truth = anchor_targets(lines, grey.shape[1] // STRIDE)
    terms = {name: _terms(output, truth) for name, output in forward(grey).items()}
    totals = {
        name: score + VERTICAL_WEIGHT * vertical + SIDE_WEIGHT * side
        for name, (score, vertical, side) in terms.items()
    }
    parts = dict(zip(("score", "vertical", "side"), terms["lstm"], strict=True))
    return {"loss": totals["lstm"] + totals["plain"], **totals, **parts}


def anchor_targets(lines: Lines, cells: int) -> dict[str, jax.Array]:
    """What each anchor should say, as arrays of shape (batch, row, column, anchor)."""
    centres = (jnp.arange(cells) + 0.5) * STRIDE
    lines, middles = lines.at(centres)
    x = centres[:, None]
    covered = jnp.minimum(lines.right, x + STRIDE / 2) - jnp.maximum(lines.left, x - STRIDE / 2)
    offset = jnp.where(x - lines.left < lines.right - x, lines.left - x, lines.right - x)
    # From here on, the axes are (batch, row, column, anchor, line).
    middle, height, covered, offset, sure = (
        array[:, None, :, None] for array in (middles, lines.height, covered, offset, lines.sure)
    )
    y, anchor = centres[:, None, None, None], ANCHORS[:, None]
    shared = jnp.minimum(middle + height / 2, y + anchor / 2)
    shared = (shared - jnp.maximum(middle - height / 2, y - anchor / 2)).clip(0) * (covered > 0)
    iou = shared / (height + anchor - shared)
    counted = iou * (sure & (covered > STRIDE / 4))
    best = (counted >= counted.max((1, 3), keepdims=True) - 1e-6) & (counted > 0.2)
    best &= (middle > 0) & (middle < cells * STRIDE)
    positive = ((counted > POSITIVE_IOU) | best).any(-1)
    doubtful = (~sure & (shared > anchor / 2)).any(-1)
    own = jax.nn.one_hot((counted + best).argmax(-1), iou.shape[-1])
    middle, height, offset = ((own * array).sum(-1) for array in (middle, height, offset))
    fitted = positive | (counted.max(-1) > NEGATIVE_IOU)
    return {
        "positive": positive,
        "negative": ~positive & ~doubtful & (iou.max(-1) < NEGATIVE_IOU),
        "fitted": fitted,
        "at_side": fitted & (jnp.abs(offset) < SIDE_REACH),
        "centre": (middle - y[..., 0]) / ANCHORS,
        "height": jnp.log(height.clip(1) / ANCHORS),
        "side": offset / STRIDE,
    }


def _terms(output: jax.Array, truth: dict[str, jax.Array]) -> tuple[jax.Array, ...]:
    logit, centre, height, side = jnp.split(output, 4, axis=-1)
    surprise = optax.sigmoid_binary_cross_entropy(logit, truth["positive"].astype(jnp.float32))
    weight = POSITIVE_WEIGHT * truth["positive"] + truth["negative"]
    vertical = _smooth_l1(centre - truth["centre"]) + _smooth_l1(height - truth["height"])
    return (
        _mean(surprise * weight, truth["positive"]) / POSITIVE_WEIGHT,
        _mean(vertical * truth["fitted"], truth["fitted"]),
        _mean(optax.huber_loss(side - truth["side"]) * truth["at_side"], truth["at_side"]),
    )


def _smooth_l1(error: jax.Array) -> jax.Array:
    """With the narrow bend that region proposal networks use."""
    return jnp.asarray(9 * optax.huber_loss(error, delta=1 / 9))


def _mean(values: jax.Array, counted: jax.Array) -> jax.Array:
    """By picture, so that a dense page does not outweigh a sign."""
    return (values.sum((1, 2, 3)) / (counted.sum((1, 2, 3)) + 30)).mean()
