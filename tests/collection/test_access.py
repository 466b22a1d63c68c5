import pytest

from tablehit import Access, TablehitError

OWN_ROWS = Access(where={"Team": "Sales"}, hide="Bonus")


def rule(user, name):
    return {"HR": OWN_ROWS, "Board": False}.get(name.partition("/")[0], True) if user["id"] else True


@pytest.fixture
def drive(drive):
    drive.write(
        "HR/staff.csv",
        "Payroll of Zanzibar\n\nName,Team,Bonus,Since\nAda,Sales,1,2019-01-01\nQuentin,Stores,2,2019-05-01\n",
    )
    drive.write("HR/other.csv", "Walrus\n1\n")
    drive.write("Open/fuel.csv", "Vehicle,Litres\nVan,40\n")
    drive.analyst = drive.analyst.with_options(access=rule).for_user({"id": 1})
    return drive


def test_of_a_file_seen_in_part_only_the_path_and_visible_columns_are_found_or_shown(drive):
    assert (drive.found("zanzibar quentin bonus 2019 walrus stores"), drive.found("teams")) == ([], ["HR/staff.csv"])
    assert drive.analyst.search("staff", drive.collection)[0].description == '"staff": HR/staff.csv | Name, Team, Since'
    assert len(drive.analyst.search("quentin walrus", drive.collection, user={"id": 0})) == 2


def test_withheld_files_change_no_name_series_score_or_report(drive):
    def seen():
        report = drive.index().model_dump(exclude={"seconds", "updated"})
        return report, drive.analyst.search("van fuel litres", drive.collection)

    before = seen()
    for name in ("fuel.csv", "fuel 2.csv"):
        drive.write(f"Board/{name}", f"Vehicle,Litres\nVan,{len(name)}\n")
    drive.write("Board/broken.xlsx", "")
    assert seen() == before
    assert drive.analyst.sql("SELECT sum(Litres) FROM fuel", drive.collection).rows == [["40"]]


def test_with_no_user_nothing_is_found(drive, analyst):
    nobody = analyst.with_options(access=rule)
    assert nobody.search("fuel", drive.collection) == []
    with pytest.raises(TablehitError, match="no user"):
        nobody.sql("FROM fuel", drive.collection)
