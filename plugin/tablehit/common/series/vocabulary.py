"""The words that tell how files relate, as `folded` spells them."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

from tablehit.common.name_words import words

UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
"""The scripts whose words are not told apart by spaces, as ranges for a character class."""
START, END = "(?<![a-zа-я])", "(?![a-zа-я])"
"""The edges of a word. Unlike with `\\b`, a digit or an underscore may stand beside it."""

_STROKED = str.maketrans("łøđı", "lodi")


def folded(text: str) -> str:
    """Return the text in lower case and without accents, character for character so that places in it stay valid.

    >>> folded("MÄRZ Août")
    'marz aout'
    """
    return text.lower() if text.isascii() else "".join(map(_folded_character, text))


@cache
def _folded_character(character: str) -> str:
    base = unicodedata.normalize("NFD", character)[0] if character < "\u2000" else character
    return base.lower()[0].translate(_STROKED)


@lru_cache(maxsize=1 << 14)
def folded_words(text: str) -> tuple[str, ...]:
    """Return the folded words of a name or a title."""
    return tuple(map(folded, words(text)))


def is_unspaced(word: str) -> bool:
    """Return whether a word is in a script in which it may be several words."""
    return not word.isascii() and bool(re.search(f"[{UNSPACED}]", word))


class WordList:
    """Words to look for. One with `_` is a phrase, and one in an unspaced script is also found within a longer one."""

    def __init__(self, listed: str) -> None:
        self.words = frozenset(listed.split())
        self._parts = [word.replace("_", " ") for word in self.words if "_" in word or is_unspaced(word)]

    def __contains__(self, word: str) -> bool:
        return word in self.words

    def found_in(self, text_words: Iterable[str]) -> frozenset[str]:
        """Return the listed words that are among `text_words`."""
        text_words = tuple(text_words)
        text = f" {' '.join(text_words)} "
        within = (part for part in self._parts if (f" {part} " if " " in part else part) in text)
        return self.words.intersection(text_words).union(within)


FILLERS = WordList(
    """export exports exported data dataset file files book workbook sheet table tab report reports untitled
    spreadsheet download output result results query extract dump list document new temp tmp csv xlsx daily weekly
    monthly quarterly the of for by and in to at as on part page batch mappe tabelle daten bericht classeur feuil
    feuille donnees rapport libro hoja datos informe cartel foglio dati pasta planilha dados map blad книга лист
    отчет 工作簿 工作表 数据 导出 报表 表 シート"""
)
"""Words of a file's name that say nothing of its subject."""

GENERIC_COLUMNS = WordList(
    """id no nr number code key name label title description desc text note notes comment comments type category
    group class status item line date day week month quarter year period time amount value total sum count qty
    quantity price cost rate percent score rank column field index unnamed usd eur gbp datum betrag wert summe menge
    anzahl preis jahr monat bezeichnung beschreibung montant valeur nom quantite prix annee mois libelle fecha importe
    monto valor nombre cantidad precio ano mes descripcion data importo valore nome bedrag waarde naam дата сумма
    日期 金额 名称 数量 合计 序号 编号 备注 类型 项目 日付 金額 名前"""
)
"""Words of a column's name that tables on any subject have."""

SITES = WordList(
    """site sites store stores shop shops branch branches office offices plant plants depot depots warehouse
    warehouses region regions country countries location locations department departments dept team teams school
    schools clinic clinics hotel hotels outlet outlets filiale filialen standort standorte werk werke magasin magasins
    agence agences tienda tiendas sucursal sucursales loja lojas negozio negozi vestiging vestigingen 门店 分店 分公司
    店舗 支店"""
)
"""What a site may be called. A number after one of these is the site's, and a folder of this name holds sites."""

PLANS = WordList(
    """budget budgets budgeted forecast forecasts plan planned target targets estimate estimates quota prognose soll
    prevision previsions presupuesto objetivo orcamento begroting 预算 预测 计划 目标 予算"""
)
"""Words for figures that are intended, which are never one table with those that happened."""

SUBJECTS = WordList(
    """sales revenue income receipts purchases expenses costs spend payments refunds returns orders invoices quotes
    payables receivables assets liabilities imports inbound outbound customers suppliers vendors hires leavers debits
    credits umsatz einkauf einnahmen ausgaben retouren kunden lieferanten ventes achats recettes depenses clients
    fournisseurs ventas compras ingresos gastos clientes proveedores vendite acquisti 销售 采购 收入 支出 退货 应收 应付
    売上 仕入"""
)
"""Subjects whose files often have the same columns. Names that differ in these are not of different sites."""

ROLL_UPS = WordList(
    """total totals grand all summary consolidated combined merged overall overview recap ytd annual full year gesamt
    summe alle zusammenfassung ubersicht synthese cumul tous resumen consolidado todos todas totale riepilogo totaal
    итого свод 汇总 合计 总计 总表 全部 全年 合計 集計"""
)
"""Names of a file or sheet that adds up the others."""

TEMPLATES = WordList("template example dummy vorlage muster modele plantilla modello sjabloon шаблон 模板 テンプレート")
"""Names of a file or sheet that the others were made from."""

LEVELS = WordList(
    """price_list on_hand stock inventory headcount closing_balance opening_balance ending_balance aged ageing aging
    snapshot bestand lagerbestand personalbestand inventur inventaire effectif effectifs inventario existencias estoque
    giacenza giacenze voorraad остаток остатки 库存 结存 在职人数 在庫 재고"""
)
"""Words for how much there is at a moment."""

LIKELY_LEVELS = WordList("balance balances outstanding fte backlog saldo salden solde soldes saldos 余额 残高")
"""Words that mean a level unless each row is a separate event, as an invoice with its balance is."""

CUMULATIVE = WordList(
    "ytd qtd year_to_date cumulative running_total kumuliert cumul cumule acumulado cumulato 累计 累計 누계"
)
"""Words for a figure that includes the earlier periods."""

MOMENTS = WordList("as_at as_of as_on stichtag situation_au 截至 截止 現在")
"""Words before the day that a list describes."""

FLOWS = WordList(
    """sold sales revenue received receipts issued issues movement movements change changes adjustment adjustments
    purchased purchases orders ordered delivered deliveries shipped transfers transactions used usage written loss
    losses shrinkage paid payments interest hires leavers hours added removed out umsatz zugang abgang bewegungen
    verbrauch ventes entrees sorties mouvements ventas entradas salidas movimientos 销售 销量 入库 出库 发生 变动
    入庫 出庫"""
)
"""Words for how much happened within a period."""


def is_filler_name(name: str | None) -> bool:
    """Return whether a name, such as `Sheet1`, says nothing."""
    return all(word in FILLERS for word in re.findall(r"[^\W\d_]+", folded(name or "")))


@lru_cache(maxsize=1 << 14)
def is_generic_column(name: str) -> bool:
    """Return whether tables on any subject might have a column of this name.

    >>> is_generic_column("Amount (EUR)"), is_generic_column("Footfall")
    (True, False)
    """
    return all(word in GENERIC_COLUMNS or len(word) < 2 or word.isdigit() for word in folded_words(name))
