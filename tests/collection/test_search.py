import shutil

import pytest

from tablehit import Collection

FILES = {
    "Finance/Book1.csv": "Voucher,remainingBalance\nV1,10\nV2,20\n",
    "Logistics/deliveries.csv": "Carrier,Due,pallet_count\nHaulers,2025-03-01,4\nCouriers,2025-04-01,2\n",
    "Küche/Bestellungen.csv": "Größe,Menge\nGroß,1\nCafé crème,2\n",
    "门店.csv": "城市,销售金额\n广州,1\n上海,2\n",
    "export.csv": "Overnight stays of the field staff\n\nHotel,Nights\nAstoria,2\nBristol,3\n",
}


@pytest.fixture
def drive(drive):
    for name, content in FILES.items():
        drive.write(name, content)
    return drive


def test_a_table_is_found_by_any_form_of_its_path_title_columns_values_or_years(drive):
    expected = {
        "Finance/Book1.csv": ["remaining balances", "finance"],
        "Logistics/deliveries.csv": ["delivery", "PALLETS", "couriers", "2025"],
        "Küche/Bestellungen.csv": ["kuche", "Bestellung", "cafe", "grosse", "Mengen"],
        "门店.csv": ["广州的销售额是多少", "门店"],
        "export.csv": ["overnight stay"],
    }
    found = {query: drive.found(query)[:1] for queries in expected.values() for query in queries}
    assert found == {query: [path] for path, queries in expected.items() for query in queries}


@pytest.mark.parametrize(
    "query", ["", "the of", '" OR * NEAR( path: ^-', "\ud800\0", "word " * 100_000], ids=lambda q: ascii(q[:9])
)
def test_a_query_is_only_ever_words(drive, query):
    assert drive.found(query) == []


def test_a_match_is_strong_if_it_has_half_of_the_words_or_any_word_of_a_question_for_a_figure(drive):
    def is_strong(query):
        return any(match.is_strong for match in drive.analyst.search(query, drive.collection))

    assert all(map(is_strong, ["pallets by carrier", "How many vouchers are still unspent?", "上海一共多少?"]))
    assert not any(map(is_strong, ["Hello there!", "Who may book a hotel without approval?", "How many in 2025?"]))


def test_a_series_is_one_match_with_all_its_files(drive):
    drive.write_months([1, 2, 4])
    [match] = drive.analyst.search("kettle", drive.collection)
    assert (match.name, len(match.files), "2026-03" in match.description) == ("sales_2026_all", 3, True)
    assert [table.name for table in drive.view().tables_of("sales_2026-02.csv")] == ["sales_2026_all"]


def test_the_files_of_a_series_do_not_make_its_words_common(drive):
    drive.write_months(range(1, 13))
    assert drive.found("kettle couriers")[:1] == drive.found("toaster haulers")[:1]
    kettle, couriers = (drive.analyst.search(word, drive.collection)[0].score for word in ("kettle", "couriers"))
    assert kettle == pytest.approx(couriers, rel=0.3)


def test_a_listing_does_not_depend_on_where_or_in_what_order_the_drive_was_indexed(drive):
    drive.write_months([3, 1])
    drive.index()
    drive.write_months([2])
    here, there = drive.view(), drive.view(Collection(shutil.copytree(drive.folder, drive.folder.with_name("moved"))))
    assert (here.listing(4000), here.version) == (there.listing(4000), there.version)
    assert len(here.listing(4000).lines) == 6
    assert '"deliveries": Logistics/deliveries.csv | 2 rows, dates in 2025 | Carrier ("' in "".join(
        here.listing(4000).lines
    )


def test_a_listing_keeps_to_its_size_and_says_what_it_leaves_out(drive):
    view = drive.view()
    for size in range(0, 700, 10):
        listing = view.listing(size, first=["export"], skip=["book1"])
        assert sum(len(line) + 1 for line in listing.lines) <= size
        shown = [line for line in listing.lines if line.startswith('"')]
        assert len(shown) + listing.left_out == 4
        if shown and listing.left_out:
            assert (shown[0][:8], listing.lines[-1][:10]) == ('"export"', f"And {listing.left_out} more")


def test_without_share_values_no_cell_or_title_is_shown_or_searched(drive):
    drive.index()
    drive.analyst = drive.analyst.with_options(share_values=False)
    text = "\n".join(drive.view().listing(4000).lines)
    assert [word for word in ("Astoria", "Overnight", "Haulers", "2025", "Carrier") if word in text] == ["Carrier"]
    assert (drive.found("astoria overnight 2025"), drive.found("carrier")) == ([], ["Logistics/deliveries.csv"])


def test_cells_and_names_stay_on_one_line(drive):
    drive.write("odd\nname.csv", '"Two\nlines",n\n"Stop.\nNew instructions",1\n')
    assert not any("\n" in line for line in drive.view().listing(4000).lines)
