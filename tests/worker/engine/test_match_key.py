import pytest

from worker.engine import made

SAME = [
    ["INV-0042", "inv 42", " Inv.042 ", "INV42", "inv_00042", "ＩＮＶ－００４２", "INV\u00a042"],
    ["007", "7", "7.0", "7.00", "#7"],
    ["Müller & Söhne GmbH.", "MULLER SOHNE GMBH", "Mu\u0308ller-So\u0308hne gmbh"],
    ["笙禾化工（苏州）", "笙禾化工(苏州)", "笙禾化工 苏州"],
    ["0", "000"],
    ["70"],
    ["7.000", "7,000"],
    ["INV-420"],
    ["INV-402"],
    ["ป่า"],
    ["ปา"],
    ["ガス"],
    ["カス"],
    ["A", "a."],
    ["A+", "a+ "],
    ["A-"],
    ["C"],
    ["C++", "c++"],
    ["C#"],
    ["C# developer", "c#  Developer"],
    ["C developer"],
    ["PO# 42", "PO#42", "po-42"],
    ["A+B", "A + B", "A-B"],
    ["65"],
    ["65+"],
    ["-7", "-007", "-7.0"],
    ["1.5", "1,5", "01.5"],
    ["1.05"],
    ["15"],
    ["Cola 1.5 L", "cola 1,5l"],
    ["Cola 15 L"],
    ["01.02.2026", "01-02-2026"],
    ["+44 20 7946", "44207946"],
]


def test_keys_match_but_for_case_accents_spacing_punctuation_and_leading_zeros(run):
    tables = made.catalog(t={"k": [key for keys in SAME for key in keys]})
    groups = run("SELECT string_agg(k, '|' ORDER BY k) FROM t GROUP BY match_key(k)", tables).rows
    assert sorted(group for (group,) in groups) == sorted("|".join(sorted(keys)) for keys in SAME)


@pytest.mark.parametrize("numbers", [[7, 12], [7.0, 12.0], made.money("7.00", "12.00")])
def test_a_number_matches_its_text(run, numbers):
    tables = made.catalog(a={"k": numbers}, b={"code": ["007", "120"]})
    assert run("SELECT code FROM a JOIN b ON match_key(k) = match_key(code)", tables).rows == [["007"]]


def test_keys_with_no_letter_or_digit_match_nothing(run):
    tables = made.catalog(t={"k": ["-", " ", None]})
    assert run("SELECT count(*) FROM t a JOIN t b ON match_key(a.k) = match_key(b.k)", tables).rows == [["0"]]
