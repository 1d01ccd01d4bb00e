"""The `webgpu` backend, and how it leaves to the CPU what the device cannot do."""

import logging
import threading
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np

from flatleaf import Backend, Image, Network
from flatleaf.backend import Best, Colour, Item, Morphology, Precision
from flatleaf.cache import derived
from flatleaf.geometry import Array, Size
from flatleaf.usage import Usage, current_usage
from flatleaf_backends.cpu import CpuBackend
from flatleaf_backends.webgpu import adapters
from flatleaf_backends.webgpu.device import Device, DeviceFault, Unsupported
from flatleaf_backends.webgpu.images import ImageKernels, Tiled
from flatleaf_backends.webgpu.networks.executor import Executor
from flatleaf_backends.webgpu.networks.program import Program
from flatleaf_backends.webgpu.options import WebGpuOptions

log = logging.getLogger(__name__)
Result = TypeVar("Result")

# Change this with the compiler, so that cached programs are made again.
PROGRAM_VERSION = "webgpu 3"


@dataclass(eq=False)
class GpuImage:
    """An image, and a way to get it without the device, in case that is lost."""

    shape: tuple[int, ...]
    on_cpu: Callable[[], Array]
    """It refers to no other `GpuImage`, so it keeps no buffer alive."""
    from_device: bool = False
    tiled: Tiled | None = None


@dataclass(eq=False)
class GpuNetwork:
    backend: "WebGpuBackend"
    path: Path
    precision: Precision
    metadata: Mapping[str, str]
    program: Program | None
    """Until its weights are on the device."""
    executor: Executor | None = None
    lock: threading.Lock = field(default_factory=threading.Lock)

    def __call__(self, batch: Array) -> list[Array]:
        return self.backend.infer(self, np.asarray, [batch])[0]

    def on(self, device: Device) -> Executor:
        with self.lock:
            if self.executor is None:
                program = self.program or _program(self.path, self.precision)
                f16 = device.f16 and self.precision == "reduced" and not program.is_quantised
                self.executor = Executor(device, program, f16)
                self.program = None
            return self.executor


class WebGpuBackend(Backend):
    """WGSL compute shaders, on any GPU that wgpu reaches."""

    Options = WebGpuOptions
    options: WebGpuOptions

    def __init__(self, *arguments: Any, **named: Any) -> None:
        super().__init__(*arguments, **named)
        self.cpu = CpuBackend("cpu", self.kernels, self.cores)
        self._networks: dict[tuple[Path, Precision], GpuNetwork] = {}
        self._loading = threading.Lock()
        self._reported: set[str] = set()
        self._opening: Future[Device | None] | None = None
        self._start()

    @classmethod
    def devices(cls) -> list[str]:
        found = [adapters.described(adapter) for adapter in adapters.adapters()]
        return found or [f"none. {adapters.ADVICE}"]

    @property
    def device(self) -> Device | None:
        return self._opening.result() if self._opening else None

    def ran_on(self, usage: Usage) -> str:
        return "webgpu" if usage.dispatches and not usage.fell_back else "cpu"

    def upload(self, pixels: Array) -> Image:
        # It goes to the device when a kernel first needs it.
        return GpuImage(pixels.shape, lambda: pixels)

    def download(self, image: Image) -> Array:
        held = cast(GpuImage, image)
        if not held.from_device:
            return held.on_cpu()

        def read(device: Device) -> Array:
            return ImageKernels(device).download(cast(Tiled, held.tiled))

        return self._either("a read-back", read, held.on_cpu)

    def resize(self, image: Image, size: Size) -> Image:
        return self._kernel("resize", [image], size)

    def warp(self, image: Image, matrix: Array, size: Size, fill: Colour | None = None) -> Image:
        return self._kernel("warp", [image], matrix, size, fill)

    def remap(self, image: Image, x: Array, y: Array) -> Image:
        return self._kernel("remap", [image], x, y)

    def bend(self, image: Image, grid: Array, size: Size, fill: Colour | None = None) -> Image:
        return self._kernel("bend", [image], grid, size, fill)

    def strip(self, image: Image, top: Array, bottom: Array, height: int) -> Image:
        return self._kernel("strip", [image], top, bottom, height)

    def grey(self, image: Image) -> Image:
        return self._kernel("grey", [image])

    def blur(self, image: Image, sigma: float) -> Image:
        return self._kernel("blur", [image], sigma)

    def sharpen(self, image: Image, sigma: float, amount: float) -> Image:
        return self._kernel("sharpen", [image], sigma, amount)

    def morphology(self, image: Image, operation: Morphology, size: Size) -> Image:
        return self._kernel("morphology", [image], operation, size)

    def divide(self, image: Image, divisor: Image) -> Image:
        return self._kernel("divide", [image, divisor])

    def lookup(self, image: Image, table: Array) -> Image:
        return self._kernel("lookup", [image], table)

    def choose(self, mask: Image, colour: Image, grey: Image) -> Image:
        return self._kernel("choose", [mask, colour, grey])

    def apply(self, kernel: str, *images: Image, **parameters: Any) -> Image:
        found = self.kernel(kernel)

        def on_device(kernels: ImageKernels, *inputs: Tiled) -> Tiled:
            if found.wgsl is None:
                raise Unsupported("it has no WGSL")
            return kernels.apply(found.wgsl, inputs, parameters)

        return self._image(
            f"kernel {kernel}", images, on_device, lambda *inputs: found.cpu(*inputs, **parameters)
        )

    def network(self, path: Path, precision: Precision = "full") -> Network:
        with self._loading:
            if (path, precision) not in self._networks:
                self._networks[path, precision] = self._loaded(path, precision)
            return self._networks[path, precision]

    def infer(
        self, network: Network, batch_of: Callable[[Item], Array], items: Iterable[Item]
    ) -> list[list[Array]]:
        return self._network("infer", cast(GpuNetwork, network), batch_of, list(items))

    def classify(
        self, network: Network, batch_of: Callable[[Item], Array], items: Iterable[Item]
    ) -> list[Best]:
        return self._network("classify", cast(GpuNetwork, network), batch_of, list(items))

    def _start(self) -> None:
        """Open the device while the stages are imported and the first picture is decoded."""
        with_thread = ThreadPoolExecutor(1, thread_name_prefix="flatleaf-webgpu")
        self._opening = with_thread.submit(self._open)
        with_thread.shutdown(wait=False)

    def _open(self) -> Device | None:
        return Device(adapters.choose(self.options.adapter), self.options)

    def _loaded(self, path: Path, precision: Precision) -> GpuNetwork:
        program = _program(path, precision)
        return GpuNetwork(self, path, precision, program.metadata, program)

    def _network(
        self, method: str, network: GpuNetwork, batch_of: Callable[[Item], Array], items: list[Item]
    ) -> list[Any]:
        """Run the method of this name, which `Executor` and the CPU backend both have."""
        return self._either(
            f"the network {network.path}",
            lambda device: list(getattr(network.on(device), method)(list(map(batch_of, items)))),
            lambda: self._network_on_cpu(method, network, batch_of, items),
        )

    def _network_on_cpu(
        self, method: str, network: GpuNetwork, batch_of: Callable[[Item], Array], items: list[Item]
    ) -> list[Any]:
        current_usage().fell_back = True
        loaded = self.cpu.network(network.path, network.precision)
        return list(getattr(self.cpu, method)(loaded, batch_of, items))

    def _kernel(self, name: str, images: list[Image], *arguments: Any) -> Image:
        """Run the method of this name, which `ImageKernels` and the CPU backend both have."""
        on_cpu = getattr(self.cpu, name)
        return self._image(
            name,
            images,
            lambda kernels, *inputs: getattr(kernels, name)(*inputs, *arguments),
            lambda *inputs: on_cpu(*inputs, *arguments),
        )

    def _image(
        self,
        what: str,
        images: Iterable[Image],
        on_device: Callable[..., Tiled],
        on_cpu: Callable[..., Array],
    ) -> Image:
        held = cast(list[GpuImage], list(images))
        recipes = [image.on_cpu for image in held]

        def computed(device: Device) -> Image:
            kernels = ImageKernels(device)
            inputs = [image.tiled or kernels.upload(image.on_cpu()) for image in held]
            # The others are masks and divisors, which finishes keep for as long as their page.
            held[0].tiled = inputs[0]
            result = on_device(kernels, *inputs)
            return GpuImage(
                result.shape, lambda: on_cpu(*(make() for make in recipes)), True, result
            )

        return self._either(what, computed, lambda: self.upload(on_cpu(*map(self.download, held))))

    def _either(
        self, what: str, on_device: Callable[[Device], Result], on_cpu: Callable[[], Result]
    ) -> Result:
        try:
            if (device := self.device) and not device.fault:
                return on_device(device)
        except Unsupported as reason:
            self._warn(what, f"{what} runs on the CPU: {reason}")
        except DeviceFault as fault:
            self._warn("the device", f"the GPU failed ({fault}), so the CPU finishes the scan")
        current_usage().fell_back = True
        return on_cpu()

    def _warn(self, about: str, message: str) -> None:
        if about not in self._reported:
            self._reported.add(about)
            log.warning("%s", message)


def _program(path: Path, precision: Precision) -> Program:
    def make(_: Path) -> bytes:
        # With its program in the cache, a scan need not import ONNX.
        from flatleaf_backends.webgpu.networks.compiler import compiled

        return compiled(path, precision).saved()

    return Program.load(derived(path, f"{PROGRAM_VERSION} {precision}", make))
