"""Results as HTML, with plots in SVG. It holds no script and no style, so any page may show it."""

from collections.abc import Iterable
from math import ceil, floor, isfinite, log10

from topline.errors import counted
from topline.study.design import Design
from topline.study.exclusions import rules
from topline.study.report.results import Results
from topline.study.statistics.clustered import Estimate
from topline.templates import templates_beside


def number(value: float, digits: int = 3) -> str:
    return f"{value:z,.{digits}f}".replace("-", "−") if isfinite(value) else "–"


def p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p)


def ticks(estimates: Iterable[Estimate], *shown: float) -> list[float]:
    """Round numbers, evenly spaced, that take in every interval and the values in `shown`."""
    values = [v for e in estimates for v in (e.low, e.value, e.high) if isfinite(v)] + [*shown]
    rough = (max(values) - min(values)) / 6 or 0.1
    unit = 10 ** floor(log10(rough))
    step = next(size * unit for size in (1, 2, 5, 10) if size * unit >= rough)
    first = floor(min(values) / step)
    return [step * n for n in range(first, max(ceil(max(values) / step), first + 1) + 1)]


_TEMPLATES = templates_beside(__file__)
_TEMPLATES.filters.update(counted=counted, number=number, p_value=p_value, ticks=ticks)
_TEMPLATES.tests.update(known=isfinite)


def article_of(results: Results, design: Design) -> str:
    return _TEMPLATES.get_template(f"{design.design}.html").render(
        results=results,
        main=results.main,
        design=design,
        rules=rules(design),
        # Without the completion codes, since a report may be shared while people still arrive.
        settings=design.model_dump_json(indent=2, exclude={"recruiting"}, exclude_none=True),
        level=f"{100 * (1 - design.analysis.alpha):g}%",
        inner=f"{100 * (1 - 2 * design.analysis.alpha):g}%",
    )
