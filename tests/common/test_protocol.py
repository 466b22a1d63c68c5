import pytest

from tablehit import results
from tablehit.common.notes import Note, NoteData
from tablehit.common.protocol import evidence, inspect, query

MIRRORS = {
    name.removesuffix("Data"): message
    for module in (evidence, inspect, query)
    for name, message in vars(module).items()
    if name.endswith("Data") and message is not NoteData
}


@pytest.mark.parametrize("name", MIRRORS)
def test_a_result_has_a_field_for_each_key_that_workers_send(name):
    """pydantic would drop any other key without a word."""
    assert set(MIRRORS[name].__annotations__) <= set(getattr(results, name).model_fields)


def test_a_note_is_the_same_after_json():
    note = Note("Some cells are not numbers.", ("amount",), ("tbc",), code="unread_cells", rows=(7,))
    assert set(note.to_json()) == set(NoteData.__annotations__)
    assert Note.from_json({**note.to_json(), "rows": [7]}) == note


def test_inspect_gives_each_note_as_data_too(analyst, write):
    [table] = analyst.inspect(write("pay.csv", "item,amount\na,1\nb,2\nc,3\nd,4\ne,tbc\n")).tables
    assert table.notes
    assert [(str(note), note.table) for note in table.note_details] == [(text, "pay") for text in table.notes]
