"""Putting a frame together from only the widgets that show where something changed."""

from collections.abc import Callable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from textual._compositor import Compositor
from textual.geometry import Region
from textual.strip import Strip


class Painter(Compositor):
    """Textual has every widget paint all its lines for every frame, even those that others cover."""

    def _render_chops(
        self, crop: Region, is_rendered_line: Callable[[int], bool]
    ) -> Sequence[Mapping[int, Strip]]:
        """A chop is the part of a line between two edges of widgets. It is named by its first column."""
        cuts = self.cuts
        chops: list[dict[int, Any]] = [dict.fromkeys(edges[:-1]) for edges in cuts]
        unpainted = {
            y: {start for start, end in pairwise(cuts[y]) if start < crop.right and end > crop.x}
            for y in filter(is_rendered_line, crop.line_range)
        }
        columns = set[int]().union(*unpainted.values())
        for widget, (region, clip) in self.visible_widgets.items():  # From the front to the back.
            seen = region.intersection(clip)
            left, right = seen.column_span
            own = {x for x in columns if left <= x < right}
            rows = [y for y in seen.line_range if not own.isdisjoint(unpainted.get(y, ()))]
            if not rows:
                continue
            part = Region(left - region.x, rows[0] - region.y, seen.width, rows[-1] - rows[0] + 1)
            for y, strip in enumerate(widget.render_lines(part), rows[0]):
                if starts := unpainted.get(y):
                    edges = [x for x in cuts[y] if left <= x <= right]
                    for x, piece in zip(edges, strip.divide([x - left for x in edges[1:]]), strict=False):
                        if x in starts:
                            starts.remove(x)
                            chops[y][x] = piece
        return chops
