"""Reads printed formulas as LaTeX, and sorts scanned pages by their layout.

>>> recto.formula("a.png").latex
>>> [page.label for page in recto.layout(["1.tif", "2.tif"])]
"""

from recto._models import FormulaModel, LayoutModel
from recto._results import Error, Formula, FormulaTrace, Layout, LayoutTrace

__all__ = [
    "Error",
    "Formula",
    "FormulaModel",
    "FormulaTrace",
    "Layout",
    "LayoutModel",
    "LayoutTrace",
    "formula",
    "layout",
]

formula = FormulaModel().read
layout = LayoutModel().read
