"""Draws shares by group as stacked bars, in SVG that needs nothing else."""

import math
from collections.abc import Iterator
from html import escape

import numpy as np

from sawe.files.atomic import StrPath
from sawe.files.streams import write_binary
from sawe.support.arrays import Counts
from sawe.support.printing import printable

FEW_USES = 10  # a bar with fewer is drawn pale

# Paul Tol's "muted" scheme, which colour-blind readers can tell apart.
_COLORS = ("#332288", "#88ccee", "#44aa99", "#ddcc77", "#cc6677", "#117733", "#882255", "#999933", "#aa4499")
_LEFT, _TOP, _WIDTH, _HEIGHT = 56, 62, 560, 280  # of the bars
_LEGEND_WIDTH, _LEGEND_ROW, _CHARACTER = 220, 34, 7
_LONGEST_LABEL = 22


class Plot(str):
    """SVG text, which a notebook shows as a picture."""

    def save(self, path: StrPath) -> None:
        """Write it to a file, atomically."""
        if str(path).lower().endswith((".png", ".jpg", ".jpeg", ".pdf")):
            raise ValueError(f"cannot write {path}: the plot is SVG, so end its name in .svg")
        with write_binary(path) as file:
            file.write(self.encode())

    def _repr_svg_(self) -> str:
        return str(self)


def plot_shares(title: str, groups: list[str], legend: list[tuple[str, str]], counts: Counts) -> Plot:
    """A bar for each row of `counts`, and a colour for each column."""
    step, uses = _WIDTH / len(groups), counts.sum(axis=1)
    label_width = _CHARACTER * min(max(map(len, groups)), _LONGEST_LABEL)
    is_slanted = label_width + 4 > step
    left = _LEFT + max(0.71 * label_width - _LEFT - step / 2, 0) * is_slanted
    bottom = _TOP + max(_HEIGHT + 28 + 0.71 * label_width * is_slanted, _LEGEND_ROW * len(legend))
    parts = [_text(0, 24, title, 'font-size="16" font-weight="600"', 70)]
    for share in (0, 0.25, 0.5, 0.75, 1):
        y = _TOP + _HEIGHT * (1 - share)
        parts.append(f'<path d="M-4 {y}H{_WIDTH}" stroke="#ddd"/>')
        parts.append(_text(-8, y + 4, f"{share:.0%}", 'text-anchor="end" fill="#666"'))
    has_room = _CHARACTER * len(f"{uses.max():,}") <= step
    for i, group in enumerate(groups):
        x, y = step * (i + 0.5), _TOP + _HEIGHT + 17
        parts += _bar(x, min(0.86 * step, 110) if step > 6 else step, group, legend, counts[i])
        if has_room:
            parts.append(
                _text(x, _TOP - 6, f"{uses[i]:,}", 'text-anchor="middle" font-size="11" fill="#666"')
            )
        if i % math.ceil(20 / step) == 0:
            slant = f'text-anchor="end" transform="rotate(-45 {x:.1f} {y - 8})"'
            parts.append(_text(x, y - 2, group, slant if is_slanted else 'text-anchor="middle"'))
    if has_room:
        parts.append(_text(-8, _TOP - 14, "uses", 'text-anchor="end" font-size="11" fill="#666"'))
    for row, (sense, (key, gloss)) in enumerate(reversed(list(enumerate(legend)))):  # as they are stacked
        y = _TOP + _LEGEND_ROW * row
        parts.append(f'<rect x="{_WIDTH + 18}" y="{y}" width="12" height="26" fill="{_color(sense)}"/>')
        parts.append(_text(_WIDTH + 36, y + 10, key, 'font-weight="600"'))
        parts.append(_text(_WIDTH + 36, y + 24, gloss, 'font-size="11" fill="#666"', 30))
    if ((uses > 0) & (uses < FEW_USES)).any():
        parts.append(_text(0, bottom + 4, f"Pale bars have under {FEW_USES} uses.", 'fill="#666"', 70))
    width, height = round(left + _WIDTH + _LEGEND_WIDTH), round(bottom + 14)
    return Plot(
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
        f'viewBox="0 0 {width} {height}" role="img" font-family="sans-serif" font-size="12" fill="#222" '
        f'class="tex2jax_ignore mathjax_ignore"><title>{escape(printable(title))}</title>'
        f'<rect width="100%" height="100%" fill="white"/><g transform="translate({left:.0f})">'
        f"{''.join(parts)}</g></svg>\n"
    )


def _bar(x: float, width: float, group: str, legend: list[tuple[str, str]], counts: Counts) -> Iterator[str]:
    uses, y = counts.sum(), float(_TOP + _HEIGHT)
    for sense in np.flatnonzero(counts).tolist():
        share = counts[sense] / uses
        y -= _HEIGHT * share
        tip = escape(printable(f"{group}, {legend[sense][0]}: {share:.0%} ({counts[sense]:,} of {uses:,})"))
        yield (
            f'<rect x="{x - width / 2:.2f}" y="{y:.2f}" width="{width:.2f}" height="{_HEIGHT * share:.2f}" '
            f'fill="{_color(sense)}" opacity="{0.4 if uses < FEW_USES else 1}"><title>{tip}</title></rect>'
        )


def _text(x: float, y: float, text: str, style: str, longest: int = _LONGEST_LABEL) -> str:
    shown = text if len(text) <= longest else text[: longest - 1] + "…"
    return f'<text x="{x:.1f}" y="{y:.1f}" {style}>{escape(printable(shown))}</text>'


def _color(sense: int) -> str:
    return _COLORS[sense] if sense < len(_COLORS) else f"hsl({sense * 137 % 360}, 55%, 72%)"
