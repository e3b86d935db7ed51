"""What a study asks of its results: `derive`, `find` and `expect`. None changes what is solved or simulated."""

from collections.abc import Sequence
from dataclasses import dataclass

from dicesweep.language import tree
from dicesweep.language.formulas.terms import is_test
from dicesweep.language.rules.outputs import Output

FOUND = "found"  # the table of what `find` picked
FIND_COLUMN = "find"
EXPECTED = "expected"  # the table of verdicts
EXPECT_COLUMN, VERDICT_COLUMN = "expect", "verdict"
WAYS = ("first", "last", "highest", "lowest", "closest")


@dataclass(frozen=True)
class Derived:
    output: Output
    formula: tree.Expression
    same_along: tuple[str, ...] = ()  # the columns of the grid along which it cannot vary


@dataclass(frozen=True)
class Find:
    name: str
    vary: tuple[str, ...]  # columns of the grid
    way: str  # one of WAYS
    criterion: tree.Expression  # a test for first and last, else a number
    is_chance: bool = False  # whether that number is a chance
    target: tree.Expression | None = None  # for closest
    same_along: tuple[str, ...] = ()  # the other columns along which its answer cannot vary

    @property
    def is_by_test(self) -> bool:
        return self.way in ("first", "last")

    @property
    def formulas(self) -> list[tree.Expression]:
        return [self.criterion, self.target] if self.target else [self.criterion]

    def as_typed(self) -> dict[str, object]:
        criterion = str(self.criterion)
        return {"vary": list(self.vary), self.way: {criterion: str(self.target)} if self.target else criterion}


@dataclass(frozen=True)
class Expectation:
    name: str
    test: tree.Expression
    same_along: tuple[str, ...] = ()  # the columns of the grid along which it cannot vary
    quantity: tree.Node | None = None  # what its rows give as their `value`

    @property
    def formulas(self) -> list[tree.Expression]:
        return [self.test]


def nodes_of(derived: Sequence[Derived], questions: Sequence[Find | Expectation]) -> list[tree.Node]:
    """Lists every part of every formula."""
    formulas = [*(entry.formula for entry in derived), *(formula for one in questions for formula in one.formulas)]
    return [node for formula in formulas for node in formula.root.walk()]


def named_tests(derived: Sequence[Derived]) -> dict[str, tree.Node]:
    """Gives the entries of `derive` that are tests, by name."""
    return {entry.output.name: entry.formula.root for entry in derived if is_test(entry.formula.root)}
