"""Points out a sum across the values of a currency column."""

import re
from functools import partial

from tablehit.common.name_words import words
from tablehit.worker.engine.binding.lineage import Trail, origins
from tablehit.worker.engine.binding.scopes import Field, Origin
from tablehit.worker.engine.checks.sums import Check, Sum
from tablehit.worker.engine.evidence.hidden_columns import Hidden
from tablehit.worker.engine.exact.infer_types import alternatives
from tablehit.worker.engine.tree import build
from tablehit.worker.engine.tree.functions import names
from tablehit.worker.engine.tree.nodes import function_name, walk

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


def mixed_currencies(total: Sum, hidden: Hidden) -> Check | None:
    money = [trail for trail in total.trails if _may_be_money(trail.field)]
    if not money or any(_RATE.search(_words(trail.field.name)) for trail in total.trails):
        return None
    nearby = [(money[0].path, money[0].source), *(((), source) for source in total.block.sources if source.visible)]
    columns = (Trail(path, source, field) for path, source in nearby for field in source.fields if _is_currency(field))
    found = next(columns, None)
    if found is None or _is_allowed_for(found.field, total):
        return None
    currency = hidden.lift(found.path, build.column(found.source.alias, found.field.name or ""))
    if currency is None:
        return None
    return total.warn_if(
        total.varies(currency),
        f"Values of {total.columns} in different currencies are added together: {found.field.name} differs "
        "between the rows. Group or filter by it, or convert first.",
    )


def _is_allowed_for(currency: Field, total: Sum) -> bool:
    """Whether the query groups by the currency, or converts by it."""
    parts = list(walk(total.value))
    scaled = any(function_name(part) in ("*", "/") for part in parts) and any(map(alternatives, parts))
    fields = total.keys + [part.field for part in parts if part.field and scaled]
    return not set(origins(currency)).isdisjoint(origin for field in fields for origin in origins(field))


def _words(name: str | None) -> str:
    return " ".join(words(name or ""))


def _may_be_money(field: Field) -> bool:
    """Not a count, nor a column that has one currency or unit of its own."""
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
