"""Points out a sum across the values of a currency column."""

import re
from collections.abc import Iterator
from functools import partial

from tablehit.common.name_words import words
from tablehit.common.notes import Note
from tablehit.worker.engine.binding.lineage import ColumnPath, origins
from tablehit.worker.engine.binding.scopes import Field, Origin, fields_in
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import names

SAMPLED_CELLS = 50

_CODES = names("""
    aed ars aud bdt bgn brl cad chf clp cny cop czk dkk egp eur gbp hkd huf idr ils inr isk jpy kes krw kwd mxn myr ngn
    nok nzd php pkr pln qar rmb ron rub sar sek sgd thb try twd uah usd vnd zar
    $ € £ ¥ ￥ ₹ ₩ ₽ 人民币 美元 欧元 港币 港元 日元 英镑
""")
_HEADING = re.compile(
    r"currenc|\b(ccy|curr)\b|währung|devise|divisa|moneda|moeda|valuta|waluta|валюта|[币幣][种種别別]|货币|通貨|통화"
)
_NOT_MONEY = re.compile(
    r"\b(qty|quantity|count|units|items|shares|days|hours|minutes|seconds|duration|weight|age|score|rating|percent|pct"
    r"|menge|anzahl)\b|[数數]量|件数|笔数"
)
_RATE = re.compile(r"\b(rate|fx|kurs)\b|[汇匯]率")


def mixed_currencies(query: BoundQuery) -> Iterator[Probe]:
    """Find sums of money whose rows differ in a currency column.

    >>> print_notes("SELECT sum(fee) FROM t", t={"fee": [1, 2], "ccy": ["EUR", "USD"]})
    Values of fee in different currencies are added together: ccy differs between the rows. Group or filter by it, or
    convert first.
    """
    for total in query.sums:
        if not (found := _currency_column(total)):
            continue
        if currency := query.hidden.expose(found.path, build.column(found.from_item.alias, found.field.name or "")):
            text = (
                f"Values of {' and '.join(total.column_names)} in different currencies are added together: "
                f"{found.field.name} differs between the rows. Group or filter by it, or convert first."
            )
            table = found.from_item.relation.name if found.from_item.relation else None
            note = Note(text, total.column_names, code="mixed_currencies", table=table)
            yield total.probe(total.varies(currency), note, query.session)


def _currency_column(total: Sum) -> ColumnPath | None:
    """Find the column that gives the currency of what is summed, unless the query allows for it."""
    money = [column for column in total.columns if _may_be_money(column.field)]
    if not money or any(_RATE.search(_words(column.field.name)) for column in total.columns):
        return None
    nearby = [
        (money[0].path, money[0].from_item),
        *(((), from_item) for from_item in total.block.from_items if from_item.visible),
    ]
    columns = (
        ColumnPath(path, from_item, field)
        for path, from_item in nearby
        for field in from_item.fields
        if _is_currency(field)
    )
    found = next(columns, None)
    return None if found is None or _is_allowed_for(found.field, total) else found


def _is_allowed_for(currency: Field, total: Sum) -> bool:
    """Return whether the query groups by the currency, or converts by it."""
    parts = list(total.value.walk())
    scaled = any(part.function in ("*", "/") for part in parts) and any(part.alternatives for part in parts)
    fields = total.keys + (fields_in(total.value) if scaled else [])
    return not set(origins(currency)).isdisjoint(origin for field in fields for origin in origins(field))


def _words(name: str | None) -> str:
    return " ".join(words(name or ""))


def _may_be_money(field: Field) -> bool:
    """Return whether a column may be money in any currency: it is no count, and has no unit of its own."""
    name = _words(field.name)
    if field.origin and (field.origin.column.unit or field.origin.column.type not in ("integer", "decimal", "float")):
        return False
    return not _NOT_MONEY.search(name) and _CODES.isdisjoint(name.split())


def _is_currency(field: Field) -> bool:
    return any(
        origin.relation.fact(("currency", origin.column), partial(_names_currencies, origin))
        for origin in origins(field)
        if origin.column.type == "text"
    )


def _names_currencies(origin: Origin) -> bool:
    relation, column = origin
    cells = {cell.strip().casefold() for cell in relation.data[column.name][:SAMPLED_CELLS].to_pylist() if cell}
    return bool(_HEADING.search(_words(column.name)) or (cells and cells <= _CODES))
