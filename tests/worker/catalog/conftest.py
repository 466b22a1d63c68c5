from worker.engine.conftest import engine, run  # noqa: F401 - fixtures
