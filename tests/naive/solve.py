"""Finds where a game ends, under best play, and what its results are there."""

from collections import Counter, defaultdict
from fractions import Fraction
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from naive.chance import RefusedError, begin, mean, mix, odds_of, spend
from naive.games import MODELS, ROUNDS, Arrival, Chain, Decision, Luck
from naive.study import cells_of

TINY = Fraction(1, 10**30)
ROUNDS_LISTED = 5  # a game may go on for ever, so the round in which it ends is listed only this far


class Answer(NamedTuple):
    """The results of one cell."""

    labels: dict  # the value of each axis
    odds: dict  # the odds of each ending, measure and outcome; empty where a `given` cannot happen
    means: dict  # the mean of each of those, or None, and of a chain's `rounds`
    first_rounds: dict  # the odds of `rounds` and of each `<ending>_round`, up to ROUNDS_LISTED
    left_out: Fraction  # how far a chance may be off, since very long explosions are not followed
    loops: bool  # whether play can come back to a state
    variances: dict  # of each of a chain's totals


def solve(study, most_work=1_000_000):
    """Give an Answer for each cell. Where there are choices, the game must end however it is played."""
    begin(most_work)
    games = [MODELS[study["model"]](cell) for cell in cells_of(study)]
    return [_answer(game) for game in games if "where" not in study or 1 in odds_of(game.passes_where)]


def _answer(game):
    opening = game.opening()
    trees, finals = _explore(game, opening)
    results = {state: odds_of(game.results, state) for state in finals}
    _play_best(game.cell.study, opening, trees, results)
    starts = _next_states(_leads_to(opening))
    arrivals = {state: _leads_to(tree) for state, tree in trees.items()}
    moves = {state: _next_states(odds) for state, odds in arrivals.items()}
    if isinstance(game, Chain) and game.long_run:
        return _long_run(game, starts, arrivals, moves)
    futures = _futures(arrivals, finals)
    ends = mix((chance, futures[state]) for state, chance in starts.items())
    counted_up = {name: ends.pop(name, 0) for name in (ROUNDS, *game.cell.section("totals"))}

    joint = mix((chance, results[state]) for state, chance in ends.items())
    missing = left_out = 1 - joint.total()
    odds = {}
    for name, whole in _by_name(joint).items():
        counted = {value: chance for value, chance in whole.items() if value is not None}
        share = sum(counted.values()) if None in whole else 1  # the chance that its `given` holds
        odds[name] = {value: chance / share for value, chance in counted.items()}
        left_out = max(left_out, missing / share) if share else left_out
    means = {name: mean(its_odds) if its_odds else None for name, its_odds in odds.items()}
    if not isinstance(game, Chain):
        return Answer(game.cell.labels, odds, means, {}, left_out, loops=False, variances={})
    first_rounds = _first_rounds(starts, moves, finals)
    variances = {name: _mean_square(name, starts, arrivals, futures) - counted_up[name] ** 2 for name in game.totals}
    return Answer(game.cell.labels, odds, means | counted_up, first_rounds, left_out, _loops(moves), variances)


def _mean_square(name, starts, arrivals, futures):
    """A total is this round's amount x and then the rest r, so its square is x² + 2xr, and then the square of r."""

    def squared(arrival):
        amount, rest = dict(arrival.amounts)[name], futures[arrival.state].get(name, 0)
        return Arrival(arrival.state, ((name, amount**2 + 2 * amount * rest),))

    squares = {
        state: mix((p, {squared(arrival): 1}) for arrival, p in odds.items()) for state, odds in arrivals.items()
    }
    from_each = _futures(squares, futures.keys() - arrivals.keys())
    return sum(chance * from_each[state].get(name, 0) for state, chance in starts.items())


def _long_run(game, starts, arrivals, moves):
    """Stop the game after each round with a tiny chance. The round in which it stops is then one of the long run."""
    stopping = {
        state: mix(
            [(1 - TINY, {Arrival(after): p for after, p in moves[state].items()}), (TINY, {Arrival((state,)): 1})]
        )
        for state in moves
    }
    futures = _futures(stopping, [(state,) for state in moves])
    last = mix((chance, futures[state]) for state, chance in starts.items())
    joint = mix(
        (last.get((state,), 0) * chance, {arrival.amounts: 1})
        for state in moves
        for arrival, chance in arrivals[state].items()
    )
    odds = _by_name(joint)
    return Answer(
        game.cell.labels, odds, {name: mean(odds[name]) for name in odds}, {}, TINY * 10**12, loops=True, variances={}
    )


def _next_states(arrivals):
    return mix((chance, {arrival.state: 1}) for arrival, chance in arrivals.items())


def _by_name(joint):
    """Turn the odds of all the results together into the odds of each."""
    odds = defaultdict(Counter)
    for results, chance in joint.items():
        for name, value in results:
            odds[name][value] += chance
    return odds


def _explore(game, opening):
    """Find every state that any play can reach. Give the tree of each that plays on, and the ending of each other."""
    trees, finals, waiting = {}, {}, _arrivals_in(opening)
    while waiting:
        state = waiting.pop()
        if state in trees or state in finals:
            continue
        if ending := game.ending(state):
            finals[state] = ending
        else:
            trees[state] = game.round(state)
            waiting += _arrivals_in(trees[state])
    return trees, finals


def _arrivals_in(tree):
    return [part.state for part in _parts(tree) if isinstance(part, Arrival)]


def _parts(tree):
    """List everything in a tree, with each part after all that can follow it."""
    match tree:
        case Luck(branches):
            for _, branch in branches:
                yield from _parts(branch)
        case Decision(options):
            for option in options:
                yield from _parts(option)
    yield tree


def _leads_to(tree):
    """Find the odds of each Arrival, when each decision is played as it now stands."""
    match tree:
        case Luck(branches):
            return mix((chance, _leads_to(branch)) for chance, branch in branches)
        case Decision(options, _, taken):
            return _leads_to(options[taken])
    return {tree: 1}


def _futures(arrivals, finals):
    """Find, from each state, the chance of each final state, the mean number of ROUNDS, and the mean of each total.

    A state's future is one round, and then the futures of the states that it moves to. These equations are solved by
    Gauss-Jordan elimination: each state in turn is replaced, wherever it occurs, by the right side of its own.
    """
    futures = {state: {**_one_round(odds), ROUNDS: 1} for state, odds in arrivals.items()}
    for state in reversed(arrivals):
        stays = futures[state].pop(state, 0)
        if stays == 1:
            raise RefusedError("the game may never end")
        futures[state] = mix([(1 / Fraction(1 - stays), futures[state])])
        for other, future in futures.items():
            if state in future:
                spend(len(future) / 5)  # five terms take about as long as one run
                futures[other] = mix([(future.pop(state), futures[state]), (1, future)])
    return futures | {state: {state: 1} for state in finals}


def _one_round(arrivals):
    """Find the chance of each next state, and the mean that is added to each total."""
    return mix((chance, {arrival.state: 1, **dict(arrival.amounts)}) for arrival, chance in arrivals.items())


def _first_rounds(starts, moves, finals):
    odds, now = defaultdict(Counter), starts
    for played in range(ROUNDS_LISTED + 1):
        for state in now.keys() & finals.keys():
            odds[ROUNDS][played] += now[state]
            odds[f"{finals[state]}_round"][played] += now[state]
        now = mix((chance, moves[state]) for state, chance in now.items() if state in moves)
    return odds


def _loops(moves):
    try:
        TopologicalSorter(moves).prepare()
    except CycleError:
        return True
    return False


def _play_best(study, opening, trees, results):
    """Set each decision to its first best option, by strategy iteration (Hoffman and Karp).

    The opponent's play is improved until it is the best reply. Then the player's is improved once, and so on.
    """
    decisions = [part for tree in (opening, *trees.values()) for part in _parts(tree) if isinstance(part, Decision)]
    if not decisions:
        return
    (key,) = study.keys() & {"maximise", "maximize", "minimise", "minimize"}
    goal, sign = study[key].lower(), 1 if key.startswith("max") else -1
    prizes = Counter({state: sign * mean(_by_name(odds)[goal]) for state, odds in results.items()})
    prizes[goal] = sign  # for each round, or each point of a total

    while True:
        futures = _futures({state: _leads_to(tree) for state, tree in trees.items()}, results)
        worth = {state: sum(prizes[end] * share for end, share in future.items()) for state, future in futures.items()}
        scored = [(decision, _scores(decision, worth | {goal: sign})) for decision in decisions]
        mistakes = [(decision, scores) for decision, scores in scored if scores[decision.taken] < max(scores)]
        opponents = [(decision, scores) for decision, scores in mistakes if decision.opponents]
        for decision, scores in opponents or mistakes or scored:  # with no mistakes left, this only settles the ties
            decision.taken = scores.index(max(scores))
        if not mistakes:
            return


def _scores(decision, worth):
    """Find what each option is worth to whoever decides."""
    sign = -1 if decision.opponents else 1
    outcomes = [_one_round(_leads_to(option)) for option in decision.options]
    return [sign * sum(share * worth.get(key, 0) for key, share in outcome.items()) for outcome in outcomes]
