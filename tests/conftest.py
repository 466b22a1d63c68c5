import os
from pathlib import Path

import pytest

from scripted import ScriptedModel
from tablehit import Analyst

ORDERS = (Path(__file__).parent.parent / "sample_data/uploads/orders.csv").read_text(encoding="utf-8")


@pytest.fixture(scope="session", autouse=True)
def _own_environment(tmp_path_factory):
    """No test, nor any process that it starts, sees the developer's keys, settings or cache."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith(("TABLEHIT_", "OPENAI_"))]:
            if name != "TABLEHIT_MODEL_DIR":
                patch.delenv(name)
        patch.setenv("TABLEHIT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def warm_analyst(_own_environment):
    with Analyst() as analyst:
        yield analyst


@pytest.fixture
def model():
    server = ScriptedModel()
    yield server
    server.close()


@pytest.fixture
def analyst(warm_analyst, model, tmp_path_factory):
    """Talks to `model` and has an empty cache, on workers that all tests share."""
    return warm_analyst.with_options(model="scripted", base_url=model.url, cache_dir=tmp_path_factory.mktemp("cache"))


@pytest.fixture
def write(tmp_path):
    def write(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return write


@pytest.fixture
def orders(write):
    return write("orders.csv", ORDERS)


@pytest.fixture(scope="session")
def project():
    return Path(__file__).parent.parent
