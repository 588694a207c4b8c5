import gc
import os
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from tests import forking

# Before TensorFlow is imported, here and in child processes. The test workers already fill the cores.
os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
for name in ("TF_NUM_INTRAOP_THREADS", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
    os.environ.setdefault(name, "1")
# Haystack reports each pipeline's run to its makers, and LangChain does if the user's environment says so.
os.environ.update(HAYSTACK_TELEMETRY_ENABLED="false", LANGSMITH_TRACING="false", LANGSMITH_TRACING_V2="false")

# Tracing a graph makes millions of objects, and Python would search them for garbage again and again.
gc.set_threshold(20_000)

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)  # before -m looks at the marks
def pytest_collection_modifyitems(items):
    for item in items:
        if "exported" in item.fixturenames:
            item.add_marker(pytest.mark.slow)
    # Training takes longest, so it starts first and the workers finish together.
    items.sort(key=lambda item: item.path.parent.name != "training")


def pytest_collection_finish():
    gc.freeze()  # the garbage collector need not search the frameworks that the tests have imported


@pytest.fixture(scope="session")
def shared():
    """Public data sets and the prototype's outputs, which are not part of the repository."""
    if not os.environ.get("BIDAF_SHARED"):
        pytest.skip("BIDAF_SHARED does not name the folder of reference data")
    return Path(os.environ["BIDAF_SHARED"])


@pytest.fixture(scope="session")
def reader():
    from bidaf_keras import Reader

    return Reader.load(threads=2)


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    """`bidaf export` of the bundled model, moved elsewhere, with its source and first folder gone."""
    from filelock import FileLock

    from bidaf_keras.storage.layout import BUNDLED

    base = tmp_path_factory.getbasetemp()
    base = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base  # one export for all workers
    with FileLock(base / "export.lock"):
        if not (base / "moved").exists():
            source = shutil.copytree(BUNDLED, base / "source", dirs_exist_ok=True)
            result = forking.bidaf("export", "--model", source, "--output", base / "first")
            assert "FAILED" not in result.stdout
            shutil.rmtree(source)
            (base / "first").rename(base / "moved")
    return base / "moved"


@pytest.fixture(scope="session")
def saved_model(exported):
    from bidaf_keras import Reader

    return Reader.load(exported / "saved_model").finder.runtime
