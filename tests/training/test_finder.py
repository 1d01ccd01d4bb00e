import json
import shutil

import jax
import numpy as np
import onnxruntime
import pytest
from PIL import Image, ImageFont
from typer.testing import CliRunner

import flatleaf
from flatleaf import UsageError
from flatleaf_training.cli import app
from flatleaf_training.finder import sweep
from flatleaf_training.finder.data import Sources, sample
from flatleaf_training.finder.fitting import SMALLEST_INPUT, save
from flatleaf_training.finder.network import Finder, factored
from flatleaf_training.finder.shape import Block, Shape
from flatleaf_training.synthetic.albums import LabelledAlbum

PIXELS = np.random.default_rng(0).uniform(0, 255, (1, 64, 32, 3)).astype(np.float32)


@pytest.fixture(scope="module")
def assets(tmp_path_factory):
    """A font, words, and a folder that serves as labelled photos, scans and textures."""
    folder = tmp_path_factory.mktemp("assets")
    (folder / "font.ttf").write_bytes(ImageFont.load_default(12).font_bytes)
    (folder / "en.txt").write_text(
        "\n".join(["river", "mill", "ledger", "total", "harvest", "survey"] * 50)
    )
    photo = Image.new("RGB", (900, 1200), "navy")
    photo.paste("white", (150, 300, 750, 900))
    photo.save(folder / "photo.png")
    label = {"image": "photo.png", "corners": [[150, 300], [750, 300], [750, 900], [150, 900]]}
    (folder / "truth.jsonl").write_text(json.dumps(label))
    return folder


def options(assets, out):
    return ["--out", str(out), "--fonts", str(assets), "--text", str(assets)]


def random_variables(network):
    rng = np.random.default_rng(0)
    shapes = jax.eval_shape(network.init, jax.random.key(0), np.zeros(SMALLEST_INPUT, np.float32))

    def fill(leaf):
        spread = np.prod(leaf.shape[:-1]) ** -0.5
        values = (
            rng.normal(0, spread, leaf.shape)
            if leaf.ndim > 1
            else rng.uniform(0.4, 0.6, leaf.shape)
        )
        return np.float32(values)

    return jax.tree.map(fill, shapes)


def run(path):
    return onnxruntime.InferenceSession(path).run(None, {"input": PIXELS.transpose(0, 3, 1, 2)})[0]


@pytest.mark.parametrize("block", Block)
def test_each_kind_of_block_exports_as_it_computes(block, tmp_path):
    network = Finder(Shape(block, width=0.3, depth=1, kernel=5))
    variables = random_variables(network)
    expected = jax.nn.sigmoid(jax.jit(network.apply)(variables, PIXELS)).transpose(0, 3, 1, 2)
    assert expected.std() > 0.05
    np.testing.assert_allclose(run(save(network, variables, tmp_path)), expected, atol=0.04)


def test_factoring_keeps_what_a_low_rank_layer_computes_in_fewer_bytes(tmp_path):
    network = Finder(Shape(width=0.5))
    variables = random_variables(network)
    for name, block in variables["params"].items():
        if name.startswith("Residual"):
            kernel = block["mix"]["conv"]["kernel"]
            kernel[..., 4:] = np.tile(kernel[..., :4], kernel.shape[-1] // 4 - 1)
    whole = save(network, variables, tmp_path / "whole")
    small = save(*factored(network, variables, 0.25), tmp_path / "small")
    assert small.stat().st_size < 0.8 * whole.stat().st_size
    np.testing.assert_allclose(run(small), run(whole), atol=0.04)


def test_scenes_are_seeded_varied_and_labelled_where_the_paper_is(assets):
    sources = Sources(128, assets, assets, *[(assets,)] * 4)
    scenes, again = (sources.scenes(np.random.default_rng(1)) for _ in range(2))
    assert all((a.pixels == b.pixels).all() for a, b in zip(scenes, again, strict=True))
    assert {0, 1} < {scene.extent.mean() for scene in scenes}
    for scene in scenes:
        extent, edge, corner, _ = sample(scene, 128)["maps"].transpose(2, 0, 1)
        assert edge.any() == bool(scene.quads)
        tips = corner[2:-2, 2:-2] > 235
        assert edge[2:-2, 2:-2][tips].all(), "a corner lies on the outline"
        assert abs(extent.mean() / 255 - scene.extent.mean()) < 0.01


def test_labels_follow_a_photo_that_is_reduced(assets):
    photo, corners = LabelledAlbum([assets]).pick(np.random.default_rng(0))
    white = np.argwhere(photo[..., 0] > 0.5)[:, ::-1]
    np.testing.assert_allclose(corners[[0, 2]], [white.min(0), white.max(0) + 1], atol=1)


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("{", "truth.jsonl:2"),
        ('{"image": "gone.png", "corners": null}', "truth.jsonl:2"),
        ('{"image": "a.png"}', "a.png needs `corners`"),
    ],
)
def test_a_bad_label_is_reported_with_its_place(tmp_path, row, message):
    (tmp_path / "a.png").touch()
    (tmp_path / "truth.jsonl").write_text(f'{{"image": "a.png", "corners": null}}\n{row}\n')
    with pytest.raises(UsageError, match=message):
        LabelledAlbum([tmp_path])


def test_the_sweep_trains_weights_that_a_pipeline_can_name(assets, tmp_path, monkeypatch):
    monkeypatch.setattr(sweep, "SHAPES", [Shape(width=0.1, depth=1)])
    budget = [
        "--steps",
        "2",
        "--batch",
        "2",
        "--capacity",
        "8",
        "--workers",
        "1",
        "--held-out",
        "2",
    ]
    CliRunner().invoke(app, ["sweep", *options(assets, tmp_path), *budget], catch_exceptions=False)
    assert len(json.loads((tmp_path / "sweep.json").read_text())) == 1 + len(sweep.RANKS)
    assert (tmp_path / "sweep.png").exists()
    shutil.copy(tmp_path / "plain-w0.1-d1-k3" / "finder.onnx", tmp_path)
    (tmp_path / "mine.yaml").write_text("extends: clean\nlocate: {fcn: {weights: finder.onnx}}")
    (page,) = flatleaf.scan(assets / "photo.png", tmp_path / "mine.yaml").pages
    assert page.steps[0].name == "fcn"
    assert not page.problems
