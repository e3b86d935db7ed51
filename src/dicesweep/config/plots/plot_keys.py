"""Every key of a plot, declared once, for the reader, the reference page and the editors' schema."""

from dicesweep.config.keys import Key
from dicesweep.models.kinds import Choice, Flag, Text

KINDS = ("line", "bar", "heatmap", "distribution", "stacked", "found", "policy", "joint")

PLOT = {
    "kind": Key(Choice(KINDS), None, "What to draw."),
    "x": Key(None, None, "The axis along the bottom."),
    "y": Key(None, None, "A metric or a list of them; for a distribution, variables; for a heatmap, an axis; for "
             "`found`, the name of a `find`; for `policy`, a name that the choice sees; for `joint`, the "
             "name of a pair."),
    "fill": Key(None, None, "The metric that colours a heatmap."),
    "color": Key(None, None, "An axis to tell apart by colour."),
    "col": Key(None, None, "An axis that gets a column of panels per value."),
    "row": Key(None, None, "An axis that gets a row of panels per value."),
    "where": Key(None, None, "Axis → the values to keep. `value` keeps part of a distribution."),
    "title": Key(Text(), "", "The heading. Default: the study's title."),
    "log_y": Key(Flag(), False, "A logarithmic scale, to show rare results."),
    "show": Key(Choice(("value", "delta", "at_least", "at_most")), "value", "`delta` is a metric's change from the "
                "baseline; `at_least` and `at_most` are a variable's cumulative chances."),
    "band": Key(None, None, "Two metrics to shade between, around a line: `[low, high]`."),
    "x_title": Key(Text(), "", "Your own words for `x`."),
    "y_title": Key(Text(), "", "Your own words for `y`."),
    "colors": Key(None, None, "A list of colours, by name or as `'#rrggbb'`; or value → colour."),
    "y_range": Key(None, None, "Where the scale starts and ends, as in `[0, 100%]`."),
    "lines": Key(None, None, "Reference lines, as in `[65%]`; or label → value."),
    "dots": Key(Flag(), True, "`false` hides the simulation, which is still checked."),
}  # fmt: skip
