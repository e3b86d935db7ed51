"""One cell of a chain study, resolved: what the solver and the simulation are both given."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from dicesweep.common.errors import Line
from dicesweep.language import terms, tree
from dicesweep.language.rules.state import StateLayout
from dicesweep.language.statements import Let, Statement, Update, expressions_in


class Rule(NamedTuple):
    """Names are in lower case. Each list of statements begins with `dice`, as an axis is rolled afresh each time."""

    numbers: dict[str, int]  # the axes that hold whole numbers
    dice: list[Let]  # the axes that hold dice
    state: StateLayout
    start: list[Statement]  # they set every variable of the state
    round: list[Statement]
    until: list[tree.Expression]  # the test of each ending, in order
    ending: list[Let]  # all that is rolled for the measures, on the final state
    measure: dict[str, tree.Expression]  # the columns of the measures
    totals: Mapping[str, tree.Expression] = {}  # what each round adds to each, read once all of `round` has run
    long_run: Mapping[str, tree.Expression] = {}  # likewise, what is measured in each round of a chain with no ending
    is_one_roll: bool = False  # a single roll with choices, which is solved as a chain of one round

    def starting_at(self, state: Sequence[int]) -> Self:
        values = map(tree.constant, state)
        return self._replace(start=[Update(dict(zip(self.state.names, values, strict=True)))])

    def line_of(self, name: str) -> Line | None:
        """The last line that sets a variable of the state."""
        updates = [statement.changes for statement in (*self.start, *self.round) if isinstance(statement, Update)]
        return next((changes[name].line for changes in reversed(updates) if name in changes), None)

    def is_only_added_to(self, name: str) -> bool:
        """Whether a variable of the state just keeps count: the rounds add to it, and nothing in play looks at it."""
        own = [step.changes[name] for step in self.round if isinstance(step, Update) and name in step.changes]
        others = [*expressions_in(self.round), *self.until, *self.totals.values(), *self.long_run.values()]
        is_read = any(name in other.names and other not in own for other in others)
        return bool(own) and not is_read and all(_adds_to(name, change.root) for change in own)

    @property
    def start_line(self) -> Line | None:
        """The line that first names the state."""
        updates = [statement for statement in self.start if isinstance(statement, Update) and statement.changes]
        return next((value.line for value in expressions_in(updates[-1:])), None)


def _adds_to(name: str, term: tree.Node) -> bool:
    """Whether the term is always the name, give or take some amount that does not depend on it."""
    match term:
        case terms.Quoted(inner):
            return _adds_to(name, inner)
        case tree.Conditional(condition, yes, no):
            return name not in condition.free_names() and _adds_to(name, yes) and _adds_to(name, no)
        case tree.Arithmetic(first, rest) if rest[0].symbol in "+-":
            signed = [("+", first), *((link.symbol, link.operand) for link in rest)]
            reading = [(sign, part) for sign, part in signed if name in part.free_names()]
            return len(reading) == 1 and reading[0][0] == "+" and _adds_to(name, reading[0][1])
    return term == tree.Name(name)
