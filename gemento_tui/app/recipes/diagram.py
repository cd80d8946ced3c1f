"""A recipe's stages as a few lines."""

from textual.content import Content

from core.recipes.schema import Recipe, Section, Stage
from gemento_tui.app.widgets import MUTED, styled

LEGEND = "[model call] (Python check) {recipe} · ? if needed · * for each item"


def diagram(recipe: Recipe, chosen: str | None) -> Content:
    headings: dict[Section, str] = {
        "before": "first",
        "loop": f"loop ≤{recipe.budget.loops}",
        "after": "then",
        "checks": "last",
    }
    lines = []
    for section, heading in headings.items():
        stages = [_box(name, recipe.stage(name, section), chosen) for name in recipe.section(section)]
        if section == "loop" and recipe.flow:
            picks = styled(f"{recipe.flow}() picks among  ", "$primary") + styled(" · ", MUTED).join(
                stages[:-1]
            )
            lines.append(styled("flow     ", MUTED) + picks)
        elif stages:
            again = styled(" ↺" * (section == "loop"), MUTED)
            lines.append(styled(f"{heading:<9}", MUTED) + styled(" → ", MUTED).join(stages) + again)
    return Content("\n").join(lines)


def _box(name: str, stage: Stage, chosen: str | None) -> Content:
    edges, style = (
        ("()", "$primary") if stage.check else ("{}", "$secondary") if stage.recipe else ("[]", "bold")
    )
    inside = chosen is not None and chosen.partition(".")[0] == name
    marks = "?" * bool(stage.when) + "*" * bool(stage.for_each)
    return styled(f"{edges[0]}{name}{edges[1]}", "bold reverse $accent" if inside else style) + styled(
        marks, MUTED
    )
