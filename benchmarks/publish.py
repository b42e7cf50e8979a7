"""Write figures into docs/benchmarks.md, and draw its chart from that page."""

import ast
import math
import re
from html import escape

from .common import ROOT

PAGE, CHART = ROOT / "docs" / "benchmarks.md", ROOT / "docs" / "benchmarks.svg"
_SECTION = re.compile(r"^(?=<!-- benchmarks/)", re.MULTILINE)
_TARGETED_ROW = re.compile(
    r"^\| (.+) \| ([\d.,]+).* \| at (least|most) ([\d.,]+).* \| (met|\*\*missed\*\*) \|$"
)


def publish(results):
    """Replace the section of each benchmark in `results`; the other sections stay as they are."""
    head, *old = _SECTION.split(PAGE.read_text(encoding="utf-8"))
    sections = {re.search(r"/(\w+)\.py", section)[1]: section for section in old}
    sections |= {name: _section(name, figures) for name, figures in results.items()}
    page = head + "\n".join(sections[name].rstrip() + "\n" for name in sorted(sections))
    PAGE.write_text(page, encoding="utf-8")
    CHART.write_text(_chart(page), encoding="utf-8")


def _section(name, figures):
    source = (ROOT / "benchmarks" / f"{name}.py").read_text(encoding="utf-8")
    title, _, method = ast.get_docstring(ast.parse(source)).partition("\n")
    lines = [f"<!-- benchmarks/{name}.py -->", f"## {title.rstrip('.')}", "", method.strip(), ""]
    lines += [f"| `make bench ARGS={name}` | Measured | Target | |", "|---|--:|--:|---|"]
    for figure in figures:
        bound = ("least", figure.at_least) if figure.at_least is not None else ("most", figure.at_most)
        target = "" if figure.met is None else f"at {bound[0]} {_number(bound[1], figure.unit)}"
        verdict = {True: "met", False: "**missed**", None: ""}[figure.met]
        lines.append(f"| {figure.name} | {_number(figure.value, figure.unit)} | {target} | {verdict} |")
    return "\n".join(lines)


def _number(value, unit):
    digits = f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}"
    return digits + (unit if unit in ("", "%", "x", "×") else f" {unit}")


def _margins(page):
    """Each ratio that has a target, as how many times better than the target it is."""
    for line in page.splitlines():
        if (row := _TARGETED_ROW.match(line)) and "%" not in line.rsplit("|", 3)[1]:
            value, target = (float(row[group].replace(",", "")) for group in (2, 4))
            if value and target:
                yield row[1].replace("`", ""), value / target if row[3] == "least" else target / value


def _chart(page):
    margins = list(_margins(page))
    left, unit, top = 640, 60, 44
    height = top + 20 * len(margins) + 12
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 1000 {height}" font-family="sans-serif" '
        'font-size="12"><rect width="100%" height="100%" fill="#fff"/>',
        f'<text x="{left}" y="24" text-anchor="middle" font-weight="bold">'
        "Each figure against its target: to the right is better (log scale)</text>",
    ]
    for index, (name, margin) in enumerate(margins):
        y, width = top + 20 * index, max(-1.8, min(5, math.log2(margin))) * unit
        colour = "#2f855a" if margin >= 1 else "#c53030"
        parts += [
            f'<text x="{left - 2 * unit}" y="{y + 11}" text-anchor="end">{escape(name[:88])}</text>',
            f'<rect x="{left + min(width, 0):.0f}" y="{y}" width="{abs(width):.0f}" height="14" '
            f'fill="{colour}"/>',
            f'<text x="{left + max(width, 0) + 5:.0f}" y="{y + 11}">{_number(round(margin, 2), "×")}</text>',
        ]
    parts.append(f'<path d="M{left} {top - 8}V{height - 8}" stroke="#333"/></svg>\n')
    return "\n".join(parts)
