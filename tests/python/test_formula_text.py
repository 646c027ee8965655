import lzma

import pytest

from recto_train.formula.corpus import Corpus, fingerprint
from recto_train.formula.parse import parse
from recto_train.formula.simplify import simplify
from recto_train.formula.symbols import VOCABULARY
from recto_train.formula.tree import UnsupportedError
from recto_train.formula.write import write


def normalised(latex, **options):
    return " ".join(write(parse(latex, **options)).tokens)


def simplified(latex, **options):
    return " ".join(write(simplify(parse(latex, **options))).tokens)


@pytest.mark.parametrize(
    ("latex", "tokens"),
    [
        (r"x^2_i", "x _ { i } ^ { 2 }"),
        (r"f''", r"f ^ { \prime \prime }"),
        (r"{1\over a}", r"{ \frac { 1 } { a } }"),
        (r"E_{\rm tot}", r"E _ { \mathrm { t o t } }"),
        (r"\lim_n\sin x", r"\operatorname* { l i m } _ { n } \operatorname { s i n } x"),
        (r"\mbox{if a}\ b", r"\mathrm { i f ~ a } \ b"),
        (r"\left\{ a \right.", r"\left\{ a \right."),
        (r"\pmatrix{a&b\cr}", r"\left( \begin{matrix} { a } & { b } \\ \end{matrix} \right)"),
        (
            r"\begin{array}{c|l}a\\[2mm]\hline b\end{array}",
            r"\begin{array} { c | l } { a } \\ \hline { b } \\ \end{array}",
        ),
    ],
)
def test_latex_is_normalised_as_in_im2latex(latex, tokens):
    assert normalised(latex) == tokens
    assert normalised(tokens, tokenised=True) == tokens


@pytest.mark.parametrize(
    ("latex", "tokens"),
    [
        (r"a\le b\to\lvert c\rvert", r"a \leq b \rightarrow | c |"),
        (r"\mathcal{L}_{\mathbf k}", r"{ \cal L } _ { \bf k }"),
        (r"\displaystyle{{\dfrac ab}}\label{one}\,", r"\frac { a } { b }"),
        (r"{\textstyle{1\over2}}", r"\tfrac { 1 } { 2 }"),
        (r"{F^a}_b", "{ F ^ { a } } _ { b }"),
        (r"\mbox{\boldmath $\phi$}", r"\boldsymbol { \phi }"),
        (r"\text{if $x>0$}", r"\mathrm { i f } ~ x > 0"),
        (r"\Big(a\not=b\Big)", r"\Bigl ( a \neq b \Bigr )"),
        (r"a\hspace{1em}b", r"a \quad b"),
    ],
)
def test_spellings_that_print_alike_become_one(latex, tokens):
    assert simplified(latex) == tokens
    assert simplified(tokens, tokenised=True) == tokens
    assert set(tokens.split()) <= set(VOCABULARY)


@pytest.mark.parametrize(
    "latex",
    [r"\input{secret}", r"\def\a{\a}\a", "{x", "x}", "x^a^b", r"\left(x", r"\frac{a}", "a&b"],
)
def test_malformed_and_unknown_latex_is_refused(latex):
    with pytest.raises(UnsupportedError):
        simplified(latex)


def test_formulas_with_an_evaluation_labels_fingerprint_are_dropped(tmp_path):
    test_label = r"a \le b ^ { 2 }"
    (tmp_path / "test_fingerprints.txt").write_text(fingerprint(test_label.split()))
    for folder, label in [
        ("im2latex/original_sample", r"\mathcal { A } = 1"),
        ("im2latex/val_rendered", r"v = \left( \begin{array} { c } { 2 } \\ \end{array} \right)"),
        ("screenshots", r"\[s\to 3\]"),
    ]:
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "labels.tsv").write_text(f"a.png\t{label}\n")
    (tmp_path / "text").mkdir()
    (tmp_path / "crops.tsv").write_text("b.png\t\\left(y\\right) > 5 \\tag{2}\n")
    lines = [
        "c=0",
        "(y)>5",
        r"a\le b^2\label{x}",
        r"a\le b^2\,.",
        r"{\cal A}=1",
        r"{\cal A}~=~1\;,",
        r"\begin{array}{c}2\end{array}",
        r"s\rightarrow3",
        "k=4",
    ]
    (tmp_path / "text/papers.txt.xz").write_bytes(lzma.compress("\n".join(lines).encode()))
    corpus = Corpus(tmp_path, [tmp_path / "crops.tsv"])
    kept = corpus.formulas("papers", corpus.lines("papers"))
    assert [write(tree).tokens for tree in kept] == [["k", "=", "4"]]
    assert corpus.lines("papers", for_calibration=True) == ["c=0"]


def test_im2latex_labels_keep_their_fingerprints(shared_data):
    lines = (shared_data / "formulas/im2latex/train.txt").read_text().splitlines()[:2000]
    same = 0
    for line in lines:
        try:
            tokens = normalised(line, tokenised=True).split()
        except UnsupportedError:
            continue
        same += fingerprint(tokens) == fingerprint(line.split())
    assert same >= 0.99 * len(lines)
