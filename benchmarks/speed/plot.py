"""Latency against size, as an SVG."""

from collections.abc import Mapping
from math import ceil, log10
from pathlib import Path

_COLOURS = ("#1b6ca8", "#d1702f", "#777777")
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 30, 440, 240


def write_plot(file: Path, lines: Mapping[str, Mapping[int, float]]) -> None:
    sizes = sorted({size for points in lines.values() for size in points})
    tallest = 10 * ceil(max(value for points in lines.values() for value in points.values()) / 10)

    def x(size: int) -> float:
        return round(_LEFT + _WIDTH * log10(size / sizes[0]) / log10(sizes[-1] / sizes[0]), 1)

    def y(value: float) -> float:
        return round(_TOP + _HEIGHT * (1 - value / tallest), 1)

    shapes = ['<rect width="100%" height="100%" fill="white"/>', '<text x="12" y="16">milliseconds</text>']
    for value in range(0, tallest + 1, max(tallest // 5, 1)):
        shapes.append(f'<path d="M{_LEFT} {y(value)}h{_WIDTH}" stroke="#dddddd"/>')
        shapes.append(f'<text x="{_LEFT - 10}" y="{y(value) + 4}" text-anchor="end">{value}</text>')
    shapes += [f'<text x="{x(size)}" y="{y(0) + 20}" text-anchor="middle">{size:,}</text>' for size in sizes]
    shapes.append(f'<text x="{_LEFT + _WIDTH / 2}" y="{y(0) + 40}" text-anchor="middle">passages in the scope</text>')
    for colour, (name, points) in zip(_COLOURS, lines.items(), strict=False):
        path = " ".join(f"{x(size)},{y(value)}" for size, value in points.items())
        shapes.append(f'<polyline points="{path}" fill="none" stroke="{colour}" stroke-width="2"/>')
        shapes += [f'<circle cx="{x(size)}" cy="{y(value)}" r="3" fill="{colour}"/>' for size, value in points.items()]
        shapes.append(f'<text x="{x(sizes[-1]) + 10}" y="{y(points[sizes[-1]]) + 4}" fill="{colour}">{name}</text>')
    opening = (
        '<svg xmlns="http://www.w3.org/2000/svg" width="600" height="320" font-family="sans-serif" font-size="12">'
    )
    file.write_text("\n".join([opening, *shapes, "</svg>\n"]))
