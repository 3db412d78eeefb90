"""Colours, text and axes. Matplotlib is imported only once something is drawn."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from .._display import shortened

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis
    from matplotlib.figure import Figure

COLOURS = ("#0072B2", "#E69F00", "#009E73", "#D55E00", "#CC79A7", "#56B4E9", "#F0E442", "#000000")
"""Okabe and Ito's palette, which stays distinct to the colour-blind."""
GREY = "#888888"
WIDE, SQUARE = (10.0, 3.4), (6.0, 4.4)
MOST_TICK_NAMES = 32


def colour(state: int) -> str:
    """A state's colour in every view. Later rounds of the palette are darker, then paler."""
    lap, place = divmod(state, len(COLOURS))
    # Black can only become paler.
    darker = (0.45, 255 if COLOURS[place] == "#000000" else 0)
    share, target = ((0, 0), darker, (0.3, 255))[lap % 3]
    channels = bytes.fromhex(COLOURS[place][1:])
    return "#" + bytes(round(value + share * (target - value)) for value in channels).hex().upper()


def require_matplotlib() -> None:
    try:
        import matplotlib  # noqa: F401
    except ImportError as error:
        raise ImportError(
            "libmarkov.plot needs matplotlib; install it with: pip install matplotlib"
        ) from error


def new_figure(size: tuple[float, float]) -> Figure:
    require_matplotlib()
    from matplotlib import pyplot

    return pyplot.figure(figsize=size, layout="constrained")


def titled(ax: Axes | None, title: str, size: tuple[float, float] = SQUARE) -> Axes:
    """The caller's axes, or those of a new figure."""
    ax = new_figure(size).add_subplot() if ax is None else ax
    ax.set_title(title, loc="left", fontsize="medium")
    ax.spines[["top", "right"]].set_visible(False)
    return ax


def plain(name: object) -> str:
    """A name that matplotlib draws as it is written."""
    from matplotlib import rcParams

    text = shortened(name)
    return text.replace("$", r"\$") if rcParams["text.parse_math"] else text


def name_ticks(axis: Axis, names: Sequence[object]) -> None:
    """Marks 0, 1, 2 and so on with the names, or with some whole numbers if they are too many."""
    if not 0 < len(names) <= MOST_TICK_NAMES:
        whole_ticks(axis)
        return
    labels = [plain(name) for name in names]
    is_crowded = axis is axis.axes.xaxis and len(labels) * max(map(len, labels)) > 36
    style: dict[str, Any] = {"fontsize": "x-small"} if len(labels) > 12 else {}
    if is_crowded:
        style.update(rotation=60, ha="right", rotation_mode="anchor")
    axis.set_ticks(range(len(labels)), labels, **style)


def whole_ticks(axis: Axis) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True, min_n_ticks=1))


def state_legend(ax: Axes, labels: Mapping[int, str], states: int) -> None:
    """Names some of the `states`, to the right of the axes. The labels must be `plain`."""
    from matplotlib.patches import Patch

    legend = ax.legend(
        [Patch(color=colour(state)) for state in labels],
        ["state"] * len(labels),
        title=f"{len(labels)} of {states} states" if len(labels) < states else None,
        loc="upper left",
        bbox_to_anchor=(1, 1),
        frameon=False,
        fontsize="small",
        title_fontsize="small",
        handlelength=1,
    )
    # Before matplotlib 3.10, a label that began with an underscore was dropped.
    for text, label in zip(legend.get_texts(), labels.values(), strict=True):
        text.set_text(label)


def say(ax: Axes, message: str) -> Axes:
    """Explains why the axes are empty."""
    ax.text(0.5, 0.5, message, ha="center", va="center", color=GREY, transform=ax.transAxes)
    return ax
