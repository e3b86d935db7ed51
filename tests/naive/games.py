"""What happens in a single roll, and in a chain. Each is a game that goes from state to state, a round at a time.

A state is a tuple of names with their values. A game has:

    opening()        the tree of all that can happen before the first round
    ending(state)    the name of the ending that holds there, or None
    round(state)     the tree of all that can happen in a round from there
    results(state)   an experiment that gives the value of each ending, measure and outcome, in a final state

A tree is a Luck, a Decision, or the Arrival at the state to which the round has led.
"""

from dataclasses import dataclass
from typing import NamedTuple

from naive.chance import RefusedError, mix, odds_of
from naive.evaluate import Choice, Scope, evaluate, faces_of, kept, number
from naive.lines import Pause, Position, fields_set, parse_lines, play_line, play_option
from naive.pools import hand, total
from naive.syntax import Node, nodes_in, parse
from naive.teams import teams_of

ROUNDS = "rounds"


class Arrival(NamedTuple):
    state: tuple
    amounts: tuple = ()  # each entry of `totals` or `long_run`, with its value in this round


@dataclass
class Luck:
    branches: list  # each is a chance and a tree


@dataclass
class Decision:
    options: list  # each is a tree
    opponents: bool  # whether it is the opponent who decides
    taken: int = 0  # the option that is played, which the solver improves


class _Game:
    """What single rolls and chains share. Each supplies `after_let`, an experiment that gives an Arrival."""

    def __init__(self, cell):
        self.cell = cell
        self.let, self.measures = cell.section("let"), cell.section("measure")
        self.outcomes, self.opponent_chooses = cell.section("outcomes"), cell.section("opponent_chooses")
        self.rolled = cell.axes | self.let  # the entries of a round, in order
        (teams,) = odds_of(lambda: tuple(teams_of(Scope(cell, dict(cell.axes), {})).items()))
        self.teams = dict(teams)

    def play_out(self, entries, values, rules):
        """Work out entries that hold no choice, in order, each seeing those above it."""
        scope = Scope(self.cell, self.teams | dict(values), rules | entries)
        for name, rule in entries.items():
            scope.values[name] = evaluate(rule, scope)
        return scope

    def passes_where(self):
        return int(number(parse(self.cell.study["where"]), self.play_out(self.cell.axes, {}, {})) != 0)

    def full_decks(self):
        axes = self.play_out(self.cell.axes, {}, {})
        return {name: hand(faces_of(cards, axes)) for name, cards in self.cell.decks.items()}

    def opening(self):
        return Luck([(chance, Arrival(state)) for state, chance in odds_of(self.start).items()])

    def round(self, state):
        return self._tree(list(self.rolled), (*self.teams.items(), *state))

    def _tree(self, entries, known):
        """List what can follow, when these entries are still to come and `known` holds all that is above them."""
        if not entries:
            return Luck([(chance, arrival) for arrival, chance in odds_of(self.after_let, known).items()])
        name, *later = entries

        def entry():
            scope = Scope(self.cell, dict(known), self.rolled)
            value = evaluate(self.rolled[name], scope)
            test = self.opponent_chooses.get(name)
            opponents = isinstance(value, Choice) and test is not None and number(test, scope) != 0
            return value, opponents, tuple(scope.values.items())  # a draw has changed the values

        def onwards(value, opponents, now):
            if not isinstance(value, Choice):
                return self._tree(later, (*now, (name, value)))
            if not value.options:
                raise RefusedError("a choice has no options")
            options = [odds_of(value.take, option) for option in value.options]
            trees = [[(chance, onwards(got, False, now)) for got, chance in odds.items()] for odds in options]
            return Decision([Luck(branches) for branches in trees], opponents)

        return Luck([(chance, onwards(*rolled)) for rolled, chance in odds_of(entry).items()])

    def measured(self, values, rules):
        """Take the measures, and find the first outcome that holds. A measure is None where its `given` fails."""
        scope = self.play_out(self.measures, values, rules)
        results = {name: total(scope.values[name]) for name in self.measures}
        if self.outcomes:
            tests = self.outcomes.items()
            first = next((name for name, test in tests if test.parts == ("otherwise",) or number(test, scope)), None)
            if first is None:
                raise RefusedError("a roll fits no outcome")
            results |= {name: int(name == first) for name in self.outcomes}
        return tuple(results.items())


class SingleRoll(_Game):
    """A game of one round, whose final state is its results."""

    OVER = ("the roll is made", 1)

    def start(self):
        return tuple(self.full_decks().items())

    def ending(self, state):
        return "over" if self.OVER in state else None

    def after_let(self, known):
        return Arrival((self.OVER, *self.measured(known, self.rolled)))

    def results(self, state):
        return state[1:]


class Chain(_Game):
    """A game whose state is the names of `start`, the fields that lines set, the decks, and perhaps `rounds`."""

    def __init__(self, cell):
        super().__init__(cell)
        self.first, self.step = cell.section("start"), cell.section("step")
        self.until, self.reshuffle = cell.section("until"), cell.section("reshuffle")
        self.totals, self.long_run = cell.section("totals"), cell.section("long_run")
        self.setup, self.lines = (parse_lines(cell.study.get(key, "")) for key in ("setup", "round"))
        self.fields = sorted(fields_set([self.setup, self.lines]) | cell.pile_fields)
        self.counts_rounds = self._reads_rounds()

    def _reads_rounds(self):
        sections = [self.let, self.step, self.until, self.measures, self.outcomes, self.totals, self.opponent_chooses]
        rules = nodes_in([self.lines, self.setup, *(list(section.values()) for section in sections)])
        return ROUNDS not in self.first | self.rolled and any(ROUNDS in rule.names for rule in rules)

    def _state(self, values):
        numbers = [(name, kept(values[name], self.cell)) for name in (*self.first, *[ROUNDS] * self.counts_rounds)]
        return (*numbers, *((name, values[name]) for name in (*self.cell.decks, *(f".{f}" for f in self.fields))))

    def start(self):
        values, axes = self.full_decks() | {ROUNDS: 0}, Scope(self.cell, dict(self.cell.axes), {})
        members = [member for team in self.teams.values() for member in team.members]
        for field in self.fields:
            rules = [member.rules.get(field, Node("number", 0)) for member in members]
            values[f".{field}"] = tuple(kept(evaluate(rule, axes), self.cell) for rule in rules)
        values |= {f".{field}": ((),) * len(members) for field in self.cell.pile_fields}
        return self._state(self.play_out(self.cell.axes | self.first, values, {}).values)

    def opening(self):
        starts = {self._before(self.setup, state): chance for state, chance in odds_of(self.start).items()}
        return self._lines_tree(starts, lambda values: Arrival(self._state(dict(values))))

    def round(self, state):
        if "round" not in self.cell.study:
            return super().round(state)
        return self._lines_tree({self._before(self.lines, state): 1}, self.after_let)

    def _before(self, lines, state):
        return Position(frozenset((self.cell.axes | self.teams | dict(state)).items()), tuple(lines))

    def _lines_tree(self, positions, finish):
        """List what can follow these positions, given with their chances. `finish` turns the values into an Arrival."""
        reached = []
        while positions:
            played = []
            for position, chance in positions.items():
                if isinstance(position, Pause):
                    reached.append((chance, {position: 1}))
                elif position.to_do:
                    played.append((chance, odds_of(play_line, position, self)))
                else:
                    reached.append((chance, odds_of(finish, position.values)))
            positions = mix(played)
        return Luck(
            [(p, self._decision(end, finish) if isinstance(end, Pause) else end) for end, p in mix(reached).items()]
        )

    def _decision(self, pause, finish):
        if not pause.choice.options:
            raise RefusedError("a choice has no options")
        options = [odds_of(play_option, pause, option, self) for option in pause.choice.options]
        return Decision([self._lines_tree(positions, finish) for positions in options], pause.opponents)

    def ending(self, state):
        def first_that_holds():
            scope = self.play_out(self.cell.axes, state, {})
            return next((name for name, test in self.until.items() if number(test, scope)), None)

        (ending,) = odds_of(first_that_holds)
        return ending

    def after_let(self, known):
        scope = Scope(self.cell, dict(known), self.rolled)
        stepped = {name: kept(evaluate(rule, scope), self.cell) for name, rule in self.step.items()}
        amounts = tuple((name, number(rule, scope)) for name, rule in (self.totals | self.long_run).items())
        refilled = {deck: self.full_decks()[deck] for deck, test in self.reshuffle.items() if number(test, scope)}
        counted = {ROUNDS: scope.values[ROUNDS] + 1} if self.counts_rounds else {}
        return Arrival(self._state(scope.values | stepped | refilled | counted), amounts)

    def results(self, state):
        endings = [(name, int(name == self.ending(state))) for name in self.until]
        return (*endings, *self.measured(self.play_out(self.cell.axes, state, {}).values, self.cell.axes))


MODELS = {"single_roll": SingleRoll, "chain": Chain}
