"""Words that columns are usually named with: evidence of a header where no figures set one apart."""

import re

from tablehit.worker.reading.grid import Row
from tablehit.worker.reading.patterns import Pattern
from tablehit.worker.reading.values.vocabulary import DATE_HEADER, KEY_HEADER

_ENGLISH = (
    "abbreviation account acronym action activity actual address age agency agent airport album alias amount animal "
    "answer area article artist asset assignee attribute author balance band book branch brand breed budget building "
    "campaign capital carrier category channel city class client club code col color colour column comment company "
    "component condition contact content context continent cost count country county course credit currency customer "
    "date day debit definition department dept desc description destination detail device director district division "
    "doctor domain driver email employee employer english entity error event example expense facility family feature "
    "feedback field file filename firm first firstname flag food format from fruit function gender genre genus goal "
    "grade group guest header host hour id income industry ingredient input institution issue item job key keyword "
    "kind label lang language last lastname lead level line link location login mail make manager manufacturer market "
    "material meaning measure member merchant message method metric model module month movie name nationality note "
    "number occupation office option order organisation organization origin outcome output owner parameter parent "
    "part partner party path patient payee people period person pet phase phone phrase place plan plant platform "
    "player population position price priority problem product profession program project prompt property province "
    "publisher qty quantity quarter query question rating reason recipient reference region remark rep reply resource "
    "respondent response result revenue review role room route rule salary school score season section sector segment "
    "sender sentence sentiment service setting severity sex shift shop site size skill song source speaker species "
    "sport staff stage state station status step store street student subject summary supplier surname symbol system "
    "table tag target task teacher team term territory text ticker tier time title to tool topic total town "
    "translation type unit university url user username value variable vendor venue version warehouse website week "
    "weight winner word year zone"
)
_OTHERS = (
    "abteilung adresse antwort art artikel bemerkung beschreibung betrag bezeichnung farbe firma frage gruppe "
    "kategorie kunde land menge mitarbeiter nachname ort preis produkt rolle stadt straße titel typ vorname wert "
    "catégorie commentaire libellé montant nom pays prénom produit région réponse société statut titre valeur ville "
    "apellido cargo categoría ciudad cliente departamento descripción dirección empresa estado importe nombre país "
    "pregunta producto provincia respuesta tipo valor categoria cidade città cognome descrição descrizione nome paese "
    "prodotto produto regione afdeling naam omschrijving plaats stad imię kraj miasto nazwa nazwisko namn navn nimi "
    "jméno název město név ad adı soyad şehir nama kota tên адрес город должность имя категория название наименование "
    "описание отдел статус страна тип товар фамилия фио όνομα πόλη الاسم اسم المدينة שם עיר नाम ชื่อ"
)
_WORDS = frozenset(f"{_ENGLISH} {_OTHERS}".split())
_UNSPACED = Pattern(
    r"(?:名|名称|名前|部门|部署|城市|省份|国家|地区|区域|地址|住所|类别|类型|分类|状态|职位|职务|岗位|性别|备注|備考|说明|描述|"
    r"内容|问题|答案|标题|项目|产品|商品|客户|供应商|门店|单位|负责人|金额|数量|이름|성명|부서|도시|지역|주소|구분|명)$"
)
_PATTERNS = (Pattern(r"^[A-Za-z]$|[?？]$"), _UNSPACED, KEY_HEADER, DATE_HEADER)
_WORD = re.compile(r"[A-Z]?[^\W\d_A-Z]+|[A-Z]+(?![a-z])")


def is_name(text: str) -> bool:
    """Return whether it ends in such a word or its plural, or has one before `of`. Letters and questions count."""
    words = [word.lower() for word in _WORD.findall(text.partition("(")[0].partition(" of ")[0])]
    last = words[-1] if words else ""
    forms = {last, last.removesuffix("s"), last.removesuffix("es"), last.removesuffix("ies") + "y"}
    return bool(forms & _WORDS) or any(pattern.search(text) for pattern in _PATTERNS)


def names_in(row: Row) -> int:
    return sum(map(is_name, row.texts.values()))


def all_names(row: Row) -> bool:
    return all(map(is_name, row.texts.values()))


def is_plain_name(text: str) -> bool:
    """Return whether every word of it is usual in a column's name. `Mexico City` only ends like one."""
    words = _WORD.findall(text) or [""]
    return not re.search(r"[@\d]", text) and all(len(word) > 1 and is_name(word) for word in words)
