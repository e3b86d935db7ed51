"""Writes random studies, as text, that nest every form of the notation. What they mean is for `naive` to say."""

from dataclasses import dataclass, replace
from random import Random

COMPARISONS = ["==", "!=", "<", "<=", ">", ">="]
SIDES = [
    *["3", "3", "2", "F", "{0,0,2}", "{-3,5:2}", "(k + 1)", "{(k)..2, (k - 2):(k)}"],
    *["{2 with hit, 2 with crit, 1}", "{1..2 with hit, 2 hit crit}"],
]
NUMBERLESS = "{hit:2, crit, hit crit}"
# Explosions are rare on these, so that a few of them leave next to nothing out.
EXPLODING = ["d{1:150, 2:99, 3}!", "d{1:150, 2:99, 3}!!", "2d{0, 2:200}!!<=0kh", "d{1:150, 2:149, 3}!>=3ro1"]
DECKS = [
    {"1": "k", "2 with hit": 1, "2 with crit": 1, "3": 1},
    ["1..2 with hit", "crit", "crit"],
    {"0": 2, "1 with crit": 1, "2 with hit": "k"},
]


@dataclass(frozen=True)
class Writer:
    """Writes expressions that are valid at one place in a study. `depth` is how far their forms may nest."""

    random: Random
    define: dict  # gains the definitions that are made up on the way
    numbers: tuple = ("k",)
    pools: tuple = ()
    dice: tuple = ()  # the pools that can be rerolled
    variables: tuple = ()  # the die of each `each` around
    may_share: tuple = ()  # names that a `repeat` may list in `same`
    must_share: tuple = ()  # draws and choices, which it cannot make again
    may_repeat: bool = True
    may_fail: bool = False  # whether to risk a division by zero, a negative count or a missing row

    def one_of(self, *options):
        return self.random.choice(options)

    def sometimes(self, chance):
        return self.random.random() < chance

    def knowing(self, name, kind, repeatable=True):
        """Give the writer for the entries below one whose kind is "number", "pool" or "dice"."""
        return replace(
            self,
            numbers=self.numbers + (name,) * (kind == "number"),
            pools=self.pools + (name,) * (kind != "number"),
            dice=self.dice + (name,) * (kind == "dice"),
            may_share=self.may_share + (name,) * repeatable,
            must_share=self.must_share + (name,) * (not repeatable),
        )

    def value(self, depth):
        return self.pool(depth) if self.sometimes(0.35) else self.number(depth)

    def count(self, depth=0):
        if depth and self.sometimes(0.3):
            return f"(min(3, {self.number(depth - 1) if self.may_fail else f'abs({self.number(depth - 1)})'}))"
        return self.one_of("(k - 1)", "0") if self.sometimes(0.08) else self.one_of("2", "2", "3", "1", "(k)")

    # Numbers

    def number(self, depth):
        """Write an expression that is a number, never a pool."""
        if depth <= 0:
            totals = [f"({name} + 0)" for name in self.variables * 4 + self.pools]
            return self.one_of(*totals, *self.numbers * 2, "1", "2", self.one_of("0", "3", "(-1)", "yes", "off"))
        forms = [*[self.asked_of_pool] * 5, self.counted, self.counted, self.arithmetic, self.arithmetic, self.test]
        return self.one_of(*forms, self.conditional, self.extreme, self.call, self.table)(depth - 1)

    def arithmetic(self, depth):
        a, b, c = (self.value(depth) for _ in range(3))
        divisor = b if self.may_fail else self.one_of("2", "-2", "3", f"(1 + abs({b}))")
        return self.one_of(
            f"({a} {self.one_of(*'+-*')} {b})",
            f"({a} {self.one_of(*'/%')} {divisor})",
            f"({a} - {b} {self.one_of(*'+-*')} {c})",
            f"(-{a} {self.one_of(*'/%')} 2 * {b})",
        )

    def test(self, depth):
        a, b, sign = self.value(depth), self.value(depth), self.one_of(*COMPARISONS)
        return self.one_of(
            f"({a} {sign} {b})",
            f"({a} {self.one_of('>', '<=')} {self.one_of(1, 2, 3)})",
            f"(1 <= {a} < 4)",
            f"({a} {self.one_of('and', 'or')} not {b})",
            f"(not {a} {sign} 2 or {b} > 1 and d2 == 1)",
        )

    def conditional(self, depth):
        return f"({self.number(depth)} if {self.test(depth)} else {self.number(depth)})"

    def extreme(self, depth):
        return f"{self.one_of('min', 'max')}({self.value(depth)}, abs({self.value(depth)}))"

    def asked_of_pool(self, depth):
        pool, symbol = self.pool(depth), self.one_of("hit", "crit")
        match self.one_of("rank", "rank", "whole", "whole", "beats", "symbol", "numberless", "successes"):
            case "rank":
                place = f"+{self.number(depth)}" if self.may_fail else f"1 + abs({self.number(depth)})"
                return f"{self.one_of('highest', 'lowest', 'nth')}({pool}, {place})"
            case "whole":
                return f"{self.one_of('highest', 'lowest', 'matches', 'run', 'size')}({pool})"
            case "beats":
                return f"beats({pool}, {self.pool(depth)})"
            case "symbol":
                return f"(pool({self.one_of(pool, *self.variables)}).{symbol} + 0)"
            case "numberless":
                return self.one_of(f"matches({self.numberless()})", f"max(0, {self.numberless()}.{symbol})")
        return f"{self.thrown(depth)}cs{self.one_of('>=2', '<=1', '2', '>=(k)')}"

    def counted(self, depth):
        if self.variables and self.sometimes(0.5):
            return f"count(pool({self.pool(depth)}, 1, 2) {self.one_of(*COMPARISONS)} {self.one_of(*self.variables)})"
        return f"count({self.die_test(depth, rerollable=False)})"

    # Definitions

    def defined(self, parameters, body):
        name = f"f{len(self.define)}"
        self.define[name + parameters] = body
        return name

    def in_definition(self, **names):
        return Writer(self.random, self.define, may_fail=self.may_fail, **names)

    def call(self, depth):
        inside = self.in_definition(pools=("some",), numbers=("k", "extra"), may_share=("some", "extra"))
        # A `repeat` in the body would roll the arguments again, which it cannot if they hold a draw or a choice.
        body = replace(inside, may_repeat=self.may_repeat and not self.must_share).number(depth + 1)
        return f"{self.defined('(some, extra)', body)}({self.pool(depth)}, {self.number(depth)})"

    def table(self, depth):
        keys = ["..0", "1..2", "4", "otherwise"] if self.sometimes(0.5) else ["..1", "2", "3.."]
        if self.may_fail and self.sometimes(0.3):
            keys.pop()
        rows = {key: self.in_definition().value(0) for key in keys}
        return f"({self.defined('', rows)}({self.value(depth)}) + 0)"

    # Tests of each die

    def die_test(self, depth, rerollable):
        names, sign, bound = self.dice if rerollable else self.pools, self.one_of(*COMPARISONS), self.number(depth)
        if names and self.sometimes(0.6):
            name = self.one_of(*names)
            names_the_pool = self.one_of(f"{name} {sign} +{bound}", f"{name} == 1", f"{name}.crit")
            clauses = self.random.sample([names_the_pool, self.about_die(name)], 2)
            return self.one_of(" or ", " and ", " or not ", " and not ").join(clauses)
        pool = self.pool(depth, rerollable)
        return self.one_of(
            f"{pool} {sign} +{bound}",
            f"{pool} {sign} {self.one_of('2', 'd3')}",
            f"1 <= pool({pool}) < +{bound}",
            f"pool({pool}).hit {sign} +{bound}",
        )

    def about_die(self, name):
        """Write a test in which a pool's name stands for each die, and perhaps also for the whole pool."""
        sign = self.one_of(*COMPARISONS)
        match self.one_of("plain", "call", "definition", "whole pool"):
            case "plain":
                return self.one_of(f"{name} {sign} 2", f"{name}.hit", f"{name} % 2 == 0", f"2 {sign} {name}")
            case "call":
                return self.one_of(f"abs({name} - 2) {sign} 1", f"max({name}, k) {sign} 2", f"min(2, {name}) {sign} k")
            case "definition":
                body = self.one_of(f"face {sign} 2", f"abs(face - k) {sign} 1", "face > 1 and face != k + 1")
                return f"{self.defined('(face)', body)}({name})"
        whole = self.one_of(f"highest({name})", f"size({name})", f"{name} / max(1, size({name}))", f"{name} - 2")
        whole = self.one_of(whole, whole, f"{name}.hit + 1")
        return self.one_of(f"{name} {sign} {whole}", f"{whole} {sign} {name}", f"abs({name} - lowest({name})) {sign} 1")

    # Pools

    def thrown(self, depth=0):
        reroll = self.one_of("", "", "", "ro<=1", "rr1", "ro>=(k)")
        keeps = [self.one_of("kh", "kl", "dh", "dl") + self.count(depth), self.one_of("kh", "kl", "dh1dl", "kl2kh1")]
        modifiers = [reroll, self.one_of(*[""] * 5, *keeps)]
        self.random.shuffle(modifiers)
        return f"{self.count(depth)}d{self.one_of(*SIDES)}{''.join(modifiers)}"

    def pool(self, depth, rerollable=False):
        names = self.dice if rerollable else self.pools
        if depth <= 0:
            return self.one_of(*names) if names and self.sometimes(0.8) else self.thrown()
        depth -= 1
        first, second = self.pool(depth, rerollable), self.pool(depth, rerollable)
        kinds = ["thrown", "join", "if", "reroll", "only", "end", "without", "filter"]
        kinds += ["repeat"] * 3 * self.may_repeat + ["each", "each", "sets", "faces"] * (not rerollable)
        match self.one_of(*kinds):
            case "join":
                return f"pool({first}, {second if rerollable or self.sometimes(0.5) else self.number(depth)})"
            case "if":
                return f"({first} if {self.number(depth)} else {second})"
            case "reroll":
                return f"reroll({self.die_test(depth, rerollable=True)}{self.one_of('', ', ' + self.count())})"
            case "only":
                return f"only({self.die_test(depth, rerollable)})"
            case "end":
                return f"{self.one_of('top', 'bottom')}({first}, {self.count(depth)})"
            case "without":
                return f"without({first}, {self.pool(depth)})"
            case "repeat":
                return self.repeated(depth)
            case "each" | "filter" as kind:
                return self.each(first, depth, only_filters=kind == "filter")
            case "sets":
                return f"sets({self.one_of(first, first, self.numberless())})"
            case "faces":
                return f"faces({first}, {second})"
        return self.thrown(depth + 1)

    def repeated(self, depth):
        shared = [*self.must_share, *(name for name in self.may_share if self.sometimes(0.25))]
        same = f", same({', '.join(shared)})" if shared else ""
        return f"repeat({self.count(depth)}, {self.value(depth)}{same})"

    def each(self, pool, depth, only_filters):
        variable = f"x{len(self.variables)}"
        inside = replace(self, variables=(*self.variables, variable))
        test = f" if {inside.number(depth)}" if only_filters or self.sometimes(0.4) else ""
        return f"each({variable if only_filters else inside.value(depth)} for {variable} in {pool}{test})"

    def numberless(self):
        """Write a pool with no numbers, whose dice are equal when their symbols are."""
        first, second = (f"{self.one_of(2, 3, 1)}d{NUMBERLESS}" for _ in range(2))
        forms = [f"without({first}, {second})", f"faces({first})", f"reroll({first}.crit == 1, 1)"]
        return self.one_of(first, *forms, f"repeat(2, {first})")

    # Draws and choices

    def drawn(self):
        """Write an entry that draws, often in just one branch of an `if`, `and` or `or`. Give its kind too."""
        first, second = (f"draw({self.one_of('1', '1', '1', '2', 'k', self.count(1))}, deck)" for _ in range(2))
        test = self.one_of(self.test(0), "d2 == 1", f"{second} >= 2")
        good, other = f"{first} {self.one_of('>= 2', '== 1', '< 2')}", self.test(0)
        return self.one_of(
            (first, "pool"),
            (f"{first} if {test} else {second}", "pool"),
            (f"pool({first}, {second})", "pool"),
            (f"{test} or {good}", "number"),
            (f"{test} and {good}", "number"),
            (f"{test} {self.one_of('or', 'and')} {other} {self.one_of('or', 'and')} {good}", "number"),
            (f"not ({test} or {good}) or {second}.hit", "number"),
            (f"{self.number(0)} if {test} else ({other} {self.one_of('or', 'and')} {good})", "number"),
            (f"highest({first}) - size(left(deck)) + {second}", "number"),
        )

    def chosen(self):
        """Write an entry that is a choice, or has one in a branch. Give its kind too."""
        forms = ["choose(no, yes)", "choose(0..k)", f"choose({self.one_of(*self.numbers)}, 2, -1)"]
        choices = [(self.one_of(*forms), "number", self.one_of("0", "1", "choose(1, 0)"))]
        for pool in self.pools[-2:]:
            sizes = self.one_of("", f", min(1, size({pool}))", f", 0..min(k, size({pool}))")
            choices.append((f"choose_dice({pool}{sizes})", "pool", pool))
        for pool in self.dice[-2:]:
            choices.append((f"choose_reroll({pool}{self.one_of('', ', 1', ', k')})", "dice", pool))
        choice, kind, otherwise = self.one_of(choices[0], *choices)
        return (f"{choice} if {self.test(0)} else {otherwise}" if self.sometimes(0.3) else choice), kind


class Draft:
    """A study as it is being written."""

    def __init__(self, seed, model):
        self.study = {"model": model, "grid": {"k": [1, 2]}, "define": {}, "fractions": True}
        self.study["let"] = {"symbols": "size(1d{hit, crit}) * 0"}  # so that every rule may ask about these two
        self.writer = Writer(Random(seed), self.study["define"])
        self.choices = []

    def let(self, text, kind, repeatable=True):
        name = f"{kind}_{len(self.study['let'])}"
        self.study["let"][name] = text
        self.writer = self.writer.knowing(name, kind, repeatable)
        return name

    def add_axis_with_dice(self):
        if self.writer.sometimes(0.5):
            self.study["grid"] |= {"k": [2], "weapon": {"knife": "d2", "axe": self.writer.one_of("2d2", "d(k + 1)")}}
            self.writer = self.writer.knowing("weapon", "dice")
        else:
            profiles = {"knife": {"damage": "d2", "bonus": 1}, "axe": {"damage": "d3 - 1"}}
            self.study["grid"] |= {"k": [2], "weapon": profiles}
            self.writer = replace(self.writer, numbers=(*self.writer.numbers, "(weapon.damage + weapon.bonus)"))

    def add_deck(self):
        self.study["decks"] = {"deck": self.writer.one_of(*DECKS)}

    def add_draw(self):
        return self.let(*self.writer.drawn(), repeatable=False)

    def add_choice(self):
        self.choices.append(self.let(*self.writer.chosen(), repeatable=False))
        return self.choices[-1]

    def add_goal(self, *goals):
        writer = self.writer
        self.study[writer.one_of("maximise", "maximise", "minimise")] = writer.one_of(*goals)
        if writer.sometimes(0.4):
            test = writer.one_of("yes", "k == 2", *(f"{name} > 0" for name in self.study.get("start", ())))
            self.study["opponent_chooses"] = {writer.one_of(*self.choices): test}

    def add_measures(self, writer, depth):
        main = writer.value(depth)
        while not any(name in main for name in self.study["let"]):  # else it is most often a constant
            main = writer.value(depth)
        self.study["measure"] = {"x": f"0 + {main}", "y": f"{writer.value(1)} + {writer.value(0)}"}
        if writer.sometimes(0.3):
            self.study["measure"]["z"] = f"x + {writer.value(0)} given {writer.test(0)}"
        if writer.sometimes(0.3):
            self.study["outcomes"] = {"low": "x < y", "odd": writer.test(0), "other": "otherwise"}


def single_roll(seed):
    """Write some named rolls, and measures that may use each many times."""
    draft = Draft(seed, "single_roll")
    if draft.writer.sometimes(0.25):
        draft.add_axis_with_dice()
    draft.let(f"{draft.writer.one_of('2', '3', '(k + 1)')}d{draft.writer.one_of(*SIDES)}", "dice")
    if draft.writer.sometimes(0.15):
        exploding = draft.writer.one_of(*EXPLODING)
        draft.let(draft.writer.one_of(f"{exploding} + 0", f"size({exploding})", f"count({exploding} >= 2)"), "number")
    elif draft.writer.sometimes(0.5):
        draft.let(draft.writer.number(1), "number")
    if draft.writer.sometimes(0.6):
        draft.let(draft.writer.pool(draft.writer.one_of(1, 2)), "pool")
    draft.add_measures(replace(draft.writer, may_fail=draft.writer.sometimes(0.3)), draft.writer.one_of(2, 2, 3))
    return draft.study


def cards(seed):
    """Write draws that depend on one another, and measures of them and of what is left."""
    draft = Draft(seed, "single_roll")
    draft.add_deck()
    for _ in range(draft.writer.one_of(2, 2, 3)):
        draft.add_draw()
    rest = draft.let("left(deck)", "pool", repeatable=False)
    draft.add_measures(draft.writer, draft.writer.one_of(1, 2, 3))
    draft.study["measure"]["still_there"] = f"0 + {rest}"
    return draft.study


def choices(seed):
    """Write a single roll in which choices stand between rolls and draws."""
    draft = Draft(seed, "single_roll")
    has_deck = draft.writer.sometimes(0.5)
    if has_deck:
        draft.add_deck()
        draft.add_draw()
    else:
        draft.let(f"{draft.writer.one_of('2', '(k)')}d{draft.writer.one_of(*SIDES)}", "dice")
    for _ in range(draft.writer.one_of(1, 1, 2)):
        draft.add_choice()
        if draft.writer.sometimes(0.6):
            draft.add_draw() if has_deck else draft.let(f"d2 + {draft.writer.number(1)}", "number")
    draft.add_measures(draft.writer, 1)
    picked = " + ".join(draft.choices)
    draft.study["measure"]["score"] = f"({picked} + {draft.writer.value(0)}) % 3 + {draft.writer.number(1)}"
    draft.add_goal("score")
    return draft.study


def chain(seed, with_choices=False):
    """Write a chain with a `score` and a `clock`, either of which may go back as well as on."""
    draft = Draft(seed, "chain")
    one_of, sometimes, study = draft.writer.one_of, draft.writer.sometimes, draft.study
    study["start"] = {
        "score": one_of("0", "1", "k", "d2"),
        "clock": one_of("0", "0", "score % 2", "repeat(2, score) % 2"),
    }
    of_state = draft.writer = replace(draft.writer, numbers=("k", "score", "clock"))
    if sometimes(0.2):
        draft.add_axis_with_dice()
    if sometimes(0.5):
        draft.add_deck()
        last = draft.add_draw()
    else:
        last = draft.let(f"{one_of('1', '2', '(k)', '(1 + clock)')}d{one_of(*SIDES)}", "dice")
    if with_choices:
        last = draft.add_choice()
    if sometimes(0.4):
        draft.add_draw() if "decks" in study else draft.let(draft.writer.number(1), "number")

    writer = draft.writer
    ticks = ["clock + 1", "clock + 1", "clock + (d2 == 1)", "max(0, clock + d3 - 2)"]
    ticks.append(f"clock + ({writer.test(0)} or d3 == 1)" if with_choices else f"clock + {writer.test(0)}")
    gain = f"{last} {one_of(*'+-')} {writer.value(one_of(0, 1, 1))}"
    score = one_of(f"(score + {gain}) % 4", f"max(0, min(3, score + {gain}))")
    study["step"] = {"score": score, "clock": one_of(*ticks)}
    study["until"] = {"won": "score == 3", "late": "clock >= 2"}
    study["measure"] = {"x": "score + 2 * clock", "y": "score given clock > 0"}
    if sometimes(0.3):
        study["outcomes"] = {"ahead": "score > clock", "behind": "otherwise"}
    if "decks" in study:
        study["measure"]["still_there"] = one_of("0 + left(deck)", "size(left(deck))", "left(deck).hit")
        if sometimes(0.3):
            study["until"]["spent"] = "size(left(deck)) <= 1"
        if sometimes(0.6):
            study["reshuffle"] = {"deck": one_of(writer.test(0), "size(left(deck)) < 3", f"{last} >= 1", "score > 0")}
    elif sometimes(0.3):
        study["measure"]["z"] = f"0 + {of_state.number(1)}"
    if with_choices:
        draft.add_goal("won", "won", "x", "rounds")
    return study


def chain_with_choices(seed):
    return chain(seed, with_choices=True)
