"""Best play, against known values, a search over every policy, and plain recursions over every roll."""

import math
from fractions import Fraction
from functools import cache
from itertools import combinations, permutations, product

import numpy as np
import pytest
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from dicesweep import ConfigError, sweep
from dicesweep.common import limits
from dicesweep.solve.choices import decisions, evaluation, induction
from dicesweep.solve.choices.options import ways_to_pick
from dicesweep.solve.graph.loops import LargeLoop
from support import chances, close, from_yaml, metric, refusal

D6 = range(1, 7)
TWO_D3 = list(product(range(1, 4), repeat=2))
LUCKY = from_yaml("""
model: chain
grid: {luck: 1..3, after: ['yes', 'no']}
start: {passed: 0, failed: 0, points: luck}
let:
  before: choose(no, yes) if points > 0 and not after else no
  first: d20
  spend: choose(no, yes) if points > 0 and after else before
  save: max(first, d20) if spend else first
step:
  passed: passed + (3 if save == 20 else save >= 10)
  failed: failed + (2 if save == 1 else save < 10)
  points: points - spend
until: {dead: failed >= 3, survive: passed >= 3}
maximise: survive
""")
PIG = from_yaml("""
model: chain
grid: {goal: 10}
start: {a: 0, b: 0, stake: 0, second: 0}
let:
  hold: choose(no, yes) if stake > 0 else no
  throw: 0 if hold else d6
step:
  a: a + stake * (hold and not second)
  b: b + stake * (hold and second)
  stake: 0 if throw <= 1 else stake + throw
  second: 1 - second if throw <= 1 else second
until: {first_wins: not second and a + stake >= goal, second_wins: second and b + stake >= goal}
maximise: first_wins
opponent_chooses: {hold: second}
""")


def one_roll(let, goal, **more):
    return {"model": "single_roll", "let": let, "measure": {"x": goal}, "maximise": "x", **more}


def played(study):
    """With fractions, and with a simulation that must agree."""
    return sweep({"fractions": True, **study}, trials=3000)


def best(study, name="x", **where):
    return Fraction(metric(played(study), name, "fraction", **where))


def mean(values):
    values = list(values)
    return Fraction(sum(values), len(values))


def subsets(dice):
    return [picked for size in range(len(dice) + 1) for picked in combinations(range(len(dice)), size)]


def with_rerolls(sides, score, rerolls, most=99):
    """The best mean score, by trying every set of dice at every throw. `sides` lists each die's faces."""

    @cache
    def worth(hand, left):
        if not left:
            return score(hand)
        options = ([sides[i] if i in picked else [face] for i, face in enumerate(hand)] for picked in subsets(hand))
        allowed = (faces for faces, picked in zip(options, subsets(hand), strict=True) if len(picked) <= most)
        return max(mean(worth(new, left - 1) for new in product(*faces)) for faces in allowed)

    return mean(worth(hand, rerolls) for hand in product(*sides))


# Known values.


def test_luck_points_spent_after_the_roll_or_before_it():
    result = played(LUCKY)
    assert metric(result, "survive", "fraction", luck=1, after="yes") == "7697/10000"
    assert metric(result, "survive", "fraction", luck=3, after="yes") == "58932741/64000000"
    assert metric(result, "survive", "fraction", luck=2, after="no") == "629781/800000"


def test_a_cell_has_the_same_bits_alone_and_among_others():
    alone = sweep(LUCKY | {"grid": {"luck": 2, "after": "yes"}, "outputs": ["survive"]})
    assert metric(alone, "survive") == metric(sweep(LUCKY), "survive", luck=2, after="yes")


def test_a_large_straight_in_three_throws():
    let = {"first": "5d6", "second": "choose_reroll(first)", "final": "choose_reroll(second)"}
    assert best(one_roll(let, "run(final) == 5")) == Fraction(319695199, 1224440064)


def test_every_other_output_follows_the_same_play():
    let = {"a": "d6", "again": "choose(no, yes)", "b": "d6 if again else a", "more": "choose(no, yes) if again else no"}
    study = one_roll(let, "d6 if more else b", outcomes={"high": "x >= 5", "low": "otherwise"})
    study["measure"] |= {"throws": "1 + again + more", "stuck": "x given not again"}
    result = played(study)
    fractions = dict(zip(result.summary["metric"], result.summary["fraction"], strict=True))
    assert fractions == {"x": "14/3", "throws": "2/1", "stuck": "11/2", "high": "2/3", "low": "1/3"}
    assert chances(result, "x", "fraction")[1] == "1/18"


def test_threes():
    study = from_yaml("""
    model: chain
    start: {dice_left: 4, total: 0}
    let: {throw: '(dice_left)d{0, 1, 2, 4, 5, 6}', aside: 'choose_dice(throw, 1..dice_left)'}
    step: {dice_left: dice_left - size(aside), total: total + aside}
    until: {done: dice_left == 0}
    measure: {score: total}
    minimize: score
    """)
    assert best(study, "score") == Fraction(544369, 93312)


def test_pig_for_two():
    assert metric(sweep(PIG, trials=3000), "first_wins") == close("0.7094243225983")


@pytest.mark.parametrize("rounds", [0, 1000], ids=["by elimination", "round by round"])
def test_loops_that_cannot_be_factored(monkeypatch, rounds):
    monkeypatch.setattr(evaluation, "_factored", lambda *_: None)
    monkeypatch.setattr(LargeLoop, "_rounds_to_follow", lambda _: rounds)
    assert metric(sweep(PIG | {"grid": {"goal": 20}}), "first_wins") == close("0.6155585498050429")


def test_the_defender_in_risk_chooses_after_seeing_the_attack():
    study = from_yaml("""
    model: chain
    start: {attackers: 3, defenders: 3}
    let:
      attack: (min(3, attackers))d6
      answer: choose(1..min(2, defenders))
      wins: beats(attack, (answer)d6)
    step:
      attackers: attackers - min(answer, size(attack)) + wins
      defenders: defenders - wins
    until: {taken: defenders == 0, held: attackers == 0}
    maximise: taken
    opponent_chooses: {answer: 'yes'}
    """)
    assert best(study, "taken") == Fraction(14525976389, 34828517376)


def test_the_fewest_rounds():
    study = from_yaml("""
    model: chain
    start: {score: 0}
    let: {n: choose(1..4), throw: (n)d6}
    step: {score: 'min(12, score + (throw if lowest(throw) > 1 else 0))'}
    until: {done: score == 12}
    minimise: rounds
    """)
    assert metric(sweep(study, trials=3000), "rounds") == close("2.14272")


# What a choice sees.


@pytest.mark.parametrize(
    ("let", "grid", "chance"),
    [
        ({"secret": "d6", "guess": "choose(1..6)"}, {}, 1),
        ({"guess": "choose(1..6)", "secret": "d6"}, {}, Fraction(1, 6)),
        ({"guess": "choose(1..6)"}, {"secret": "d6"}, 1),
        ({"a": "d3", "guess": "choose(1..6)", "secret": "a + d3"}, {}, Fraction(1, 3)),
        ({"secret": "d6", "guess": "choose(1..6) if d2 == 1 else 1"}, {}, Fraction(7, 12)),
        ({"secret": "d6", "guess": "choose(1, 2) if secret <= 3 else choose(4, 6..9)"}, {}, Fraction(2, 3)),
    ],
)
def test_a_choice_sees_all_above_it_and_nothing_below(let, grid, chance):
    assert best(one_roll(let, "guess == secret", grid=grid)) == chance


def test_whoever_chooses_second_sees_the_first_choice():
    study = one_roll({"mine": "choose(1, 2)", "theirs": "choose(1, 2)"}, "mine == theirs")
    assert best(study | {"opponent_chooses": {"theirs": "yes"}}) == 0
    assert best(study | {"opponent_chooses": {"mine": "yes"}}) == 1


def test_a_user_may_take_the_names():
    study = {"model": "single_roll", "define": {"choose(n, k)": "n * k"}, "let": {"choose_dice": "choose(2, d2)"}}
    assert best(study | {"measure": {"x": "choose_dice"}}) == 3


# Dice and cards, against plain recursions.

SYMBOLS = ["hit", "hit", "crit", "blank"]


@pytest.mark.parametrize(
    ("dice", "goal", "sides", "score"),
    [
        ("3d4", "c", [range(1, 5)] * 3, sum),
        ("3d4", "matches(c) == 3", [range(1, 5)] * 3, lambda hand: len(set(hand)) == 1),
        ("3d6", "count(c >= 5) == 2", [D6] * 3, lambda hand: sum(face >= 5 for face in hand) == 2),
        ("pool(d4, 2d3)", "highest(c, 2) == 5", [range(1, 5), *[range(1, 4)] * 2], lambda h: sum(sorted(h)[1:]) == 5),
        ("repeat(2, 2d2)", "c == 5", [(2, 3, 3, 4)] * 2, lambda hand: sum(hand) == 5),
        ("3d{hit:2, crit, blank}", "c.hit * c.crit", [SYMBOLS] * 3, lambda h: h.count("hit") * h.count("crit")),
    ],
)
@pytest.mark.parametrize("most", [1, 3])
def test_rerolls(dice, goal, sides, score, most):
    let = {"a": dice, "b": f"choose_reroll(a, {most})", "c": f"choose_reroll(b, {most})"}
    assert best(one_roll(let, goal)) == with_rerolls(sides, score, 2, most)


@pytest.mark.parametrize("dice", ["2d(s + 0)", "2d(t + 2 + 0)", "2d3 if s == 3 else 2d4 if s == 4 else 2d5"])
def test_dice_remember_how_they_were_rolled(dice):
    let = {"t": "d3", "s": "t + 2", "a": dice, "b": "choose_reroll(a)", "c": "choose_reroll(b)"}
    assert best(one_roll(let, "c")) == mean(with_rerolls([range(1, s + 1)] * 2, sum, 2) for s in (3, 4, 5))


def test_exploding_dice_can_be_chosen_among():
    result = sweep(one_roll({"a": "d6!!", "b": "choose_reroll(a)"}, "b"), trials=3000)
    assert metric(result, "x") == close(Fraction(4, 6) * Fraction(21, 5) + Fraction(5, 6) + Fraction(17, 10))


def test_one_cuts_and_the_other_chooses():
    let = {"p": "3d4", "cut": "choose_dice(p)", "pick": "choose(cut, without(p, cut))"}
    study = one_roll(let, "p - pick", opponent_chooses={"pick": "yes"})
    shares = ([sum(hand[i] for i in cut) for cut in subsets(hand)] for hand in product(range(1, 5), repeat=3))
    assert best(study) == mean(max(min(share, own[-1] - share) for share in own) for own in shares)


def test_cards_are_kept_and_drawn_from_those_that_are_left():
    let = {"hand": "draw(3, cards)", "kept": "choose_dice(hand)", "final": "pool(kept, draw(3 - size(kept), cards))"}
    deck = [1, 1, 2, 2, 2, 3, 4]

    def worth(hand, rest):
        kept = ([hand[i] for i in picked] for picked in subsets(hand))
        return max(mean(len({*own, *new}) == 1 for new in combinations(rest, 3 - len(own))) for own in kept)

    deals = ([deck[i] for i in (*top, *(j for j in range(7) if j not in top))] for top in combinations(range(7), 3))
    expected = mean(worth(deal[:3], deal[3:]) for deal in deals)
    assert best(one_roll(let, "matches(final) == 3", decks={"cards": deck})) == expected


def test_a_deck_carries_on_and_its_order_is_never_seen():
    study = from_yaml("""
    model: chain
    decks: {cards: [1..3 with red, 1..2 with black]}
    start: {right: 0}
    let: {seen: 'draw(1, cards)', red_next: 'choose(no, yes)', next: 'draw(1, cards)'}
    step: {right: right + (next.red == red_next)}
    until: {done: size(left(cards)) < 2}
    measure: {x: right}
    maximise: x
    """)
    orders = list(permutations([1, 1, 1, 0, 0]))
    assert best(study) == mean(sum(order[i] == (mean(order[i:]) > 0.5) for i in (1, 3)) for order in orders)


def test_shut_the_box():
    tiles = range(1, 6)
    study = {
        "model": "chain",
        "start": {f"t{n}": n for n in tiles} | {"stuck": 0},
        "let": {"roll": "2d3", "shut": f"choose_dice(only(pool({', '.join(f't{n}' for n in tiles)}) > 0))"},
        "step": {f"t{n}": f"0 if count(shut == {n}) else t{n}" for n in tiles} | {"stuck": "shut != roll"},
        "until": {"lost": "stuck", "won": " + ".join(f"t{n}" for n in tiles) + " == 0"},
        "maximise": "won",
    }

    @cache
    def chance(up):
        ways = [{up[i] for i in picked} for picked in subsets(up)]
        after = [[chance(tuple(t for t in up if t not in w)) for w in ways if sum(w) == a + b] for a, b in TWO_D3]
        return mean(max(options, default=0) for options in after) if up else 1

    assert best(study, "won") == chance(tuple(tiles))


@given(st.lists(st.integers(1, 3), max_size=4), st.integers(-1, 5), st.integers(0, 13))
def test_dice_are_offered_fewest_first_and_then_lowest(counts, fewest, most):
    dice = [face for face, count in enumerate(counts) for _ in range(count)]
    picks = dict.fromkeys(p for size in range(max(0, fewest), most + 1) for p in combinations(dice, size))
    hands = np.array([counts, counts], np.uint8).reshape(2, -1).T
    offer = hands, np.full(2, fewest), np.full(2, most)
    hand_of_way, picked = ways_to_pick(*offer, room=2 * len(picks))
    assert picked.T.tolist() == 2 * [list(map(p.count, range(len(counts)))) for p in picks]
    assert hand_of_way.tolist() == len(picks) * [0] + len(picks) * [1]
    assert not (picks and dice) or ways_to_pick(*offer, room=2 * len(picks) - 1) is None


# Games whose states never run out.


@pytest.mark.parametrize(("dice", "hot_dice"), [(5, "none"), (3, "optional")])
def test_a_turn_of_ten_thousand(dice, hot_dice):
    table = {"1": 100, "5": 50, "111": 1000, "aaa": "100 * a"}
    turn = {"model": "ten_thousand_turn", "grid": {"scoring": {"own": table}, "hand_size": dice, "hot_dice": hot_dice}}
    study = from_yaml(f"""
    model: chain
    define:
      worth(face, n): (n / 3) * (20 if face == 1 else 2 * face) + (n % 3) * (2 * (face == 1) + (face == 5))
      scores(face, n): face == 1 or face == 5 or n % 3 == 0
    start: {{fifties: 0, in_hand: {dice}, over: 0}}
    let:
      throw: (in_hand)d6
      aside: choose_dice(throw)
      counts: size(aside) > 0 and each(not scores(f, count(aside == f)) for f in faces(aside)) == 0
      total: fifties + each(worth(f, count(aside == f)) for f in faces(aside)) if counts else 0
      rest: in_hand - size(aside) if counts else 0
      bank: choose(no, yes) if counts and (rest > 0 or {int(hot_dice == "optional")}) else yes
    step: {{fifties: total, in_hand: rest if rest else {dice}, over: bank}}
    until: {{done: over}}
    measure: {{score: 50 * fifties}}
    maximise: score
    """)
    assert metric(sweep(study, trials=2000), "score") == close(metric(sweep(turn), "score"))


def one_turn(step, measure="stake"):
    return {
        "model": "chain",
        "start": {"stake": 1, "over": 0},
        "let": {"hold": "choose(no, yes)", "throw": "d6"},
        "step": {"stake": f"stake if hold else 0 if throw == 1 else {step}", "over": "hold or throw == 1"},
        "until": {"done": "over"},
        "measure": {"x": measure},
        "maximise": "x",
    }


def test_one_turn_of_pig_holds_at_twenty():
    worth = cache(lambda stake: stake if stake >= 20 else mean([0, *(worth(stake + face) for face in range(2, 7))]))
    assert best(one_turn("stake + throw")) == worth(1)


def test_a_stake_that_doubles():
    assert best(one_turn("2 * stake", "min(stake, 8)")) == 8 * Fraction(5, 6) ** 3
    assert "past the limit" in refusal(one_turn("2 * stake"))


def test_a_stake_that_grows_at_no_risk_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "ENDLESS_LEVELS", 256)
    study = one_turn("stake + throw") | {"let": {"hold": "choose(no, yes)", "throw": "2"}}
    assert "best play need never end: stake keeps growing" in refusal(study)


def test_paying_for_each_new_roll():
    study = from_yaml("""
    model: chain
    start: {purse: 0, over: 0}
    let: {roll: d20, take: 'choose(no, yes)'}
    step: {purse: purse + (roll if take else -1), over: take}
    until: {done: over}
    measure: {x: purse}
    maximise: x
    """)
    expected = max(mean(range(least, 21)) - Fraction(least - 1, 21 - least) for least in range(1, 21))
    assert metric(sweep(study, trials=2000), "x") == close(expected)


# Ties, and play that need never end.


def gambler(bets, wins="d2 == 1", **more):
    return {
        "model": "chain",
        "start": {"purse": 3},
        "let": {"bet": f"choose({bets})"},
        "step": {"purse": f"purse + (bet if {wins} else -bet)"},
        "until": {"rich": "purse >= 10", "broke": "purse <= 0"},
        **(more or {"maximise": "rich"}),
    }


def test_ties_go_to_the_first_option_that_lets_the_game_end():
    result = sweep(gambler("0..min(purse, 10 - purse)") | {"policy": True}, trials=1000)
    assert (metric(result, "rich"), metric(result, "rounds")) == (close("0.3"), close(21))
    assert set(result.policy["best"]) == {"1"}


def test_ties_among_dice_go_to_the_fewest_and_then_the_lowest():
    study = one_roll({"p": "pool(1, 2, 3, 4)", "picked": "choose_dice(p)"}, "picked >= 5")
    study["measure"] |= {"low": "lowest(picked)", "high": "highest(picked)", "n": "size(picked)"}
    assert list(sweep(study).summary["exact"]) == [1, 1, 4, 2]


def test_a_rare_chance_keeps_its_digits():
    study = gambler("1, 2", "d1000 == 1") | {"until": {"rich": "purse >= 21", "broke": "purse <= 0"}}
    odds = Fraction(999)  # bets of 2 make it a walk from 2 to 11
    assert metric(sweep(study), "rich") == close((odds**2 - 1) / (odds**11 - 1))


@pytest.mark.parametrize("goal", [{"maximise": "rich"}, {"minimise": "broke"}, {"maximise": "up"}])
def test_so_does_the_rare_failure_of_a_goal(goal):
    study = gambler("2, 1", "d1000 > 1", measure={"up": "purse > 0"}, **goal) | {"start": {"purse": 7}}
    study["let"] = {"bet": "choose(min(2, purse, 10 - purse), 1)"}
    odds = Fraction(999)
    assert metric(sweep(study), "broke") == close((odds**3 - 1) / (odds**10 - 1))


def test_a_walk_that_lasts_very_long():
    study = gambler("1, 1") | {"start": {"purse": 100}, "until": {"rich": "purse >= 400", "broke": "purse <= 0"}}
    assert metric(sweep(study | {"outputs": ["rich"]}), "rich") == close("0.25")


@pytest.mark.parametrize(
    ("study", "words"),
    [
        (gambler("0, 1", minimise="broke"), "best play need never end: from purse="),
        (gambler("0, 1", maximise="rounds"), "best play need never end"),
        (gambler("0, 1", maximise="rich", opponent_chooses={"bet": "purse == 5"}), "best play need never end"),
        (gambler("0, 0"), "it can reach purse=3, from where no ending"),
        (gambler("1..purse - 1"), "this choice can have no options"),
        (gambler("1, 2", maximise="rick"), "Did you mean 'rich'"),
        (gambler("1, 2", maximise="rich + 1"), "takes just a name"),
        (gambler("1, 2", maximise="rich", minimise="broke"), "only one goal"),
        (gambler("1, 2", title="No goal"), "'bet' is a choice, but the player has no goal"),
        (gambler("1, 2", maximise="rich", opponent_chooses={"bed": "yes"}), "Did you mean 'bet'"),
        (gambler("1, 2", maximise="rich", opponent_chooses={"bet": "d2 == 1"}), "who chooses cannot be rolled"),
        (gambler("1, d4"), "the options of a choice roll no dice"),
        (gambler(""), "this choice has no options"),
        (gambler("2..1"), "this choice can have no options"),
        (one_roll({"a": "d6"}, "a"), "the player has no choice to make"),
        (one_roll({"a": "1 + choose(1, 2)"}, "a"), "a whole entry of `let`"),
        (one_roll({"a": "d6"}, "choose(1, 2)"), "a whole entry of `let`"),
        (one_roll({"a": "repeat(2, choose(1, 2))"}, "a"), "cannot be made inside repeat"),
        (one_roll({"a": "choose(1, 2)", "b": "a + d6"}, "repeat(2, b)"), "a choice cannot be repeated"),
        (one_roll({"a": "choose_dice(2d6, 3)"}, "a"), "that many dice cannot be picked"),
        (one_roll({"a": "choose_dice(2d6 + 1)"}, "a"), "this is a total"),
        (one_roll({"a": "choose_reroll(pool(d6, 3))"}, "a"), "only dice can be rolled again"),
        (one_roll({"a": "choose_reroll(2d(d4 + 0))"}, "a"), "Give it a name of its own"),
        (one_roll({"a": "choose(0, 1)"}, "6 / a"), "divide by zero"),
        (one_roll({"a": "choose(1, 2)"}, "a given d2 == 1"), "cannot be the goal"),
        (one_roll({"a": "max(1..3, 2)"}, "a"), "a range belongs in a choice"),
        (one_roll({"a": "choose_dice(30d{1..40}kh30)"}, "run(a)"), "a fixed strategy can"),
        ({"model": "single_roll", "grid": {"dice": "d6"}, "policy": True}, "this study has none"),
        (gambler("1, 2") | {"grid": {"best": 1}, "policy": True}, "a column of the policy table"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(study, words):
    assert words in refusal(study)


@pytest.mark.parametrize(
    "seen", ["each(2 * f for f in 2d2)", "each(f for f in 2d4 if f > 2)", "repeat(2, each(f + 1 for f in 1d3))"]
)
def test_a_choice_below_an_each_sees_its_result(seen):
    assert best(one_roll({"seen": seen, "guess": "choose(0..8)"}, "guess == seen")) == 1


def test_a_choice_may_be_shared_by_a_repeat():
    assert best(one_roll({"a": "choose(1..3)", "b": "d(a)"}, "repeat(2, b, same(a)) == 4")) == Fraction(1, 3)


# Small random games, against a search over every policy.


def under(moves, policy):
    """From state 0: the chance of the first ending, and the mean rounds. And whether every state is sure to end."""
    size = len(moves)
    matrix = np.zeros((size + 2, size + 2))
    matrix[size:, size:] = np.eye(2)
    for state, pick in enumerate(policy):
        np.add.at(matrix[state], moves[state][pick], 1 / 2)
    rounds = (np.arange(size + 2) < size) * 1.0
    for _ in range(14):
        matrix, rounds = matrix @ matrix, rounds + matrix @ rounds
    return matrix[0, size], rounds[0], matrix[:size, size:].sum(axis=1).min() > 0.999


def every_policy(moves):
    return {policy: under(moves, policy) for policy in product(range(3), repeat=len(moves))}


@st.composite
def small_games(draw):
    """State × option × throw of a d2: the next state. The two past the last are the endings."""
    size = draw(st.integers(1, 4))
    two_throws = st.lists(st.integers(0, size + 1), min_size=2, max_size=2)
    return draw(st.lists(st.lists(two_throws, min_size=3, max_size=3), min_size=size, max_size=size))


def solved(moves, goal, **more):
    """None if it is refused, as it need never end."""
    study = {
        "model": "chain",
        "define": {"onward": dict(enumerate(np.ravel(moves).tolist()))},
        "start": {"at": 0},
        "let": {"pick": "choose(0..2)"},
        "step": {"at": "onward(6 * at + 2 * pick + d2 - 1)"},
        "until": {"won": f"at == {len(moves)}", "lost": f"at == {len(moves) + 1}"},
        "measure": {"purse": f"2 if at == {len(moves)} else -3"},
        "outputs": [goal],
    }
    try:
        return metric(sweep(study | more), goal)
    except ConfigError as error:
        if "never end" not in str(error):
            raise
    return None


@settings(deadline=None, max_examples=60)
@given(small_games(), st.sets(st.integers(0, 3)), st.sampled_from([max, min]))
def test_small_games_for_two(moves, theirs, aim):
    results, replies = every_policy(moves), {}
    for policy, (chance, _, _) in results.items():
        replies.setdefault(tuple(pick for at, pick in enumerate(policy) if at not in theirs), []).append(chance)
    expected = aim((min if aim is max else max)(found) for found in replies.values())
    ending = [ends for _, _, ends in results.values()]
    nobody_stalls = all(ending) or (any(ending) and all((at in theirs) == (aim is min) for at in range(len(moves))))
    test = " or ".join(f"at == {at}" for at in theirs) or "no"
    found = solved(moves, "won", opponent_chooses={"pick": test}, **{f"{aim.__name__}imise": "won"})
    assert found == pytest.approx(expected, abs=1e-10) or (found is None and not nobody_stalls)


@settings(deadline=None, max_examples=25)
@given(small_games())
def test_small_games_for_a_number(moves):
    ending = [(chance, rounds) for chance, rounds, ends in every_policy(moves).values() if ends]
    assume(ending)
    assert solved(moves, "rounds", minimise="rounds") == pytest.approx(min(rounds for _, rounds in ending))
    assert solved(moves, "purse", maximise="purse") == pytest.approx(5 * max(ending)[0] - 3, abs=1e-10)


@settings(deadline=None, max_examples=15)
@given(small_games(), st.sets(st.integers(0, 3)))
@example(
    [[[0, 4], [3, 1], [0, 5]], [[1, 2], [1, 3], [1, 3]], [[4, 0], [3, 0], [2, 4]], [[1, 5], [5, 5], [1, 3]]], {2, 3}
)
def test_a_side_that_can_force_an_end_is_not_refused_for_the_others_stalling(moves, slow):
    """One side hurries the game, and the other drags it out from the states that are `slow`."""
    replies = {}
    for policy, (_, rounds, ends) in every_policy(moves).items():
        hurrying = tuple(pick for at, pick in enumerate(policy) if at not in slow)
        replies.setdefault(hurrying, []).append(rounds if ends else np.inf)
    expected = min(map(max, replies.values()))
    assume(expected < np.inf)
    test = " or ".join(f"at == {at}" for at in slow) or "no"
    assert solved(moves, "rounds", minimise="rounds", opponent_chooses={"pick": test}) == pytest.approx(expected)
    assert solved(moves, "rounds", maximise="rounds", opponent_chooses={"pick": f"not ({test})"}) == pytest.approx(
        expected
    )


@pytest.fixture
def factored(monkeypatch):
    """The diagonal of each matrix that SuperLU is given. A 0 there can crash it, but does not every time."""
    diagonals, splu = [], evaluation.splu

    def noted(matrix, *args, **options):
        diagonals.extend(matrix.diagonal())
        return splu(matrix, *args, **options)

    monkeypatch.setattr(evaluation, "splu", noted)
    return diagonals


def test_a_policy_that_stays_put_for_ever_is_not_factored(factored):
    moves = [[[3, 1], [0, 5], [1, 0]], [[2, 4], [0, 0], [2, 1]], [[0, 5], [5, 5], [0, 4]], [[3, 3], [1, 1], [1, 1]]]
    assert solved(moves, "rounds", minimise="rounds", opponent_chooses={"pick": "at % 3 == 0"}) is None
    assert min(factored) > 0


def test_nor_is_one_that_moves_on_too_rarely_to_subtract(factored):
    rarely = " and ".join(3 * ["d1000000 == 1"])
    study = gambler("1, 1") | {"step": {"purse": f"purse + (bet if d3 == 1 else -bet) if {rarely} else purse"}}
    assert metric(sweep(study | {"outputs": ["rich"]}), "rich") == close(Fraction(2**3 - 1, 2**10 - 1))
    assert 0 not in factored


# The run's own check.


def test_the_check_finds_a_move_that_could_be_bettered(monkeypatch):
    monkeypatch.setattr(decisions.RatedOptions, "tied", property(lambda options: np.ones(len(options.moves), bool)))
    with pytest.raises(RuntimeError, match="fails its check: it can be bettered at passed="):
        sweep(LUCKY)


def test_the_check_finds_a_wrong_value_in_a_loop(monkeypatch):
    solve = induction.PolicyIteration.solve
    monkeypatch.setattr(
        induction.PolicyIteration, "solve", lambda *args: ((found := solve(*args))[0] * math.exp(1e-7), found[1])
    )
    with pytest.raises(RuntimeError, match="fails its check"):
        sweep(PIG)
