"""The burn-up chart's shapes. Both axes run from 0 to 100, so that the page can stretch it to any width."""

import math
from dataclasses import dataclass
from itertools import accumulate, count

from planner.web.burnup import SessionCounts

_MOST_TICKS = 5
_MOST_LABELS = 11  # as many as fit a phone
_LAST_STEP = 0.92  # of a band's width, so that a session's last change is not hidden by the next delta


@dataclass
class Band:
    """Sessions get equal widths: some last minutes, some months, and other tools' record no times."""

    stretch: SessionCounts
    left: float
    middle: float
    scope: str  # SVG paths
    done: str
    area: str
    is_labelled: bool


@dataclass
class Chart:
    bands: list[Band]
    ticks: list[tuple[int, float]]  # a number of subtasks, and its y


def draw_chart(stretches: list[SessionCounts]) -> Chart:
    highest = max(1, *(point.scope for stretch in stretches for point in stretch.counts))
    steps = (digit * 10**power for power in count() for digit in (1, 2, 5))
    step = next(step for step in steps if step * _MOST_TICKS > highest)
    top = (highest // step + 1) * step
    width = 100 / len(stretches)
    label_every = math.ceil(len(stretches) / _MOST_LABELS)
    bands = []
    for position, stretch in enumerate(stretches):
        from_last = len(stretches) - 1 - position
        bands.append(
            _band(stretch, left=position * width, width=width, top=top, is_labelled=from_last % label_every == 0)
        )
    return Chart(bands, [(value, _height(value, top)) for value in range(0, top + 1, step)])


def _height(value: int, top: int) -> float:
    return round(100 - 100 * value / top, 2)


def _shares(stretch: SessionCounts) -> list[float]:
    """How far through the session each count was taken, from 0 to 1."""
    times = list(accumulate((point.time for point in stretch.counts), max))  # machines' clocks differ
    began = times[0]
    duration = times[-1] - began
    if not duration:
        return [0.0] + [1.0] * (len(stretch.counts) - 1)
    return [(time - began) / duration for time in times]


def _band(stretch: SessionCounts, *, left: float, width: float, top: int, is_labelled: bool) -> Band:
    counts = stretch.counts
    right = round(left + width, 2)
    reach = _LAST_STEP if stretch.is_timed else 1
    places = [round(left + width * share * reach, 2) for share in _shares(stretch)]

    def line(values: list[int], before: int) -> str:
        # Changes too close together to tell apart are drawn as the last of them.
        heights = {place: _height(value, top) for place, value in zip(places[1:], values[1:], strict=True)}
        move = "H{}V{}" if stretch.is_timed else "L{} {}"
        steps = "".join(move.format(*point) for point in heights.items())
        return f"M{places[0]} {_height(before, top)}V{_height(values[0], top)}{steps}H{right}"

    before = stretch.before or counts[0]
    scope = line([point.scope for point in counts], before.scope)
    done = line([point.done for point in counts], before.done)
    return Band(
        stretch,
        left=places[0],
        middle=round(left + width / 2, 2),
        scope=scope,
        done=done,
        area=f"{done}V100H{places[0]}Z",
        is_labelled=is_labelled,
    )
