import pytest

from tablehit import Analyst, File, TablehitError


@pytest.fixture(scope="module")
def small():
    """Its workers have little memory, so a refusal that names another limit came before the memory was spent."""
    with Analyst(persist=False, worker_memory=400 << 20, read_timeout=60) as analyst:
        yield analyst


@pytest.fixture
def refusal(small):
    """The error for a file, after which the next new file must be answered."""

    def refuse(name, content, **settings):
        with pytest.raises(TablehitError) as raised:
            small.with_options(**settings).inspect(File(name, content))
        small.cache_contents(clear=True)
        assert small.sql("SELECT sum(n) FROM next", File("next.csv", b"n\n1\n2\n")).rows == [["3"]]
        return raised.value

    return refuse
