"""Start the `flatleaf` program."""

import ctypes
import gc
import os
import sys

M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3  # from glibc's malloc.h


def main() -> None:
    # Pages keep every core busy, and then the threads of NumPy's BLAS and OpenCV only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
    # Left to itself, glibc keeps freed blocks of up to 32 MB, which later pictures seldom fit.
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(M_MMAP_THRESHOLD, 8 << 20)
        mallopt(M_TRIM_THRESHOLD, 24 << 20)
    # A page that returns from a short native call would wait 5 ms for the interpreter.
    sys.setswitchinterval(5e-4)
    # Importing makes many objects and no garbage.
    gc.disable()
    from flatleaf import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
