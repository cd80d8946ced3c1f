"""HTML as Markdown, by markdownify. It is told here of what it would lose."""

import re
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

from tools.documents.cells import pipe_table
from tools.documents.notation import numeral, shifted

_UNSEEN = "script, style, template, datalist, [hidden], input[type=hidden i], input[type=password i]"
_NOT_SHOWN = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_STYLED = {"line-through": "del", "vertical-align:super": "sup", "vertical-align:sub": "sub"}
_BLOCKS = "address aside details fieldset figure footer form header legend main nav summary title center"
_MOST_SPANNED = 100


def _count(tag: Tag, name: str, default: int) -> int:
    value = str(tag.get(name, "")).strip()
    return int(value) if re.fullmatch(r"-?\d{1,9}", value) else default


class _Converter(MarkdownConverter):
    def convert_sup(self, el: Tag, text: str, parent_tags: Any) -> str:
        return shifted(text, "^" if el.name == "sup" else "_")

    convert_sub = convert_sup

    def convert_img(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"[picture: {el['alt']}]" if el.get("alt") else ""

    def convert_input(self, el: Tag, text: str, parent_tags: Any) -> str:
        if str(el.get("type")).lower() in ("checkbox", "radio"):
            return " ☒ " if el.has_attr("checked") else " ☐ "
        return f" {el.get('value', '')} "

    def convert_select(self, el: Tag, text: str, parent_tags: Any) -> str:
        chosen = el.select("option[selected]") or el.select("option", limit=1)
        return f" {', '.join(option.get_text().strip() for option in chosen)} "

    def convert_textarea(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f" {text} "

    convert_button = convert_textarea

    def convert_li(self, el: Tag, text: str, parent_tags: Any) -> str:
        label = f"{el.get('data-label', '-')} "
        return label + text.strip().replace("\n", "\n" + " " * len(label)) + "\n" if text.strip() else ""

    def convert_table(self, el: Tag, text: str, parent_tags: Any) -> str:
        """A merged cell is repeated in each place that it covers, unless it is a title across the table."""
        lines = sorted(el.find_all("tr"), key=lambda line: bool(line.parent and line.parent.name == "tfoot"))
        grid: list[dict[int, str]] = [{} for _ in lines]
        for top, line in enumerate(lines):
            cells, left = line.find_all(["td", "th"]), 0
            for cell in cells:
                while left in grid[top]:
                    left += 1
                alone = len(cells) == 1 and not grid[top]
                width = 1 if alone else min(max(_count(cell, "colspan", 1), 1), _MOST_SPANNED)
                for row in grid[top : top + max(_count(cell, "rowspan", 1), 1)]:
                    row |= dict.fromkeys(range(left, left + width), str(cell.get("data-text", "")))
        rows = [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid]
        return f"\n\n{text.strip()}\n\n{pipe_table(rows)}\n\n"

    def convert_td(self, el: Tag, text: str, parent_tags: Any) -> str:
        el["data-text"] = text
        return "" if "table" in parent_tags and "tr" in parent_tags else f" {text} "

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: Any) -> str:
        return text

    def convert_caption(self, el: Tag, text: str, parent_tags: Any) -> str:
        return f"\n\n#### {' '.join(text.split())}\n\n"


def _prepare(page: BeautifulSoup) -> None:
    for tag in [*page.select(_UNSEEN), *page.find_all(style=_NOT_SHOWN)]:
        tag.extract()
    for tag in page.find_all("span", style=True):
        style = str(tag["style"]).replace(" ", "").lower()
        tag.name = next((name for words, name in _STYLED.items() if words in style), "span")
    for tag in page.find_all([*_BLOCKS.split(), "strike"]):
        tag.name = "del" if tag.name == "strike" else "div"
    for ordered in page.find_all("ol"):
        items, step = ordered.find_all("li", recursive=False), -1 if ordered.has_attr("reversed") else 1
        number = _count(ordered, "start", 1 if step > 0 else len(items)) - step
        for item in items:
            number = _count(item, "value", number + step)
            item["data-label"] = numeral(number, str(ordered.get("type"))) + "."
    # A table around other tables, or of one cell, only lays the page out.
    for table in page.find_all("table"):
        if table.find("table") or len(table.find_all(["td", "th"], limit=2)) < 2:
            parts = [one for one in table.find_all(["tr", "td", "th"]) if one.find_parent("table") is table]
            for part in (table, *parts):
                part.name = "div"


def markdown(html: str) -> str:
    # The opening tag stops Beautiful Soup from warning that a page looks like XML or a file name.
    page = BeautifulSoup(f"<html>{html}", "lxml")
    _prepare(page)
    converter = _Converter(
        heading_style="atx",
        escape_asterisks=False,
        escape_underscores=False,
        strip=["a", "b", "strong", "i", "em", "hr"],
        wrap=True,
        wrap_width=None,
    )
    try:
        text: str = converter.convert_soup(page)
    except RecursionError:  # Unclosed tags can nest deeper than Python recurses.
        text = page.get_text("\n")
    return re.sub(r"\n{3,}", "\n\n", re.sub(r"(?m)(?<![ \t])[ \t]+$", "", text)).strip()
