"""The two themes."""

from textual.theme import Theme

DARK = Theme(
    name="gemento-dark",
    primary="#7aa2f7",
    secondary="#bb9af7",
    accent="#f0b45f",
    success="#8fcf7a",
    warning="#e8c060",
    error="#f7768e",
    foreground="#d5daea",
    background="#14161f",
    surface="#1b1e2b",
    panel="#262a3c",
    dark=True,
    variables={"footer-background": "#1b1e2b", "border-blurred": "#3b4160", "text-muted": "#8b92ad"},
)
LIGHT = Theme(
    name="gemento-light",
    primary="#2f5fc4",
    secondary="#7a45bd",
    accent="#a85a00",
    success="#2b7a35",
    warning="#8f6400",
    error="#c22c48",
    foreground="#252936",
    background="#fbfaf7",
    surface="#f1efe9",
    panel="#e4e2db",
    dark=False,
    variables={"footer-background": "#f1efe9", "border-blurred": "#bfbfc4", "text-muted": "#676c7e"},
)
