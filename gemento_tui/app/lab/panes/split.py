"""A row or column of panes."""

from textual.geometry import Region
from textual.strip import Strip
from textual.widget import Widget


class Split(Widget):
    """Its panes cover it, so it paints nothing. Textual would cut up its blank lines for every frame."""

    DEFAULT_CSS = """
    Split { width: 1fr; height: 1fr; layout: horizontal; overflow: hidden hidden; }
    Split.-column { layout: vertical; }
    """

    def render_lines(self, crop: Region) -> list[Strip]:
        return []
