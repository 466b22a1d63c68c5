"""From the model's reply to a plan: read it, hold it to the question, join its tables, and say what was assumed."""

from tablehit.errors import TablehitError
from tablehit.planning.local.rules.caveats import caveats
from tablehit.planning.local.rules.grounds import Grounds
from tablehit.planning.local.rules.mend_dates import mend_dates
from tablehit.planning.local.rules.mend_filters import mend_filters
from tablehit.planning.local.rules.mend_outputs import mend_outputs
from tablehit.planning.local.sql.sketch import read_sketch
from tablehit.planning.local.sql.writing import Writer
from tablehit.planning.prompt.reply import Plan


def translate(reply: str, grounds: Grounds) -> Plan:
    if reply.strip().startswith("NONE") or not grounds.touches_tables:
        return Plan(sql="")
    if grounds.beyond:
        message = f'The embedded model cannot write a query for "{grounds.beyond[0]}". Set a larger model.'
        raise TablehitError("unanswerable", message)
    sketch = read_sketch(reply, grounds.focus)
    for mend in (mend_filters, mend_dates, mend_outputs):
        mend(sketch, grounds)
    writer = Writer(sketch, grounds.focus)
    return Plan(sql=writer.sql(), assumptions=caveats(sketch, writer.joining, grounds))
