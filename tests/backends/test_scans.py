"""Whole pipelines on other backends."""

import sys
from collections import Counter

import numpy as np
import pytest
from PIL import Image

from backends.gpu import needs_adapter
from flatleaf import Pipeline, PipelineError
from flatleaf.registry import Registry
from flatleaf.usage import metered
from flatleaf_backends import auto
from flatleaf_backends.conformance import KERNELS, BackendConformance
from flatleaf_backends.webgpu import adapters
from flatleaf_plugins.weights import shipped
from harness import ROOT, SAMPLE, flatleaf, pages_of, write

EXAMPLES = ROOT / "examples"
PHOTO = Image.open(SAMPLE).resize((600, 800), Image.Resampling.LANCZOS)
CROP = Image.open(SAMPLE).crop((300, 420, 800, 620))


def steps(page):
    return {f"{step.slot}.{step.name}": step for step in page.steps}


def assert_alike(page, expected):
    assert page.size == expected.size
    assert np.abs(page.pixels.astype(int) - expected.pixels).mean() < 0.5


@needs_adapter
def test_mobile_reads_what_offline_reads_and_all_of_it_on_the_device():
    (page,), (expected,) = (Pipeline.load(name).run(PHOTO).pages for name in ("mobile", "offline"))
    found, wanted = (Counter(each.text.split()) for each in (page, expected))
    assert wanted.total() > 100
    # Warping is not exact to the grey level, which tips a doubtful word or two.
    assert (found & wanted).total() >= 0.97 * wanted.total()
    assert not any(step.usage.fell_back for step in page.steps)
    on_device = {step.slot for step in page.steps if step.backend == "webgpu"}
    assert on_device >= {"locate", "rectify", "enhance", "ocr"}
    assert all((step.backend == "webgpu") == (step.usage.dispatches > 0) for step in page.steps)


@needs_adapter
def test_one_stage_can_run_on_the_gpu_and_the_rest_on_the_cpu():
    (page,) = Pipeline.load("clean", overrides="enhance.auto.backend=webgpu").run(PHOTO).pages
    assert [name for name, step in steps(page).items() if step.backend != "cpu"] == ["enhance.auto"]
    assert_alike(page, Pipeline.load("clean").run(PHOTO).pages[0])


@needs_adapter
def test_device_memory_is_flat_over_a_hundred_pages():
    quick = {"locate": [], "rectify": [], "enhance": "red_pen", "layout": "tiny"}
    pipeline = Pipeline.load(EXAMPLES / "red_pen.yaml", overrides=quick, backend="webgpu", jobs=1)
    held, pages = [], []
    for number in range(100):
        pages += pipeline.run(CROP.crop((number, 0, number + 16 + number % 5, 16))).pages
        assert pages[-1].pixels.size
        pages[-1].picture.release()
        held.append(pipeline.workshop.backend.device.pool.held)
    assert 0 < held[9] == held[-1]


@needs_adapter
def test_a_page_that_exhausts_the_devices_memory_is_finished_on_the_cpu(here):
    PHOTO.save("a.png")
    starved = "--set", "backend={webgpu: {memory_mib: 4}}"
    done = flatleaf("scan", "a.png", "-p", "clean", *starved, "-o", "a.json", "-o", "b.png")
    assert "runs on the CPU: the 4 MiB of device memory are used up" in done.stderr
    (page,) = pages_of("a.json")
    assert page["corners"]
    assert page["steps"][0]["backend"] == "cpu"


@needs_adapter
def test_a_device_lost_in_the_middle_of_a_submission_costs_no_page(here):
    plugin = """
        import wgpu.backends.wgpu_native as native
        submit = native.GPUQueue.submit
        def lose_and_submit(queue, commands):
            queue._device.destroy()
            submit(queue, commands)
        native.GPUQueue.submit = lose_and_submit
    """
    write("loss.py", plugin)
    write("loss.yaml", "extends: clean\nplugins: [loss.py]\nbackend: webgpu")
    PHOTO.save("a.png")
    done = flatleaf("scan", "a.png", "-p", "loss.yaml", "-o", "a.json")
    assert "the CPU finishes" in done.stderr
    (page,) = pages_of("a.json")
    assert page["corners"]
    assert {step["backend"] for step in page["steps"]} == {"cpu"}


@needs_adapter
def test_bench_and_backends_show_the_device(here):
    CROP.save("a.png")
    printed = flatleaf("bench", "a.png", "-p", "clean", "--backend", "webgpu", "-f", "png").stdout
    header, *_, total = printed.splitlines()
    assert header.endswith("DISPATCHES  MB UP  MB DOWN  PEAK MB")
    assert all(float(figure) > 0 for figure in total.split()[-4:])
    assert adapters.described(adapters.choose("")) in flatleaf("backends").stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Vulkan's drivers can be hidden")
def test_without_an_adapter_it_says_what_to_install(here):
    CROP.save("a.png")
    hidden = dict.fromkeys(["VK_ICD_FILENAMES", "VK_DRIVER_FILES"], str(here / "none.json"))
    done = flatleaf("scan", "a.png", "-p", "mobile", env=hidden, status=2)
    assert "mesa-vulkan-drivers" in done.stderr
    assert not list(here.glob("*.pdf"))


def test_a_cpu_scan_loads_nothing_of_webgpu(here):
    CROP.save("a.png")
    imports = flatleaf("scan", "a.png", "-p", "clean", env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    assert "cv2" in imports
    assert "wgpu" not in imports and "webgpu" not in imports


@pytest.mark.parametrize(
    ("override", "message"),
    [
        ("backend.webgpu.limit=phone", "Did you mean 'limits'"),
        ("backend.webgpu.limits=tablet", "'adapter' or 'phone'"),
        ("backend={webgpu: 3}", "NAME or"),
        ("backend=[cpu]", "backend"),
        ("enhance.auto.backend=cuda", "unknown backend 'cuda'"),
    ],
)
def test_mistakes_about_backends_are_named(override, message):
    with pytest.raises(PipelineError, match=message):
        Pipeline.load("mobile", overrides=override)


def test_naming_mobiles_backend_again_keeps_its_limits():
    assert Pipeline.load("mobile", backend="webgpu").workshop.backend.options.limits == "phone"


@needs_adapter
class TestAuto:
    def backends_used(self, runs, **options):
        backend = auto.AutoBackend("auto", {}, 1, auto.AutoOptions(**options))
        network, used = backend.network(shipped("lines")), []
        for _ in range(runs):
            with metered() as usage:
                network(np.zeros((1, 1, 256, 256), np.float32))
            used.append(backend.ran_on(usage))
            if backend._opening:
                backend._opening.result()
        return used

    @pytest.fixture
    def software(self):
        if all(map(adapters.is_hardware, adapters.adapters())):
            pytest.skip("there is no software adapter")

    def test_it_never_takes_a_software_adapter(self, software):
        assert self.backends_used(2, patience=0, adapter="software") == ["cpu", "cpu"]

    def test_it_leaves_the_gpu_alone_for_a_short_scan(self, monkeypatch):
        monkeypatch.setattr(adapters, "is_hardware", lambda _: True)
        assert self.backends_used(2, patience=600) == ["cpu", "cpu"]

    def test_it_tries_a_gpu_and_leaves_one_that_is_slower(self, software, monkeypatch):
        # In software the shaders take dozens of times as long as ONNX Runtime.
        monkeypatch.setattr(adapters, "is_hardware", lambda _: True)
        monkeypatch.setattr(auto, "TRIAL_SECONDS", 0)
        used = self.backends_used(4, patience=0, adapter="software")
        assert used == ["cpu", "webgpu", "webgpu", "cpu"]


@needs_adapter
def test_the_example_kernel_wipes_red_alike_on_both_backends():
    marked = np.array(CROP)
    marked[50:60, 100:300] = 200, 30, 30
    for backend in ("cpu", "webgpu"):
        only = {"locate": [], "rectify": [], "enhance": {"red_pen": {"backend": backend}}}
        (page,) = Pipeline.load(EXAMPLES / "red_pen.yaml", overrides=only).run(marked).pages
        assert (page.pixels[50:60, 100:300] == 255).all()
        is_dark = (marked < 60).all(2) & (np.ptp(marked, axis=2) < 30)
        assert is_dark.any() and (page.pixels[is_dark] == marked[is_dark]).all()


def test_the_example_backend_finds_lines():
    (page,) = Pipeline.load(EXAMPLES / "opencv_dnn.yaml", overrides="ocr=[]").run(CROP).pages
    assert steps(page)["layout.tiny"].backend == "opencv"
    assert page.lines


class TestExampleBackend(BackendConformance):
    @pytest.fixture
    def backend(self):
        return Registry([EXAMPLES / "opencv_dnn.py"]).backend("opencv")("opencv", KERNELS, 1)
