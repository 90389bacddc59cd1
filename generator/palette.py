"""The colours that text, maths and figures share."""

# name: (on a light page, on a dark page). Neighbours in this order stay apart for colour-blind readers.
PALETTE: dict[str, tuple[str, str]] = {
    "blue": ("#1565c0", "#6cb2f7"),
    "orange": ("#c25400", "#f5a04a"),
    "green": ("#00775a", "#3cc9a0"),
    "purple": ("#9347ad", "#cf9be8"),
    "red": ("#b81d3c", "#f7808f"),
    "teal": ("#007c91", "#5ad0e0"),
    "gold": ("#8a6d00", "#e3cc55"),
    "grey": ("#6b7280", "#9ba3b0"),
}

# The theme's --ink, --muted, --rule and --paper as they look outside the page: in a notebook or an exported figure.
NEUTRALS: dict[str, str] = {"ink": "#1f2328", "muted": "#5b626c", "rule": "#e2e3e1", "paper": "#ffffff"}

LIGHT: dict[str, str] = {name: light for name, (light, _) in PALETTE.items()} | NEUTRALS

# The same colours in capitals. A plot gives these to series whose colour nobody chose, and layering may swap them.
SPARE: dict[str, str] = {name: light.upper() for name, (light, _) in PALETTE.items()}

USUAL_COLORS = {"prior": "blue", "likelihood": "orange", "posterior": "green"}

DASHES: tuple[tuple[float, ...], ...] = (
    (1, 0),
    (7, 4),
    (2.5, 3),
    (9, 3, 2, 3),
    (13, 4),
    (4, 4),
    (7, 3, 2, 3, 2, 3),
    (1, 5),
)
SHAPES = ("circle", "square", "triangle-up", "diamond", "cross", "triangle-down", "triangle-right", "triangle-left")
