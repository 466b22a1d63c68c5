import pyarrow as pa

from tablehit.worker import cache_format
from tablehit.worker.open_files import OpenFiles
from tablehit.worker.profile.columns import profile_of
from worker.engine import made


def test_profiles_are_dropped_by_their_size_and_the_oldest_first(tmp_path):
    open_files, paths = OpenFiles(), [str(tmp_path / str(number)) for number in range(8)]
    for path in paths:
        cache_format.save(made.book({"note": [f"{path} Ticket {n:0200}" for n in range(4000)]}), tmp_path / path)
    before = pa.total_allocated_bytes()
    memory, catalogs = 8 * (before + (5 << 20)), []
    for path in paths:
        open_files.make_room(memory, [path])
        catalog = open_files.catalog([{"name": "t.csv", "entry": path}])
        assert len(profile_of(catalog.tables[0].table).columns["note"].vocabulary.folded) == 4000
        catalogs = [*catalogs[-1:], catalog]
    assert 2 << 20 < pa.total_allocated_bytes() - before < 9 << 20
    assert open_files.catalog([{"name": "t.csv", "entry": paths[-2]}]) is catalogs[0]
