import pytest

from tablehit.worker.catalog import Catalog
from worker.engine import made


def files(*names):
    return Catalog([(name, made.book({"n": [position]})) for position, name in enumerate(names)])


@pytest.mark.parametrize(
    ("given", "names"),
    [
        (["门店 销量.v2.csv"], ["门店 销量.v2"]),
        (["a.csv", "A.xlsx", "a.tsv"], ["a", "A_2", "a_3"]),
        (["a.csv", "a.tsv", "a_2.csv"], ["a", "a_3", "a_2"]),
        (["a__rows.csv", "a.csv", "A__CELLS.csv"], ["a__rows_2", "a", "A__CELLS_2"]),
        (["a.csv", "a.tsv", "a_2__rows.csv"], ["a", "a_3", "a_2__rows"]),
    ],
)
def test_a_table_is_its_files_stem_and_never_takes_anothers_name(given, names):
    assert [named.name for named in files(*given).tables] == names


def test_sheets_add_their_names_only_when_there_are_several():
    def names(*sheets):
        book = made.book(*(made.table({"n": [1]}, sheet=sheet) for sheet in sheets))
        return [named.name for named in Catalog([("plan.xlsx", book)]).tables]

    assert names("Q1", "Q1") == ["plan", "plan_2"]
    assert names("Q1", "Q1", "Q2") == ["plan_Q1", "plan_Q1_2", "plan_Q2"]


@pytest.mark.parametrize(
    ("given", "name"),
    [
        (["sales_jan.csv", "sales_jun.csv"], "sales_all"),
        (["sales 2024-01.csv", "sales 2024-02.csv"], "sales 2024_all"),
        (["销售1月.csv", "销售12月.csv"], "销售_all"),
        (["march.csv", "may.csv"], "all_files"),
        (["pay_all.csv", "pay_new.csv"], "pay_all_2"),
    ],
)
def test_tables_with_the_same_columns_are_combined_under_what_their_names_share(given, name):
    [combined] = files(*given).combined
    assert (combined.name, len(combined.members)) == (name, 2)


def test_tables_with_other_columns_are_not_combined():
    assert made.catalog(a={"x": [1]}, b={"x": [1], "y": [2]}).combined == []


def test_the_source_column_never_hides_one_of_the_files():
    [combined] = made.catalog(a={"Source": ["web"]}, b={"Source": ["shop"]}).combined
    assert (combined.source_column, combined.labels) == ("source_2", ["a", "b"])
