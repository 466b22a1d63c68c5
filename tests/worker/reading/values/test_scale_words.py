"""A scale is found however it is spelled, and nowhere else."""

import pytest

from tablehit.worker.reading.values.numbers.scale_words import parse_scale

STATED = {
    10**3: "Budget (USD thousands) | $000s | £'000 | ($000) | Sales ($1,000) | in thousands | "
    "(In thousands of dollars) | Revenue, $k | kEUR | Umsatz in T€ | Angaben in TEUR | in Tsd. Euro | "
    "in 1.000 Euro | en milliers d'euros | k€ | miles de euros | (R$ mil) | тыс. руб. | w tys. zł | "
    "Belopp i tkr | x 1 000 | Population ('000) | Persons (000s) | Output 1000 t | Thousand tonnes | "
    "单位：千元 | （単位：千円） | (단위: 천원) | RMB'000 | FY26 $000 | revenue_usd_k | Revenue (K) | "
    "All figures in USD '000 unless stated | Population, thousands | Amounts in $ thousands | bin TL | "
    "Number (thousands) | Thousands of persons | USD 000 | €000's | Budget 2025/26 £000 | (x1000) | "
    "Employment thousands",
    10**4: "单位：万元 | 营业收入(万元) | 金额万元 | 人口（万人） | 金额单位：人民币万元 | 单位:万元、%",
    10**5: "(Rs. in lakhs) | ₹ lakh",
    10**6: "Revenue in £m by region | "
    "EUR m | €m | $M | US$m | USDm | MSEK | $MM | £ million | (in millions, except per share data) | "
    "Mio. € | in Mio. EUR | M€ | en millions | millones de pesos | млн руб. | 2024 £m | "
    "Revenue ($ in millions) | 百万円 | mkr | GDP (current US$ millions) | Population (millions) | "
    "sales_millions | Revenue (m) | Capex - USD mn | juta rupiah | Millions of chained 2017 dollars | "
    "(หน่วย: ล้านบาท) | Sales in million units | Dec-25 $m | CHF mio",
    10**7: "INR crore | (₹ Cr)",
    10**8: "单位：亿元 | 売上高（億円）",
    10**9: "$bn | EUR bn | Mrd. Euro | in billions | Market cap ($B) | Md€ | miles de millones de euros | 십억원",
    1: "Length (m) | Depth m | 5 m | Top 1000 | Fortune 1000 companies | Rate per 1,000 | Cases per million | "
    "Deaths (per 100,000) | Parts per million | Firms with revenue over $1 billion | Loans over $1m | "
    "Salary > $100k | Thousand Oaks | Sales (Thousand Oaks) | Million Dollar Club | Rainfall (mm) | "
    "Temp (K) | Distance in miles | Price (€/m²) | Price $/MMBtu | Price (USD/t) | Weight (t) | "
    "Men's 1000 m | Account 000 | Gifts ($1,000 or more) | One in a million | The $5 million plan | "
    "Sex (M) | Plan B | 重量(千克) | 距离（千米） | 每万人床位数 | 100万元以上 | 万达广场 | 能耗(吨/万元) | "
    "百分比 | 1000 | 000 | tCO2e/$m | Budget 2000 | Sales (MN) | Cost centre 1000 | Cost (miles) | "
    "Millions of reasons to save | First 1000 days | Vitamin K | Series B funding | Price of M",
}


@pytest.mark.parametrize("factor", STATED)
def test_the_factor_is_the_one_stated(factor):
    assert {text: found for text in STATED[factor].split(" | ") if (found := parse_scale(text).factor) != factor} == {}


def test_the_currency_is_the_one_stated():
    stated = {
        "HR budget (USD)": "USD",
        "Amount in EUR": "EUR",
        "price_usd": "USD",
        "Cost £": "£",
        "金额(元)": "¥",
        "(millions of US dollars)": "USD",
        "EUR/USD": None,
        "Price (USD/t)": None,
        "Skills: Java and PHP": None,
        "Orders over 50 €": None,
        "Team Euro": None,
        "Height (Ft)": None,
        "单元": None,
    }
    assert {text: parse_scale(text).currency for text in stated} == stated
