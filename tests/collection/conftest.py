import time

import pytest

from tablehit import Collection
from tablehit.common.file_stamp import seconds_unsettled


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.01)


class Drive:
    """A folder, as a collection, with the Analyst that indexes it."""

    until = staticmethod(until)

    def __init__(self, folder, analyst):
        self.folder, self.analyst, self.collection = folder, analyst, Collection(folder)
        folder.mkdir()

    def write(self, name, content):
        """Return once the file's stamp can be trusted, so that a test can count what is read."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        until(lambda: not seconds_unsettled(path.stat()))
        return path

    def write_months(self, months, folder="Sales"):
        for month in months:
            self.write(f"{folder}/sales_2026-{month:02}.csv", f"Product,Net sales\nKettle,{month}\nToaster,100\n")

    def index(self):
        return self.analyst.index(self.collection)

    def found(self, query, collection=None):
        """The first file of each match."""
        return [match.files[0] for match in self.analyst.search(query, collection or self.collection)]

    def view(self, collection=None, **options):
        analyst = self.analyst

        async def view():
            return await analyst._indexes.view(collection or self.collection, analyst.settings, lambda _: 0, **options)

        return analyst.run(view())

    def index_files(self):
        return list((self.analyst.settings.cache_dir / "indexes").iterdir())

    def cache_bytes(self):
        return b"".join(path.read_bytes() for path in self.analyst.settings.cache_dir.rglob("*") if path.is_file())


@pytest.fixture
def drive(tmp_path, analyst):
    return Drive(tmp_path / "drive", analyst)
