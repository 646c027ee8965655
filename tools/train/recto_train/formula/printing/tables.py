"""Arranges matrices, cases and several lines in rows and columns."""

from collections.abc import Callable
from itertools import accumulate
from random import Random

from recto_train.formula.tree import Command, Group, Node, Table

from .boxes import Box, rule
from .spacing import number_gap
from .style import HouseStyle

_SHARES = {"l": 0, "c": 0.5, "r": 1}


def _is_number(node: Node) -> bool:
    return isinstance(node, Command) and node.name == r"\tag"


def arrange(
    table: Table,
    set_cell: Callable[[list[Node]], Box],
    style: HouseStyle,
    em: float,
    random: Random,
) -> Box:
    """Equation numbers, which start or end a row, get a column of their own."""
    count = max(len(row.cells) for row in table.rows)
    pattern = {"aligned": "rl", "cases": "l"}.get(table.name, table.columns.replace("|", "") or "c")
    shares = [_SHARES[letter] for letter in (pattern * count)[:count]]
    gaps = [style.column_gap * em] * count
    if table.name == "aligned":
        gaps = [0 if column % 2 else 2 * gap for column, gap in enumerate(gaps)]
    gaps[0] = 0

    def set_without_number(column: int, cell: list[Node]) -> Box:
        # An empty group gives a relation that starts the cell its space.
        lead: list[Node] = [Group([])] if table.name == "aligned" and column % 2 else []
        return set_cell(lead + [node for node in cell if not _is_number(node)])

    rows = [[set_without_number(*each) for each in enumerate(row.cells)] for row in table.rows]
    widths = [max(row[i].width for row in rows if i < len(row)) for i in range(count)]
    ends = list(accumulate(gap + width for gap, width in zip(gaps, widths, strict=True)))
    is_stack, line = table.name == "substack", style.rule * em
    row_gap = 0.15 * em if is_stack else style.row_gap * em
    least_above, least_below = (0, 0) if is_stack else (0.68 * em, 0.18 * em)
    margin = 0.4 * em if table.name == "array" else 0.1 * em
    # The lines of a formula that is too long for one step to the right.
    steps_right = table.name == "gathered" and random.random() < 0.4

    box, y, baselines = Box(ends[-1] + 2 * margin), 0.0, []
    for index, (row, cells) in enumerate(zip(table.rows, rows, strict=True)):
        if row.rule_above:
            box.put(rule(box.width, line), 0, y - row_gap / 2 + line)
        y += max([least_above, *(cell.above for cell in cells)])
        baselines.append(y)
        for cell, end, width, share in zip(cells, ends, widths, shares, strict=False):
            share = min(1, index * random.uniform(0.3, 1)) if steps_right else share
            indent = em * random.uniform(0.5, 4) if steps_right and index else 0
            box.put(cell, margin + indent + end - width + share * (width - cell.width), y)
        y += max([least_below, *(cell.below for cell in cells)]) + row_gap
    for place in (i for i, letter in enumerate(table.columns) if letter == "|"):
        column = len(table.columns[:place].replace("|", ""))
        x = [0, *(margin + end + gaps[-1] / 2 for end in ends[:-1]), box.width][column]
        height = max(y - row_gap, em)
        box.put(rule(line, height + 0.3 * em), x, height + 0.15 * em)
    return _with_numbers(box, table, baselines, set_cell, number_gap(random) * em)


def _with_numbers(
    box: Box,
    table: Table,
    baselines: list[float],
    set_cell: Callable[[list[Node]], Box],
    gap: float,
) -> Box:
    numbers = [
        (set_cell([node]), y, node is not row.cells[-1][-1])
        for row, y in zip(table.rows, baselines, strict=True)
        for cell in row.cells
        for node in cell
        if _is_number(node)
    ]
    if not numbers:
        return box
    widest, on_left = max(number.width for number, _, _ in numbers), numbers[0][2]
    whole = Box().put(box, widest + gap if on_left else 0)
    for number, y, _ in numbers:
        whole.put(number, 0 if on_left else box.width + gap + widest - number.width, y)
    return whole
