"""What becomes of a formula's tokens: LaTeX that compiles, MathML, and the sheet in a browser."""

import json
import os
import shutil
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import recto
from recto import _native
from recto_train.formula import symbols

SAMPLES = Path(__file__).parents[2] / "samples/formulas"
KATEX = Path("/usr/share/javascript/katex/katex.js")
MATHML = "{http://www.w3.org/1998/Math/MathML}"


def records_of(*command):
    output = subprocess.run([*command, "--json"], check=True, capture_output=True).stdout
    return [json.loads(line) for line in output.splitlines()]


def uses_of_every_token():
    def each(tokens, pattern):
        return [pattern.replace("@", token) for token in tokens]

    delimiters = [*symbols.DELIMITERS, "."]
    accents = symbols.commands("ddot acute grave hat tilde check breve mathring")
    uses = [
        *each(symbols.ATOMS, r"a \, @ ~ b"),
        *each(symbols.ATOMS, r"x ^ { @ } @ _ { 1 } ^ { \prime }"),
        *each(symbols.ATOMS, r"\mathrm { f o r ~ @ @ a l l }"),
        *each([token for token in symbols.ONE_ARGUMENT if token != r"\tag"], "{ @ { a b } }"),
        *each(symbols.TWO_ARGUMENTS, "@ { a } { b }"),
        *each(symbols.STYLES, r"@ \sum \limits _ { \substack { a \\ b } }"),
        *each(symbols.SIZES, "@ ( a )"),
        *each(delimiters, r"\left@ a \right@"),
        *each(symbols.ENVIRONMENTS[1:], r"\begin{@} [ a \\ * b \end{@}"),
        *(rf"\mathrm {{ t {mark} {{ {letter} }} }}" for mark in accents for letter in "aceinqsAU"),
        r"\begin{array} { l | c } \hline a & b \\ \hline \end{array}",
        r"\sqrt [ ^ { a } { } ] { b }",
    ]
    return [_native.tidy_latex(use.split()) for use in uses]


def test_mathml_knows_every_token():
    for latex in uses_of_every_token():
        math = ElementTree.fromstring(_native.mathml(latex))
        assert math.find(f".//{MATHML}merror") is None, latex
        assert "\\" not in "".join(math.itertext()) or r"\backslash" in latex, latex


def test_every_token_compiles(tmp_path):
    body = "\n".join(rf"\[{formula}\]" for formula in uses_of_every_token())
    preamble = r"\documentclass{article}\usepackage{amsmath,amssymb}\begin{document}"
    (tmp_path / "all.tex").write_text(f"{preamble}\n{body}\n\\end{{document}}\n")
    command = ["latex", "-interaction=nonstopmode", "-halt-on-error", "all.tex"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, check=False)
    assert result.returncode == 0, result.stdout[-500:]


def test_katex_reads_every_token(browser):
    tab = browser.new_page()
    tab.set_content("<!doctype html>")
    tab.add_script_tag(path=KATEX)
    refused = """(all) => all.filter((latex) => katex.renderToString(latex,
        { displayMode: true, strict: false, throwOnError: false }).match(/katex-error|#cc0000/))"""
    assert tab.evaluate(refused, [r"\unheard", "x^1^2", *uses_of_every_token()]) == [
        r"\unheard",
        "x^1^2",
    ]


def test_python_and_the_program_give_the_same_mathml(program):
    image = SAMPLES / "quadratic.png"
    formula = recto.formula(image)
    (record,) = records_of(program, "formula", image, "--mathml")
    assert formula.mathml == record["mathml"]
    assert formula.number is None
    math = ElementTree.fromstring(formula.mathml)
    assert math.find(f".//{MATHML}mfrac//{MATHML}msqrt") is not None


def test_a_table_saved_from_the_sheet_is_scored(program, browser, tmp_path):
    crops = tmp_path / "crops"
    crops.mkdir()
    names = {
        "quadratic": '<img src=x onerror="alert(1)">.png',
        "matrix": "=דף א,\tב.png",
        "symbol": os.fsdecode(b"caf\xe9.png"),
        "two-lines": "%DATA% <!--<script>.png",
    }
    for sample, name in names.items():
        shutil.copy(SAMPLES / f"{sample}.png", crops / name)
    options = ["--sheet", tmp_path / "sheet.html", "--review-below", "1"]
    records = records_of(program, "formula", crops, *options)
    records.sort(key=lambda record: record["confidence"])

    sheet = browser.new_page(offline=True)
    errors = []
    sheet.on("pageerror", lambda error: errors.append(error))
    sheet.goto((tmp_path / "sheet.html").as_uri())
    fields = sheet.locator("textarea").all()
    assert [field.input_value() for field in fields] == [record["latex"] for record in records]
    assert sheet.locator("img").count() == sheet.locator("article.review math").count() == 4
    sheet.wait_for_function("document.images[0].naturalWidth > 0")

    def saved_scores():
        with sheet.expect_download() as download:
            sheet.click("#save")
        download.value.save_as(tmp_path / "downloads/labels.tsv")
        return records_of(program, "eval", "formula", tmp_path / "downloads/labels.tsv")[0]

    assert saved_scores()["exact_match"] == 1
    fields[0].fill('= "a"\tb\nc')
    fields[0].press("Enter")
    sheet.keyboard.type(r"\, ")
    assert sheet.inner_text("#progress") == "2 of 4 edited, not saved."
    scores = saved_scores()
    assert (scores["formulas"], scores["unread"], scores["exact_match"]) == (4, 0, 0.75)
    assert b'\t"{}= ""a"" b c"\n' in (tmp_path / "downloads/labels.tsv").read_bytes()
    assert not errors


def test_the_sheet_marks_a_doubtful_symbol(program, browser, tmp_path):
    page = tmp_path / "sheet.html"
    (record,) = records_of(program, "formula", SAMPLES / "quadratic.png", "--sheet", page)
    start, data, end = page.read_text().partition('"doubtful":[')
    doubted = record["tokens"].index("4")
    page.write_text(f"{start}{data}{doubted}{end[end.index(']') :]}")
    sheet = browser.new_page(offline=True)
    sheet.goto(page.as_uri())
    assert sheet.locator("math .doubtful").all_text_contents() == ["4"]
