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
    """A class keeps the colour of its place among the classes, wherever it is shown.

    When the colours run out they come again paler, and then darker.
    """
    turn, place = divmod(index, len(CLASS_COLOURS))
    colour = CLASS_COLOURS[place]
    return (colour, on_paper(colour, 0.5), _mixed(colour, 0.65, 0))[turn % 3]


def on_paper(colour: str, opacity: float) -> str:
    """The colour that results on white."""
    return _mixed(colour, opacity, 255)


def _mixed(colour: str, share: float, grey: int) -> str:
    channels = (grey + (full - grey) * share for full in bytes.fromhex(colour[1:]))
    return "#" + bytes(map(round, channels)).hex()
