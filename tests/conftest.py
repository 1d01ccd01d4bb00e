import os
import shutil

import pytest

from harness import NO_STAGES, ROOT, write

# No test may reach the real hub; those of downloading start one of their own.
os.environ["HF_HUB_OFFLINE"] = "1"
os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # for the tests that import ONNX Runtime themselves
os.environ.pop("FLATLEAF_MODELS", None)


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty current folder outside the checkout, but for a pipeline that does nothing."""
    monkeypatch.chdir(tmp_path)
    write("bare.yaml", NO_STAGES)
    return tmp_path


@pytest.fixture
def faulty(here):
    """The arguments that choose a pipeline whose only stage is `faults.Faulty`."""
    shutil.copy(ROOT / "tests" / "faults.py", here)
    write("faulty.yaml", "extends: bare.yaml\nplugins: [faults.py]\nenhance: faulty\n")
    return "--pipeline", "faulty.yaml"
