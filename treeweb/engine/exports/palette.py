"""The colours of pages, pictures and reports."""

ACCENT = "#0f6c81"
INK = "#1c2530"
MUTED = "#5a6673"
RULE = "#d5dbe1"
SUNKEN = "#f1f4f6"
BORDER = "#aab4be"
EDGE = "#b9c2cb"
WARNING = "#b45309"

# Okabe and Ito's colour-blind-safe set, then five of Paul Tol's muted set.
CLASS_COLOURS = (
    *("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"),
    *("#332288", "#999933", "#882255", "#44aa99", "#aa4499"),
)


def class_colour(index: int) -> str:
    """A class keeps the colour of its place among the classes, wherever it is shown."""
    return CLASS_COLOURS[index % len(CLASS_COLOURS)]


def on_paper(colour: str, opacity: float) -> str:
    """The colour that results on white."""
    channels = (255 + (full - 255) * opacity for full in bytes.fromhex(colour[1:]))
    return "#" + bytes(map(round, channels)).hex()
