"""Writes random chains whose rounds are lines, with teams, piles, generators and choices."""

from dataclasses import dataclass, replace
from random import Random

from language.random_games import SHEETS, GameWriter
from language.random_rules import COMPARISONS

PARTIES = [
    {"Knight": {"hp": 2, "guard": 1, "bite": "d2", "kind": "large", "weight": "1/2"}, "Scout": {"hp": "k", "bite": 1}},
    {"Knight": {"from": "heroes('Knight', k)", "hp": "d2"}},
    {"Scout": "heroes('Scout', 2)", "Knight": {"from": "foe", "hp": 3, "copies": "k - 1", "guard": "weapon"}},
    {"Knight": {"hp": 2, "bite": "2d2", "copies": 2, "weight": 1.5}},
]
FOES = [
    {"Moth": {"from": "ranked(1)", "copies": "k", "hp": 1}},
    {"Rat": {"copies": 2, "hp": "d2", "guard": 1, "bite": "d2 - 1", "kind": "small", "weight": 2}},
    {"Rat": {"copies": 3, "hp": 2, "guard": "k", "bite": 1, "kind": "small", "weight": 0.5}},
    {"Ox": {"from": "beasts('Ox')", "hp": 2}, "Rat": {"copies": "k", "hp": 2, "guard": -1, "kind": "small"}},
    "beasts",
]
# Each is a deck, and some pools of its kind of card.
NUMBERED = [
    (["1..3"], ["{2}", "{1..2}", "{0:(k), 4}", "d2", "1", "2d2", "(score % 2)", "{(k)}"]),
    ({"1 with hit": "k", "2 with crit": 1, "2": 1}, ["{2 with hit}", "{1, 2 with crit}", "d{1 with hit, 2}", "2"]),
]
NUMBERLESS = [({"hit": 2, "crit": "k"}, ["{hit}", "{crit:(k - 1), hit crit}", "d{hit, crit:2}", "{miss:(score % 2)}"])]


@dataclass(frozen=True)
class RoundWriter(GameWriter):
    """Writes lines. Each method that writes one gives its text, and the writer for the lines after it."""

    study: dict | None = None
    has_teams: bool = False
    cards: tuple = ()  # pools of the deck's kind of card, if there is a deck
    hands: tuple = ()  # the names that hold such cards
    has_own_piles: bool = False  # whether some members have a `bag`
    numbered: bool = True  # whether those cards have numbers
    members: tuple = ()
    lasting: tuple = ()  # the names of `start`, and the fields, that hold no number: each with its kind
    locals: tuple = ()  # the numbers that a line may change
    choices: list | None = None  # gains the name that each choice sets; None if there are to be none
    taken: list | None = None  # gains each name that is made up

    def fresh(self, stem):
        self.taken.append(name := f"{stem}{len(self.taken)}")
        return name

    def number(self, depth):
        forms = [self.generated] * (depth > 0)
        forms += [self.of_member] * 2 * self.has_teams + [self.of_cards] * 2 * bool(self.cards)
        return self.one_of(*forms)(max(0, depth - 1)) if forms and self.sometimes(0.5) else super().number(depth)

    def small(self):
        """Write a number with few values, which may be rolled."""
        return self.one_of(self.number(0), self.number(0), self.number(0), "d2", "(0 + weapon)", self.number(1))

    def condition(self):
        a, b = self.number(0), self.number(0)
        return self.one_of(f"{a} {self.one_of(*COMPARISONS)} {b}", f"{self.small()} > 1", f"{a} % 2", "d2 == 1")

    # Loops and generators

    def source(self, kind, rolled):
        if kind == "members":
            either = f"({self.one_of('party', 'foes')} if score % 2 else {self.one_of('foes', 'party + foes')})"
            return self.one_of("party", "foes", "foes", "party + foes", "foes + party", either)
        if kind == "cards":
            return self.one_of(*self.hands, *self.hands, *self.cards[:2])
        if kind == "dice":
            return self.one_of(*self.pools, "{1, 2:2}", *["2d2", "weapon", "2d{1 with hit, 2}"] * rolled)
        fixed = ["1..2", "1..k", "k..1", "0..k", "-1..0", "1..score % 3", "score % 2..2", "1..min(2, rounds + 1)"]
        return self.one_of(*fixed, *["1..d2", "d2..d3"] * rolled)

    def loop(self, kind=None, rolled=True):
        """Write what follows `for`. Give the variable, that text, and the writer inside."""
        kinds = ["numbers", "dice", *["members"] * 4 * self.has_teams, *["cards"] * 3 * bool(self.cards)]
        kind, name = kind or self.one_of(*kinds), self.fresh("x")
        into = {"members": "members", "numbers": "numbers", "dice": "variables"}.get(kind, "hands")
        inside = replace(self, **{into: (*getattr(self, into), name, name, name)})
        of_cards = [f"{name}.hit", f"-{name}.crit", *[f"{name} % 2", f"2 - {name}"] * self.numbered]
        of_members = [f"{name}.hp", f"-{name}.hp", f"{name}.hp % 2", f"{name}.team == 'foes'"]
        of_members += [f"{name} != {other}" for other in self.members] + [f"{name}.bite"] * rolled
        own = {"members": of_members, "cards": of_cards}.get(kind, [f"{name} % 2", f"2 - {name}", f"{name} > score"])
        text = f"{name} in {self.source(kind, rolled)}"
        if self.sometimes(0.55):
            text += f" if {inside.condition() if rolled and self.sometimes(0.25) else self.one_of(*own)}"
        if self.sometimes(0.35) and (rolled or kind == "members"):  # of equally good dice, the lowest is chosen
            text += f" by {inside.small() if rolled and self.sometimes(0.25) else self.one_of(*own)}"
        return name, text, inside

    def generated(self, depth):
        _, loop, inside = self.loop()
        function = self.one_of("any", "all", "sum", "sum", "min", "max", "first", "pick", "each", "fraction")
        if function == "fraction":
            return f"floor({self.one_of('sum', 'max', 'first')}({inside.number(0)} * 0.5 for {loop}) * 3)"
        body = inside.condition() if function in ("any", "all") else inside.number(depth)
        generator = f"{function}({body} for {loop})"
        return f"{self.one_of('highest', 'size')}({generator})" if function == "each" else f"({generator} + 0)"

    def one_from(self, kind, function=None):
        name, loop, _ = self.loop(kind, rolled=function != "choose")
        return f"{function or self.one_of('first', 'pick')}({name} for {loop})"

    # Members

    def member(self, depth):
        if self.members and self.sometimes(0.75):
            return self.one_of(*self.members)
        if depth > 0 and self.sometimes(0.25):
            return f"({self.member(0)} if {self.condition()} else {self.member(depth - 1)})"
        return self.one_from("members") if depth > 0 else "party('Knight')"

    def of_member(self, depth):
        member, other, sign = self.member(depth), self.member(depth), self.one_of("==", "!=")
        if self.sometimes(0.6):
            return f"({member}.{self.one_of('hp', 'hp', 'hp', 'guard', 'bite')} + 0)"
        if self.sometimes(0.2):
            body = self.one_of("a.hp - b.bite", "highest(repeat(2, a.bite + b.hp))", "a.guard if a == b else b.hp")
            return f"({self.defined('(a, b)', body)}({member}, {other}) + 0)"
        return self.one_of(
            f"({member} {sign} {other})",
            f"({member}.team {sign} {self.one_of(f'{other}.team', repr('Party'))})",
            f"({member}.name {sign} {self.one_of(f'{other}.name', repr('knight'))})",
            f"({member}.kind {sign} {self.one_of('favourite', repr('small'))})",
            f"(2 if {member} else 1)",
            f"(not {member})",
            f"ceil({member}.weight * 3)",
        )

    # Cards

    def of_cards(self, _depth):
        hand = self.one_of(*self.hands)
        forms = [f"size({hand})", f"({hand}.hit + 0)", f"({hand}.crit + 0)", f"matches({hand})"]
        return self.one_of(*forms, *[f"({hand} + 0)", f"highest({hand})", f"count(pool({hand}) >= 2)"] * self.numbered)

    def some_cards(self):
        count, deck = self.one_of("1", "1", "2", "k", "d2", "score % 2"), self.one_of("deck", "deck", "hand", "discard")
        drawn = f"draw({count}, {deck})"
        match self.one_of("draw", "draw", "draw", "listed", "name", "one", "worked out"):
            case "draw":
                return drawn
            case "listed":
                return self.one_of(*self.cards)
            case "name":
                return self.one_of(*self.hands)
            case "one":
                return self.one_from("cards")
        a, b, (name, loop, _) = self.one_of(*self.hands), self.one_of(*self.hands), self.loop("cards")
        forms = [f"without({a}, {b})", f"pool({a}, {drawn})", f"only({a}.hit)", f"each({name} for {loop})"]
        return self.one_of(*forms, f"{drawn} if {self.condition()} else {{}}", *[f"top({a}, 1)"] * self.numbered)

    # Lines

    def block(self, count, depth):
        lines, writer = [], self
        for _ in range(count):
            forms = [writer.set_score, writer.set_score, writer.set_local, writer.set_local]
            forms += [writer.set_field] * 3 * self.has_teams + [writer.move_cards] * 5 * bool(self.cards)
            forms += [writer.set_lasting] * 4 * bool(self.lasting)
            forms += [writer.choice] * 3 * (self.choices is not None and len(self.choices) < 2)
            nested = [writer.branch, writer.for_each, writer.for_each]
            form = self.one_of(*nested) if depth and self.sometimes(0.45) else self.one_of(*forms)
            text, writer = form(depth - 1) if form in nested else form()
            lines += text.splitlines()
        return lines, writer

    def under(self, head, depth, last=()):
        lines = [*self.block(self.one_of(1, 1, 2), depth)[0], *last]
        if self.sometimes(0.12):
            lines += self.one_of(["stop"], [f"if {self.condition()}: stop"], [f"if {self.condition()}: stop"])
        if len(lines) == 1 and not lines[0].startswith(("if ", "for ")) and self.sometimes(0.5):
            return f"{head}: {lines[0]}"
        return "\n".join([f"{head}:  # a comment", *(f"  {line}" for line in lines)])

    def branch(self, depth):
        heads = [f"if {self.condition()}", *[f"elif {self.condition()}"] * self.sometimes(0.3)]
        if self.sometimes(0.5):
            return "\n".join(self.under(head, depth) for head in heads), self
        name, kind = self.fresh("v"), self.kind_of_local()
        branches = [self.under(head, depth, [f"{name} = {self.local(kind)}"]) for head in (*heads, "else")]
        return "\n".join([*branches, self.reading(name, kind)]), self.holding(name, kind)

    def for_each(self, depth):
        if self.sometimes(0.08):
            name, source = self.fresh("x"), self.one_of("1..10", "1..9 + k", "score % 2..11", "1..8 + d2")
            inside = replace(self, numbers=(*self.numbers, name))
            return inside.under(f"for {name} in {source} if {name} % 5 == 0", 0, [inside.reading(name, "locals")]), self
        name, loop, inside = self.loop()
        kind = next((kind for kind in ("members", "hands") if name in getattr(inside, kind)), "locals")
        return inside.under(f"for {loop}", depth, [inside.reading(name, kind)] * self.sometimes(0.6)), self

    def changing(self, target):
        amount = self.small()
        if "rounds" not in self.study["until"]["late"]:  # the states must run out
            return f"{target} = ({target} + {amount}) % 3"
        return self.one_of(
            f"{target} {self.one_of('+=', '-=', '+=', '-=', '=')} {amount}", f"{target} = max(-1, {target} - {amount})"
        )

    def set_score(self):
        return self.changing(self.one_of("score", "score", *self.locals)), self

    def set_field(self):
        member = self.one_of(*self.members, *self.members, "party('Knight')")
        return self.changing(f"{member}.{self.one_of('hp', 'hp', 'hp', 'hp', 'guard')}"), self

    def set_lasting(self):
        name, kind = self.one_of(*self.lasting)
        target, read = (f"{self.member(0)}{name}" if name[0] == "." else name for _ in range(2))
        value = "nobody" if kind == "members" and self.sometimes(0.1) else self.local(kind)
        lines = [self.reading(read, kind), f"{target} = {value}"]
        if kind == "members":
            lines += [self.one_of(self.changing(f"{read}.hp"), f"score = (score + ({read} == {self.member(0)})) % 5")]
        return "\n".join(self.random.sample(lines, len(lines))), self

    def kind_of_local(self):
        kinds = ["locals", "locals", "dice", "pools", "rows", "kinds", "fractions"]
        return self.one_of(*kinds, *["members"] * 6 * self.has_teams, *["hands"] * 4 * bool(self.cards))

    def local(self, kind):
        return {
            "locals": self.small,
            "dice": lambda: self.one_of("2d2", "weapon", "(k)d{1, 2 with hit}", "foe.bite if 0 else d3"),
            "pools": lambda: self.one_of(self.pool(1), self.one_from("dice"), f"repeat(2, {self.small()})"),
            "rows": lambda: self.row(1),
            "kinds": lambda: self.kind(0),
            "fractions": lambda: self.fraction(0, exact=False),
            "members": lambda: replace(self, members=self.members * self.sometimes(0.3)).member(1),
            "hands": self.some_cards,
        }[kind]()

    def holding(self, name, kind):
        also = {"locals": ["numbers"], "dice": ["pools"]}.get(kind, [])
        return replace(self, **{names: (*getattr(self, names), name, name) for names in (kind, *also)})

    def set_local(self):
        name, kind = self.fresh("v"), self.kind_of_local()
        if (earlier := [one for one in getattr(self, kind) if one[0] == "v"]) and self.sometimes(0.4):
            name = self.one_of(*earlier)
        if kind == "pools" and name in self.dice:
            kind = "dice"
        after = self.holding(name, kind)
        return f"{name} = {self.local(kind)}\n{after.reading(name, kind)}", after

    def reading(self, name, kind):
        """Write a line that lets a name, and the order of such lines, show in the score."""
        forms = {
            "rows": [f"{name}.guard", f"{name}.bite"],
            "kinds": [f"({name} == 'small')"],
            "fractions": [f"floor(4 * {name})"],
            "members": [f"{name}.hp", f"({name}.team == 'foes')", f"{name}.guard"],
            "hands": [f"size({name})", f"{name}.hit", f"matches({name})", *[name] * self.numbered],
        }
        return f"score = (2 * score + {self.one_of(*forms.get(kind, [name]))}) % 5"

    def move_cards(self):
        if self.has_own_piles and self.sometimes(0.7):
            return self.move_own_cards()
        pile, other = self.random.sample(["deck", "hand", "discard"], 2)
        name, moved = self.fresh("v"), f"draw({self.one_of('1', '2', 'k')}, {other})"
        forms = [f"{pile} += {moved}", "hand += draw(1, deck)", f"{pile} += {other}\n{other} = {{}}"]
        forms += [f"{name} = {self.some_cards()}\nhand -= {name}", f"{pile} -= {self.one_of(*self.cards, other)}"]
        if "rounds" in self.study["until"]["late"]:
            forms += [f"{pile} {self.one_of('=', '+=')} {self.some_cards()}"] * 3
        return self.one_of(*forms), self

    def move_own_cards(self):
        name, count = self.fresh("v"), self.one_of("1", "1", "2", "d2")
        bag, other = (f"{self.one_of(name, name, self.member(0))}.bag" for _ in range(2))
        forms = [
            f"{bag} += draw({count}, {self.one_of('deck', other)})",
            f"hand += draw({count}, {self.member(1)}.bag)",
        ]
        forms += [f"hand += {bag}\n{bag} = {{}}", f"{bag} -= {self.one_of(*self.cards, other)}"]
        forms += [f"{bag} {self.one_of('=', '+=')} {self.some_cards()}"] * 2 * ("rounds" in self.study["until"]["late"])
        lines = [f"{name} = {self.member(1)}", self.one_of(*forms), self.reading(other, "hands")]
        return "\n".join(lines), replace(self.holding(name, "members"), hands=(*self.hands, bag))

    def choice(self):
        name = self.fresh("v")
        forms = [("locals", "choose(no, yes)"), ("locals", "choose(0..k)"), ("locals", "choose(x for x in 1..3 by -x)")]
        if self.lasting:
            forms += [("kinds", "choose('Large', favourite)"), ("rows", "choose(ranked(3), foe, heroes('Scout', k))")]
        forms += [("dice", f"choose_reroll({pool})") for pool in self.dice[-2:]]
        forms += [("pools", f"choose_dice({pool}, 0..1)") for pool in self.pools[-1:]]
        forms += [("members", self.one_from("members", "choose"))] * 5 if self.has_teams else []
        if self.cards:
            forms += [("hands", "choose_dice(hand)"), ("hands", "choose_dice(deck, min(1, size(deck)))")]
            forms += [("hands", "choose(x for x in hand) if size(hand) else {}")] * 2
        kind, text = self.one_of(*forms)
        if self.sometimes(0.25):
            text = f"({text}) if {self.condition()} else {self.local(kind)}"
        self.choices.append(name)
        after = self.holding(name, kind)
        use = {"members": after.changing(f"{name}.hp"), "hands": f"hand -= {name}\nscore = (score + {name}.hit) % 3"}
        use |= {own: after.reading(name, own) for own in ("kinds", "rows")}
        return f"{name} = {text}\n{use.get(kind, f'score = (score + {name} + d2) % 3')}", after


def _with_lasting(writer, study):
    """Let the state hold a word, a row or a member. A line that is never reached says what each field holds."""
    starts = {"kinds": ["favourite", "'large'", "beasts('Ox').kind"], "rows": ["foe", "ranked(d2)"]}
    starts |= {"members": ["nobody", "party('Knight')", "pick(m for m in foes)"]} if writer.has_teams else {}
    kind = writer.one_of(*starts)
    study["start"]["held"] = writer.one_of(*starts[kind])
    writer = replace(writer, lasting=(("held", kind),), **{kind: (*getattr(writer, kind), "held")})
    if not writer.has_teams:
        return writer, []
    field, kind = writer.one_of((".kind", "kinds"), (".mood", "kinds"), (".mark", "members"), (".pet", "rows"))
    line = f"if score == 99: party('Knight'){field} = {starts[kind][1]}"
    return replace(writer, lasting=(*writer.lasting, (field, kind), (field, kind))), [line]


def _chain(seed, teams=False, piles=False, choices=False, lasting=False, own_piles=False):
    random = Random(seed)
    constants = {"third": "1/3", "favourite": "Small", "foe": "ranked(k)"}
    study = {"model": "chain", "grid": {"k": random.choice([[2], [1, 2]])}, "define": {}, "fractions": True}
    study |= {"sheets": SHEETS, "constants": constants}
    writer = RoundWriter(random, study["define"], ("k", "score", "score"), rows=("foe",), study=study, taken=[])
    one_of, sometimes = writer.one_of, writer.sometimes
    if sometimes(0.5):
        study["grid"]["weapon"] = {"axe": one_of("d2", "(k)d2")}
    else:
        constants["weapon"] = "d2"
    # Its last term lets every rule ask about these two symbols.
    study["start"] = {"score": f"{one_of('1', 'k', 'd2', 'd2')} + 0 * size({{hit, crit}})"}
    study["until"] = {"late": one_of("rounds == 1", "rounds == 2", "rounds == 2", "clock >= 1")}
    study["measure"] = {"x": "score"}
    if teams:
        study["teams"] = {"party": one_of(*PARTIES), "foes": one_of(*FOES)}
        writer = replace(writer, has_teams=True)
        study["measure"]["x"] = "score + " + one_of(
            "sum(m.hp for m in foes) - 2 * party('Knight').hp",
            "sum(m.hp * m.hp for m in party + foes)",
            "first(m.hp for m in foes) + 3 * max(m.guard + m.hp for m in party)",
        )
        if sometimes(0.4):
            study["until"]["won"] = one_of("all", "any") + "(m.hp < 0 for m in foes)"
    if piles:
        deck, cards = one_of(*NUMBERED, *NUMBERLESS)
        study |= {"decks": {"deck": deck}, "piles": ["hand", "discard"]}
        numbered = (deck, cards) in NUMBERED
        writer = replace(writer, cards=tuple(cards), hands=("deck", "hand", "hand", "discard"), numbered=numbered)
        study["measure"]["x"] += f" + 2 * {writer.of_cards(0)} - {writer.of_cards(0)}"
        study["measure"]["y"] = writer.of_cards(0)
    if own_piles:
        study["piles"] += one_of(["party.bag"], ["party.bag", "foes.bag"])
        study["measure"]["z"] = "sum(size(m.bag) * (1 + m.bag.hit) for m in party + foes)"
        writer = replace(writer, has_own_piles=True)
    writer, lines = _with_lasting(writer, study) if lasting else (writer, [])
    writer = replace(writer, choices=[] if choices else None)
    if sometimes(0.3):
        study["setup"] = "\n".join(writer.block(one_of(1, 2), 1)[0]) + "\n"

    lines += ["party('Knight').bag += draw(1, deck)"] * own_piles
    lines += ["party('Knight').hp += 0"] * ("won" in study["until"])  # `until` can test it only if it is state
    if "clock" in study["until"]["late"]:
        study["start"]["clock"] = "0"
        lines.append("clock += d2 - 1")
    else:
        writer = replace(writer, numbers=(*writer.numbers, "rounds"))
    if sometimes(0.25):
        lines.append("gain = d2 + score")
        writer = writer.holding("gain", "locals")
        study["totals"] = {"gained": one_of("gain", "gain - score")}
    more, writer = writer.block(one_of(2, 3, 3), 2)
    lines += more
    if choices and not any(line[0] == "v" and "choose" in line for line in lines):  # one in a loop may never be met
        lines += writer.choice()[0].splitlines()
    study["round"] = "\n".join([*lines, f"score = (score + {writer.number(1)}) % 5"]) + "\n"
    if choices:
        study[one_of("maximise", "minimise")] = one_of("x", "x", *study.get("totals", ()))
        study["measure"]["also"] = "score % 2"  # it shows how ties are broken
        if sometimes(0.35):
            study["opponent_chooses"] = {one_of(*writer.choices): one_of("yes", "score % 2 == 0")}
    return _without_idle_definitions(study)


def _without_idle_definitions(study):
    """Most of those that were made up on the way were then not used."""
    text, used = str(study | {"define": {}}), {}
    for head, body in reversed(study["define"].items()):
        if f"{head.partition('(')[0]}(" in text:
            text, used = text + str(body), {head: body} | used
    return study | {"define": used}


def lines(seed):
    return _chain(seed)


def teams(seed):
    return _chain(seed, teams=True)


def piles(seed):
    return _chain(seed, teams=seed % 8 == 0, piles=True)


def choices(seed):
    return _chain(seed, teams=seed % 3 == 1, piles=seed % 3 == 2, choices=True)


def lasting(seed):
    return _chain(seed, teams=seed % 4 > 0, choices=seed % 3 == 0, lasting=True)


def own_piles(seed):
    return _chain(seed, teams=True, piles=True, choices=seed % 5 == 0, own_piles=True)
