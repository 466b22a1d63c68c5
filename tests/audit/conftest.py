import pytest

from scripted import plan
from tablehit.audit import AuditLog

TOTAL = "SELECT sum(amount) AS total FROM pay"


@pytest.fixture
def log(tmp_path):
    return AuditLog(tmp_path / "audit")


@pytest.fixture
def audited(analyst, model, log):
    """An Analyst that keeps records, with a model that adds up `pay`."""
    model.will_reply(plan(TOTAL))
    return analyst.with_options(audit_dir=log.folder)


@pytest.fixture
def pay(write):
    return write("drive/pay.csv", "name,amount\nMarkedcell,10\nBo,5\n")
