"""Points out a sum across the values of a currency column, and tells it from one that converts first."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Literal

from tablehit.common.name_words import words
from tablehit.common.notes import Note
from tablehit.options import NUMBER_TYPES
from tablehit.worker.currencies import are_different, currency_of
from tablehit.worker.engine.binding.lineage import ColumnPath, origins
from tablehit.worker.engine.binding.scopes import Field, Origin, field_of
from tablehit.worker.engine.checks.check import BoundQuery, Probe
from tablehit.worker.engine.checks.rows import nodes_behind, reference_to, shortened
from tablehit.worker.engine.checks.sums.find import Sum
from tablehit.worker.engine.evidence.default_zeros import reads_columns
from tablehit.worker.engine.evidence.units.measure import FRACTION, is_count
from tablehit.worker.engine.session import Session
from tablehit.worker.engine.tree import Expression
from tablehit.worker.engine.tree.functions import COUNTS

SAMPLED_CELLS = 50
MOST_SHOWN = 5

_HEADING = re.compile(
    r"\b(currency|currencies|ccy|curr|devise|divisa|moneda|moeda|valuta|waluta|валюта)(code)?\b"
    r"|währung|[币幣][种種别別]|货币|通貨|통화"
)
_MONEY = re.compile(
    r"\b(amount|amt|(sub)?total|price|costs?|fees?|value|revenue|sales|spend|salary|pay|paid|payment|balance|budget"
    r"|income|profit|expenses?|net|gross|tax|vat|debit|credit|charges?|refunds?|montant|importe|valor)\b"
    r"|betrag|preis|umsatz|kosten|[额額价價费費款]|收入|支出|成本|工资|货值"
)
_NOT_MONEY = re.compile(
    r"\b(days?|hours?|minutes|seconds|duration|weight|kg|age|score|rating|percent|pct|number|rate|id)\b|[率量]"
)
_CONVERTED = re.compile(r"\b(base|home|functional|reporting|converted|equivalent)\b|本位?币|折[合算]|人民币|美元")
_EXCHANGE_RATE = re.compile(r"\b(fx|exchange|exch|conversion|xrate)\b|kurs|[汇匯]率|^rate( to \w+)?$")
_OTHER_FACTOR = re.compile(r"\b(tax|vat|discount|commission|margin|percent|pct|hours|days|weight)\b|税|折扣")

_Conversion = Literal["none", "possible", "certain"]


def mixed_currencies(query: BoundQuery) -> Iterator[Probe]:
    """Find sums of money whose rows differ in a currency column.

    >>> t = {"fee": [1, 2], "ccy": ["EUR", "USD"]}
    >>> print_notes("SELECT sum(fee) FROM t", t=t)
    proven: Values of fee in different currencies are added together, since ccy differs between the rows: "EUR", "USD".
    >>> print_notes("SELECT sum(fee * CASE ccy WHEN 'EUR' THEN 1.1 ELSE 1 END) FROM t", t=t)
    """
    for total in query.sums:
        money = [column for column in total.columns if _may_be_money(column.field)]
        found = next(((each, places) for each in money if (places := _currency_columns(each, total))), None)
        if found is None:
            continue
        amount, [currency, *others] = found
        conversion = _conversion(total, amount.field, currency.field)
        keys = {origin for key in total.keys for origin in origins(key)}
        if conversion != "certain" and not any(keys.intersection(origins(each.field)) for each in found[1]):
            is_certain = conversion == "none" and not others and _is_in_that_currency(amount, currency)
            if label := query.hidden.expose(currency.path, reference_to(currency.field)):
                yield partial(_probe, total, amount.field, currency.field, label, is_certain, query.session)


def _probe(
    total: Sum, amount: Field, currency: Field, label: Expression, is_certain: bool, session: Session
) -> Iterator[Note]:
    names, table = (amount.name or "a column",), next(origins(currency)).relation.name
    mixtures = total.mixtures(label, session)
    if mixtures is None:
        text = f"Values of {names[0]} may be in different currencies, which could not be checked in this query."
        yield Note(text, names, code="unchecked_currencies", table=table)
    different = [labels for labels in mixtures or () if are_different(labels)]
    for labels in (different or list(filter(_may_be_different, mixtures or ())))[:1]:
        yield Note(
            f"Values of {names[0]} in different currencies are added together, "
            f"since {currency.name} differs between the rows.",
            names,
            tuple(map(shortened, labels[:MOST_SHOWN])),
            code="mixed_currencies",
            severity=total.severity(is_certain and bool(different)),
            advice=f"Group or filter by {currency.name}, or convert each row at a stated rate.",
            table=table,
        )


def _may_be_different(labels: list[str]) -> bool:
    """Return whether labels hold a code or two names that are not known here, and so may be further currencies."""
    unknown = {label.strip().casefold() for label in labels if not currency_of(label) and label.strip().isalpha()}
    return len(unknown) > 1 or (any(len(label) == 3 for label in unknown) and any(map(currency_of, labels)))


def _currency_columns(amount: ColumnPath, total: Sum) -> list[ColumnPath]:
    """Find the columns that may give an amount's currency: those beside it, nearest first, or else joined ones."""
    beside = amount.from_item.fields
    if own := [field for field in beside if _is_currency(field)]:
        own.sort(key=lambda field: abs(beside.index(field) - beside.index(amount.field)))
        is_near = abs(beside.index(own[0]) - beside.index(amount.field)) == 1
        return [amount._replace(field=field) for field in own] if is_near or _looks_like_money(amount.field) else []
    joined = [each for each in total.block.from_items if each.visible and _looks_like_money(amount.field)]
    return [ColumnPath((), each, field) for each in joined for field in each.fields if _is_currency(field)]


def _is_in_that_currency(amount: ColumnPath, currency: ColumnPath) -> bool:
    """Return whether an amount is surely in its row's currency. Beside a rate of exchange, it may be converted."""
    sources = _figures_behind(amount.field)
    if amount.from_item is not currency.from_item or not any(_MONEY.search(_words(each)) for each in sources):
        return False
    siblings = [_words(Origin(each.relation, column)) for each in sources for column in each.relation.columns]
    has_twin = any(_MONEY.search(name) and _is_converted(name) for name in siblings)
    return has_twin or not any(map(_EXCHANGE_RATE.search, siblings))


def _conversion(total: Sum, amount: Field, currency: Field) -> _Conversion:
    """Say whether the summed value brings its rows to one currency, here or in a subquery."""
    behind = list(nodes_behind(total.value))
    fields = [part for part in behind if isinstance(part, Field)]
    nodes = [part for part in behind if isinstance(part, Expression)]
    figures = _figures_behind(total.value)
    if any(node.alternatives for node in nodes) and any(_is_converted(_words(each)) for each in figures):
        return "certain"  # it takes a converted amount where there is one
    products = [node for node in nodes if node.function in ("*", "/")]
    if not products:
        return "none"
    is_stacked = any(len(field.inputs) > 1 and field.expression is None for field in fields)
    is_looked_up = any(node.kind == "column" and not field_of(node) for node in nodes)  # as in VALUES
    if is_stacked or is_looked_up or any(_is_currency(field) for field in fields):
        return "certain"
    own = {each.relation for each in origins(currency)}
    factors = [
        each for each in figures if not (_is_no_rate(each) or (each.relation in own and _MONEY.search(_words(each))))
    ]
    if any(_EXCHANGE_RATE.search(_words(each)) or each.relation not in own for each in factors):
        return "certain"
    is_chosen = any(node.alternatives and not any(map(reads_columns, node.alternatives)) for node in nodes)
    return "possible" if is_chosen or len(factors) > (not _MONEY.search(_name(amount))) else "none"


def _is_no_rate(origin: Origin) -> bool:
    return origin.column.unit == FRACTION or is_count(origin.column.name) or bool(_OTHER_FACTOR.search(_words(origin)))


def _figures_behind(value: Expression | Field) -> list[Origin]:
    found = (part.base for part in nodes_behind(value) if isinstance(part, Field) and part.base)
    return list(dict.fromkeys(each for each in found if each.column.type in NUMBER_TYPES))


def _name(field: Field) -> str:
    return " ".join(words(field.name or ""))


def _words(origin: Origin) -> str:
    """Return the words of a column's name, and any sign of a currency in it."""
    name = origin.column.name
    return " ".join([*words(name), *(sign for sign in name if not sign.isalnum() and currency_of(sign))])


def _is_converted(name: str) -> bool:
    """Return whether a column's name gives it one currency for all its rows."""
    return bool(_CONVERTED.search(name)) or any(currency_of(word) for word in name.split() if len(word) != 2)


def _may_be_money(field: Field) -> bool:
    """Return whether a column may be money in any currency: it is no count, and has no unit of its own."""
    if any(isinstance(part, Expression) and part.function in COUNTS for part in nodes_behind(field)):
        return False
    return any(
        not (
            each.column.unit
            or is_count(each.column.name)
            or _NOT_MONEY.search(_words(each))
            or _is_converted(_words(each))
        )
        for each in _figures_behind(field)
    )


def _looks_like_money(field: Field) -> bool:
    return any(_MONEY.search(_words(each)) or each.column.type == "decimal" for each in _figures_behind(field))


def _is_currency(field: Field) -> bool:
    return any(
        origin.relation.fact(("currency", origin.column), partial(_names_currencies, origin))
        for origin in origins(field)
        if origin.column.type == "text"
    )


def _names_currencies(origin: Origin) -> bool:
    """Return whether a column's header says that it holds currencies, or its first cells are all currencies."""
    relation, column = origin
    cells = list(filter(None, relation.data[column.name][:SAMPLED_CELLS].to_pylist()))
    return bool(_HEADING.search(_words(origin)) or (cells and all(map(currency_of, cells))))
