import logging

import pytest

from tests.server.service import Controlled, running


@pytest.fixture(scope="package")
def service(reader):
    with running(reader) as client:
        yield client


@pytest.fixture
def model(reader):
    return Controlled(reader)


@pytest.fixture
def log(caplog, monkeypatch):
    """All that is logged, also after a command in this process has taken over the package's logger."""
    monkeypatch.setattr(logging.getLogger("bidaf_keras"), "propagate", True)
    caplog.set_level(logging.INFO)
    return caplog
