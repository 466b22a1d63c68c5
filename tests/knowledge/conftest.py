import pytest

STAFF = "Name,Team,Salary,Left\nAda,Sales,100,\nBen,Sales,300,2025-03-01\nCy,Stores,200,\n"


@pytest.fixture
def knowledge(tmp_path):
    return tmp_path / "knowledge.yaml"


@pytest.fixture
def analyst(analyst, knowledge):
    return analyst.with_options(knowledge_file=knowledge)


@pytest.fixture
def staff(write):
    return write("drive/HR/staff.csv", STAFF)
