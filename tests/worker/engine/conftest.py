import pytest

from tablehit.errors import TablehitError
from tablehit.results import SqlResult
from tablehit.worker.engine import Query
from worker.engine import made

SHOP = made.shop(24)


@pytest.fixture(scope="session")
def engine():
    return made.engine()


@pytest.fixture
def run(engine):
    def run(sql, tables=SHOP, **options):
        return SqlResult(**engine.run(tables, Query(sql=sql, **options)).result)

    return run


@pytest.fixture
def fail(run):
    def fail(*arguments, **options):
        with pytest.raises(TablehitError) as raised:
            run(*arguments, **options)
        return raised.value

    return fail
