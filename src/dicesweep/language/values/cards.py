"""What a pool can hold, as far as can be told before it is rolled: how many dice, and which faces."""

from collections.abc import Iterable

from dicesweep.common import limits
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.functions import Function
from dicesweep.language.values.possible import PossibleValues

NO_CARDS = terms.Deck((Face(0),), (tree.Number(0),), whole=False)

_SOME_OF_THE_FIRST = (Function.TOP, Function.BOTTOM, Function.WITHOUT)


def bare(term: tree.Node) -> tree.Node:
    """The term, without the notes of where it was written."""
    while isinstance(term, terms.Quoted):
        term = term.term
    return term


def any_die_of(pool: tree.Node) -> tree.Node:
    """For `Scope.meanings`: it shows what any one of the pool's dice may."""
    return terms.Apply(Function.TOP, (pool, tree.Number(1)))


def _taken_from(term: tree.Node, values: PossibleValues) -> tree.Node | None:
    """The pool of whose dice this term gives some or all, if there is one."""
    match term:
        case terms.Quoted(inner) | terms.Bind(_, inner) | terms.Left(inner) | terms.Draw(_, inner):
            return inner
        case terms.Passing(pool) | terms.Reroll(pool):
            return pool
        case terms.Choose():
            return term.pool
        case tree.Each() if term.only_filters:
            return term.pool
        case terms.Apply(function, (pool, *_)) if function in _SOME_OF_THE_FIRST:
            return pool
        case tree.Name(name):
            return values.meanings.get(name)
    return None


def _ways(term: tree.Node) -> list[tree.Node]:
    """The branches of an `if` or a lookup. Any other term has none."""
    if isinstance(term, terms.Lookup):
        return [row.term for row in term.rows]
    return [term.yes, term.no] if isinstance(term, tree.Conditional) else []


class PossibleCards:
    """A term that it does not know is taken for one number, so every term that gives a pool needs a case here."""

    def __init__(self, values: PossibleValues) -> None:
        self.values = values
        self.lacks_numbers = False  # `faces` met numbers that it could not list
        self.lacks_symbols = False  # it met a die that may show the symbols of several
        self._faces: dict[str, set[Face]] = {}  # by name, as a name in a loop has many ways back to the same one
        self._most_dice: dict[str, float] = {}

    def most_dice(self, term: tree.Node) -> float:
        """It is infinite where no bound is known. A number is a pool of one."""
        if isinstance(term, tree.Name) and term.name in self.values.meanings:
            if term.name not in self._most_dice:
                self._most_dice[term.name] = self.most_dice(self.values.meanings[term.name])
            return self._most_dice[term.name]
        match term:
            case tree.Dice():
                rolled = float("inf") if term.explode and term.explode.kind == "!" else self.most(term.count)
                return min([rolled, *(self.most(keep.count) for keep in term.keeps if keep.kind[0] == "k")])
            case terms.Repeat(count):
                return self.most(count)
            case terms.Draw(count, pool) | terms.Apply(Function.TOP | Function.BOTTOM, (pool, count)):
                return min(self.most(count), self.most_dice(pool))
            case terms.Deck():
                return sum(map(self.most, term.copies))
            case terms.Apply(Function.POOL | Function.FACES | Function.SETS, pools):
                return sum(map(self.most_dice, pools))
            case tree.Each(pool):
                return self.most_dice(pool)
        pool_behind = _taken_from(term, self.values)
        return self.most_dice(pool_behind) if pool_behind else max(map(self.most_dice, _ways(term)), default=1)

    def most(self, count: tree.Node) -> float:
        """The most that a count can be. `min(3, n)` has a bound, though its values cannot be listed."""
        if (values := self.values.of(count)) is not None:
            return max([0, *values])
        match bare(count):
            case tree.Name(name) if name in self.values.meanings:
                return self.most(self.values.meanings[name])
            case terms.Apply(Function.MIN, counts):
                return min(map(self.most, counts))
            case terms.Apply(Function.SIZE, (pool,)):
                return self.most_dice(pool)
        return float("inf")

    def faces(self, term: tree.Node) -> set[Face]:
        if isinstance(term, tree.Name) and term.name in self.values.meanings:
            if term.name not in self._faces:
                self._faces[term.name] = self.faces(self.values.meanings[term.name])
            return self._faces[term.name]
        if pool := _taken_from(term, self.values):
            return self.faces(pool)
        match term:
            case terms.Deck():
                return set() if term == NO_CARDS else set(term.faces)
            case tree.Dice():
                return self._of_dice(term)
            case terms.Apply(Function.POOL | Function.FACES, pools):
                return self._of_all(pools)
            case terms.Repeat(_, body) | tree.Each(body=body):
                return self._as_one_die(body)
        return self._of_all(ways) if (ways := _ways(term)) else self._numbered(self.values.of(term))

    def _of_all(self, pools: Iterable[tree.Node]) -> set[Face]:
        return set().union(*map(self.faces, pools))

    def _numbered(self, numbers: Iterable[int] | None, symbols: tuple[str, ...] = ()) -> set[Face]:
        faces = {Face(number, symbols) for number in numbers or ()}
        if numbers is None or len(faces) > limits.KINDS_IN_A_PILE:
            self.lacks_numbers, self.lacks_symbols = True, self.lacks_symbols or bool(symbols)
            return set()
        return faces

    def _between(self, low: tree.Node, high: tree.Node) -> range | None:
        lows, highs = self.values.of(low), self.values.of(high)
        if not lows or not highs or max(highs) - min(lows) > limits.KINDS_IN_A_PILE:
            return None
        return range(min(lows), max(highs) + 1)

    def _of_dice(self, dice: tree.Dice) -> set[Face]:
        self.lacks_numbers |= dice.explode is not None and dice.explode.kind == "!!"
        if not isinstance(dice.sides, tree.Faces):
            return self._numbered(self._between(tree.Number(1), dice.sides))
        faces: set[Face] = set()
        for item in dice.sides.listed:
            low = item.low or tree.Number(0)
            faces |= self._numbered(self._between(low, item.high or low), item.symbols)
        return faces

    def _as_one_die(self, body: tree.Node) -> set[Face]:
        """A `repeat` or an `each` makes one die of its body's total, with all its symbols."""
        faces = self.faces(body)
        if self.most_dice(body) <= 1:
            dice = bare(body)
            is_one_die = isinstance(dice, tree.Dice) and dice.count == tree.Number(1) and not dice.keeps
            return faces if is_one_die else faces | {Face(0)}  # there may be no die
        self.lacks_symbols |= any(face.symbols for face in faces)
        return self._numbered(self.values.of(body))
