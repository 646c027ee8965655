import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_each_function_of_the_tour_is_where_it_says():
    stops = re.findall(
        r"`([^`]+)`\s+in\s+\[[^]]+\]\((\.\./[^)]+)\)", (DOCS / "tour.md").read_text()
    )
    assert len(stops) > 20
    assert [name for name, path in stops if name not in (DOCS / path).read_text()] == []
