"""`dicesweep odds`: one roll's exact table."""

import sys

import numpy as np

from dicesweep.cli.terminal import print_table
from dicesweep.dice import exact
from dicesweep.dice.distribution import Distribution
from dicesweep.dice.parser import parse
from dicesweep.dice.shapes import shape_of
from dicesweep.engine import statistics
from dicesweep.models.stack import Stack
from dicesweep.text import amount, percent

_MOST_ROWS = 120
_BAR = 30
_TAIL = 1e-6


def _bar(share: float) -> str:
    eighths = round(share * _BAR * 8)
    if not (sys.stdout.encoding or "").lower().startswith("utf"):
        return "#" * round(eighths / 8)
    return "█" * (eighths // 8) + " ▏▎▍▌▋▊▉"[eighths % 8].strip()


def _shown(chance: float, certain: bool = False) -> str:
    """Floats round to 0 and 1 sooner than the chances themselves get there."""
    return "100%" if certain else "<1e-300%" if chance < 1e-302 else percent(min(chance, 1 - 1e-16))


def show_odds(text: str) -> None:
    expression = parse(text)
    is_yes_no = shape_of(expression, {}).yes_no
    roll = exact.solve(expression).normalised()
    if is_yes_no:
        print(expression)
        answers = zip(roll.values[::-1], roll.weights[::-1], strict=True)
        rows = [("yes" if value else "no", _shown(chance, len(roll) == 1), _bar(chance)) for value, chance in answers]
        print_table(["result", "chance", ""], rows, left=[2])
        return
    mean, sd = statistics.mean_and_sd(Stack.of([roll]))
    print(f"{expression}: mean {amount(mean[0])}, standard deviation {amount(sd[0])}")
    _show_values(roll)


def _show_values(roll: Distribution) -> None:
    at_least, at_most = statistics.tails(roll.weights, np.array([len(roll)]))
    first, stop = 0, len(roll)
    if roll.endless or len(roll) > _MOST_ROWS:
        first, stop = int((at_most < _TAIL).sum()), int((at_least >= _TAIL).sum())
    per_row = -(-(stop - first) // _MOST_ROWS)
    starts = np.arange(first, stop, per_row)
    chances = np.add.reduceat(roll.weights[:stop], starts)
    rows = []
    for start, end, chance in zip(starts, np.minimum(starts + per_row, stop) - 1, chances, strict=True):
        values = "..".join(map(str, dict.fromkeys(roll.values[[start, end]].tolist())))
        tails = _shown(at_least[start], start == 0), _shown(at_most[end], end == len(roll) - 1 and not roll.endless)
        rows.append((values, _shown(chance, len(roll) == 1), *tails, _bar(chance / chances.max())))
    print_table(["value", "chance", "at least", "at most", ""], rows, left=[4])
    if (first, stop) != (0, len(roll)):
        print("Tails with a chance under 0.0001% are left out.")
