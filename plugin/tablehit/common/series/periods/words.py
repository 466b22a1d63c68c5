"""The names of months and other periods, as `folded` spells them."""

_LANGUAGES = (
    # The months in order, each with its forms. A form that ends in ? is also an everyday word.
    "january/jan february/feb march/mar april/apr may june/jun july/jul august/aug september/sept/sep october/oct"
    " november/nov december/dec",
    "januar/janner/jan februar/feb marz/maerz/mrz/mar april/apr mai juni/jun juli/jul august/aug september/sep"
    " oktober/okt november/nov dezember/dez",
    "janvier/janv fevrier/fevr/fev mars avril/avr mai juin juillet/juil aout septembre/sept octobre/oct novembre/nov"
    " decembre/dec",
    "enero/ene febrero/feb marzo/mar abril/abr mayo/may junio/jun julio/jul agosto/ago? septiembre/setiembre/sep/set?"
    " octubre/oct noviembre/nov diciembre/dic",
    "gennaio/gen? febbraio/feb marzo/mar aprile/apr maggio/mag? giugno/giu luglio/lug? agosto/ago? settembre/set?"
    " ottobre/ott novembre/nov dicembre/dic",
    "janeiro/jan fevereiro/fev marco?/mar abril/abr maio/mai junho/jun julho/jul agosto/ago? setembro/set?"
    " outubro/out? novembro/nov dezembro/dez",
    "januari februari maart/mrt april mei juni juli augustus september oktober november december",
    "januari/januar februari/februar mars/marts april maj/mai juni juli augusti/august september oktober november"
    " december/desember/des?",
    "januari februari maret april mei juni juli agustus september oktober november desember",
    "tammikuu helmikuu maaliskuu huhtikuu toukokuu kesakuu heinakuu elokuu syyskuu lokakuu marraskuu joulukuu",
    "styczen/stycznia luty/lutego marzec/marca? kwiecien/kwietnia maj/maja? czerwiec/czerwca lipiec/lipca"
    " sierpien/sierpnia wrzesien/wrzesnia pazdziernik/pazdziernika listopad/listopada grudzien/grudnia",
    "ocak subat mart? nisan mayis haziran temmuz agustos eylul ekim kasim aralik",
    "январь/января/янв февраль/февраля/фев март/марта/мар апрель/апреля/апр маи/мая июнь/июня/июн июль/июля/июл"
    " август/августа/авг сентябрь/сентября/сен октябрь/октября/окт ноябрь/ноября/ноя декабрь/декабря/дек",
)
_FORMS = [
    {form: month for month, forms in enumerate(text.split(), 1) for form in forms.split("/")} for text in _LANGUAGES
]

MONTHS = {form.rstrip("?"): month for language in _FORMS for form, month in language.items()}
DOUBTFUL_MONTHS = frozenset(form[:-1] for language in _FORMS for form in language if form.endswith("?"))

NUMERALS = {
    word: number
    for listed in ("一 二 三 四 五 六 七 八 九 十 十一 十二", "first second third fourth", "i ii iii iv", "上 下")
    for number, word in enumerate(listed.split(), 1)
}

QUARTER = "quarter|quartal|kwartaal|kwartal|kvartal|trimestre|trim|qtr|квартал|кв"
HALF = "half|halbjahr|semestre|semester|hj"
WEEK = "weeks?|wk|kw|cw|woche|semaine|semana|settimana|vecka|uke|uge|tydzien|неделя"
FISCAL_YEAR = "fiscal year|financial year|fiscal|fye?|gj|wj|exercice|ejercicio"
UNTIL = "to|through|thru|until|bis|au?|al|tot|по|至|到|から"
PRINTED = (
    "printed|generated|exported|extracted|created|updated|prepared|issued|approved|revised|run|draft|erstellt|gedruckt"
    "|imprime|edite|generado|impreso|打印|导出|制表|作成"
)
"""Words before the day on which a report was made, which is not its period."""


def months_in_use(names: list[set[str]]) -> frozenset[str]:
    """Return the everyday words that are months in these names, as others in them are of the same language.

    >>> months_in_use([{"fev"}, {"out"}]), months_in_use([{"check", "out", "jan"}, {"check", "out", "fev"}])
    (frozenset({'out'}), frozenset())
    """
    sure = {word for name in names for word in name if word in MONTHS and word not in DOUBTFUL_MONTHS}
    doubtful = {word for name in names if name.isdisjoint(sure) for word in name & DOUBTFUL_MONTHS}
    for language in _FORMS if doubtful else ():
        held = {word for word in doubtful if f"{word}?" in language}
        if held and sure and sure <= language.keys() and (len(held) > 1 or not sure <= _FORMS[0].keys()):
            return frozenset(held)
    return frozenset()
