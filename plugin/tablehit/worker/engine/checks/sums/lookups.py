"""Tells an amount that a join repeats by mistake from a looked-up figure, which counts once for each use.

The SQL is the same for `sum(line.amount + orders.shipping)` and `sum(line.price - product.cost)`. What differs is
whether the repeated table is a list to look things up in, and whether its figure is one per unit or an amount.
"""

import re
from typing import Literal

from tablehit.common.name_words import words
from tablehit.worker.engine.binding.lineage import ColumnPath
from tablehit.worker.engine.binding.scopes import Field
from tablehit.worker.engine.checks.joins.links import are_unique, join_links
from tablehit.worker.engine.checks.rows import nodes_behind
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.checks.sums.terms import Term
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression
from tablehit.worker.engine.tree.functions import COUNTS, SUMS

Verdict = Literal["meant", "unclear", "fault"]

_PER_UNIT = re.compile(
    r"\b(unit|per|each|list|standard|hourly|daily|cap|limit|threshold|allowance)\b|上限|标准|stück|einzel|单价|單價|単価|单位"
)
_PRICE = re.compile(r"\b(price|cost|cogs|rate|weight|preis|prix|precio)\b|[价價]|成本")
_AMOUNT = re.compile(
    r"\b((sub)?total|amount|amt|balance|budget|target|quota|revenue|sales|paid|shipping|freight|salary|population"
    r"|qty|quantity|stock|betrag|summe|umsatz|montant|importe)\b|[金总總余]额|[总合][计价]|预算|收入|运费|工资|数量"
)
_PRICE_LIST = re.compile(
    r"\b(product|item|sku|part|material|article|artikel|price|rate|tariff|plan|menu|catalog(ue)?|grade|cost)s?\b"
    r"|产品|商品|物料|价[格目]"
)
_RECORDS = re.compile(
    r"\b(order|invoice|bill|payment|transaction|sale|purchase|expense|claim|shipment|line|detail)s?\b"
    r"|rechnung|订单|发票|流水|明细"
)


def judge_repeat(total: Sum, term: Term, session: Session, *, is_alone: bool) -> Verdict:
    """Say what it would mean if a term's rows were repeated. `is_alone` is false if the sum has other terms too."""
    if total.call.function not in SUMS:
        return "unclear"  # an average may be meant to be weighted by the matches
    if len(term.sides) > 1:
        return "fault"  # a product repeats only if both its sides do
    side = term.sides[0]
    if any(_is_a_total(column.field) for column in term.columns):
        return "fault"
    name = " ".join(_name(column.field) for column in term.columns)
    table = " ".join(words(side.field.origin.relation.name)) if side.field.origin else ""
    is_price_list = bool(_PRICE_LIST.search(table)) and not _RECORDS.search(table)
    is_price = bool(_PER_UNIT.search(name) or (_PRICE.search(name) and not _AMOUNT.search(name)))
    if is_price and (is_price_list or _PER_UNIT.search(name) or not _RECORDS.search(table)):
        return "meant" if not is_alone and _is_looked_up(side, session) else "unclear"
    return "fault" if not is_price_list and (_AMOUNT.search(name) or _RECORDS.search(table)) else "unclear"


def _name(field: Field) -> str:
    return " ".join(words((field.origin.column.name if field.origin else field.name) or ""))


def _is_a_total(field: Field) -> bool:
    """Return whether a subquery summed or counted to get a column, and did not divide the outcome."""
    functions = {part.function for part in nodes_behind(field) if isinstance(part, Expression)}
    return not functions.isdisjoint(SUMS | COUNTS) and "/" not in functions


def _is_looked_up(side: ColumnPath, session: Session) -> bool:
    """Return whether the join finds one row at most of a column's table for each key."""
    keys = (key for link in join_links(side.from_item.owner) for key in (link.left, link.right))
    return are_unique([key for key in keys if key.from_item is side.from_item], session)
