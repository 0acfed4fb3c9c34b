"""The numbers that a figure draws, read back from it, so that the two cannot differ."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PathCollection, QuadMesh
from matplotlib.container import BarContainer
from matplotlib.figure import Figure

from sparring.tabular import Row


def _shapes(axes: Axes) -> Iterator[tuple[Any, str, Any]]:
    """Each artist with its kind and its points: x, y, and for a coloured cell its value."""
    for line in axes.lines:
        if line.get_transform() == axes.transData:  # skips `axhline` and `axvline`
            yield line, "line", line.get_xydata()
    for bars in axes.containers:
        if isinstance(bars, BarContainer):
            centres = np.array([bar.get_center() for bar in bars]).reshape(-1, 2)
            centres[:, int(bars.orientation == "vertical")] = bars.datavalues
            yield bars, "bar", centres
    for each in axes.collections:
        if isinstance(each, PathCollection):
            yield each, "point", each.get_offsets()
        elif isinstance(each, QuadMesh):
            corners = np.asarray(each.get_coordinates())
            centres = (corners[:-1, :-1] + corners[1:, 1:]).reshape(-1, 2) / 2
            yield each, "cell", np.column_stack([centres, np.ravel(each.get_array())])  # type: ignore[arg-type]
        else:
            kind = "interval" if isinstance(each, LineCollection) else "band"
            yield each, kind, [point for path in each.get_paths() for point in path.vertices]  # type: ignore[union-attr]
    for image in axes.images:
        cells: Any = np.ma.filled(np.ma.asarray(image.get_array(), float), np.nan)
        yield image, "cell", [(x, y, value) for (y, x), value in np.ndenumerate(cells)]


def figure_rows(figure: Figure) -> Iterator[Row]:
    """A row for each point drawn. A band gives its outline, and an unnamed series gets a number."""
    legends = [*figure.legends, *filter(None, (axes.get_legend() for axes in figure.axes))]
    by_colour = {
        str(handle.get_color()): text.get_text()
        for legend in legends
        for text, handle in zip(legend.get_texts(), legend.legend_handles, strict=True)
        if handle is not None and hasattr(handle, "get_color")
    }
    for place, axes in enumerate(figure.axes, 1):
        for number, (artist, kind, points) in enumerate(_shapes(axes), 1):
            name = by_colour.get(str(artist.get_color())) if kind == "line" else None
            name = name if artist.get_label()[:1] in "_" else artist.get_label()
            texts = axes.get_title() or str(place), name or str(number), kind
            row = {"panel": "", "series": "", "kind": ""}
            row = {key: text.replace(r"\$", "$") for key, text in zip(row, texts, strict=True)}
            for x, y, *value in np.asarray(points, float).tolist():
                yield row | {"x": x, "y": y, "value": value[0] if value else None}
