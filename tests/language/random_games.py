"""Writes random studies whose rules also hold constants, sheets, rows, words, fractions and chances."""

from dataclasses import dataclass, replace

from language.random_rules import COMPARISONS, Draft, Writer

# The sheets' files, which must be in the working folder.
FILES = {
    "beasts.csv": """\
Name,Rank,Kind,Guard,Bite,Weight,Dodge
Moth,1,small,2,d2,1/4,25%
Bog Hound,2,large,-1,1,1.5,0%
Ox,3,small,,2d2,2,12.5%
""",
    "heroes.csv": """\
Class,Rank,Kind,Guard,Bite,Weight,Dodge
Scout,1,small,0,d3,0.5,50%
Scout,2,small,1,d2+1,3/4,100%
Knight,1,large,3,2,1,10%
Knight,2,small,2,d2,2.5,0%
""",
}
SHEETS = {
    "beasts": "beasts.csv",
    "ranked": {"file": "beasts.csv", "key": "rank"},
    "heroes": {"file": "heroes.csv", "key": ["class", "rank"]},
}


@dataclass(frozen=True)
class GameWriter(Writer):
    rows: tuple = ()
    fractions: tuple = ("third",)
    kinds: tuple = ("favourite",)  # names that hold "small" or "large"

    def in_definition(self, **names):
        return GameWriter(self.random, self.define, may_fail=self.may_fail, **names)

    def number(self, depth):
        if depth > 0 and self.sometimes(0.6):
            forms = [self.rounded, self.rounded, self.chance, self.of_fractions, self.of_words, self.field, self.passed]
            return self.one_of(*forms)(depth - 1)
        return super().number(depth)

    def plain(self):
        """Write a whole number with no / in it, which would be exact inside floor(...)."""
        return self.one_of(self.value(0), self.number(0), "d3", f"{self.row(0)}.{self.one_of('guard', 'bite')}")

    # Fractions

    def fraction(self, depth, exact):
        """Write what may be a fraction. Where / is not `exact`, it divides only by what is sure to be one."""
        if depth <= 0:
            field = f"{self.row(0)}.{self.one_of('weight', 'dodge * 2')}"
            return self.one_of(*self.fractions, "1.5", "(-0.25)", "2.0", f"({self.plain()} * 40%)", f"({field})")
        a, b, whole = self.fraction(depth - 1, exact), self.fraction(depth - 1, exact), self.plain()
        forms = [
            f"({a} {self.one_of(*'+-*')} {self.one_of(b, whole)})",
            f"({self.one_of(a, whole)} {self.one_of(*'/%')} {self.one_of('0.75', '(-1.5)', 'third')})",
            f"({a} if {self.one_of(self.chance(0), self.of_words(0))} else {self.one_of(b, whole)})",
            f"{self.one_of('min', 'max')}({a}, abs({b}))",
            f"{self.defined('(part)', 'part * part - 0.5')}({a})",
        ]
        if exact:
            divisor = b if self.may_fail else self.one_of("2", "-3", "d2", f"(0.5 + abs({b}))", "(2 * d2 - 3)")
            forms += [f"({self.one_of(a, whole)} / {divisor})"] * 3
            forms.append(f"({a} / d2 if d2 == 1 else {whole} / {divisor})")
            forms.append(f"((3 / 2)d2 + ranked(5 / 2).weight + {self.defined('(all)', 'all / 2')}({whole}))")
        return self.one_of(*forms)

    def rounded(self, depth):
        return f"{self.one_of('floor', 'ceil', 'round')}({self.fraction(depth + 1, exact=True)})"

    def chance(self, depth):
        worked_out = f"{self.one_of('10%', '0.25')} + {self.fraction(depth, exact=True)} / 2"
        return f"chance({self.one_of('35%', '1/3', f'{self.row(0)}.dodge', worked_out, worked_out)})"

    def of_fractions(self, depth):
        a, b = self.fraction(depth, exact=False), self.fraction(0, exact=False)
        sign = self.one_of(*COMPARISONS)
        return self.one_of(f"({a} {sign} {b})", f"({self.plain()} {sign} {a})", f"({b} < {self.plain()} <= {a})")

    # Rows and words

    def row(self, depth):
        if self.rows and self.sometimes(0.6):
            return self.one_of(*self.rows)
        if depth > 0 and self.sometimes(0.4):
            return f"({self.row(depth - 1)} if {self.number(depth - 1)} else {self.row(0)})"
        rank = self.one_of("1", "k", "d2", f"1 + {self.number(depth)} % 2")
        rank = self.one_of("k + 1", "d3") if self.may_fail and self.sometimes(0.2) else rank
        class_ = self.one_of('"Scout"', "'knight'", '"Scout" if d2 == 1 else "Knight"')
        return self.one_of('beasts("bog hound")', f"ranked({rank})", f"heroes({class_}, {rank})")

    def kind(self, depth):
        forms = [*self.kinds, f"{self.row(depth)}.kind", f'("small" if {self.number(depth)} else "Large")']
        return self.one_of(*forms)

    def of_words(self, depth):
        sign, kind = self.one_of("==", "!="), self.kind(depth)
        table = {"Small": self.one_of("1", "d2"), self.one_of("large", "otherwise"): "k"}
        return self.one_of(
            f"({kind} {sign} {self.kind(0)})",
            f"({kind} {sign} 'SMALL')",
            f"({self.row(depth)}.bite {sign} 'd2')",
            f"({self.row(depth)} {sign} {self.row(0)})",
            f"({self.defined('', table)}({kind}) + 0)",
        )

    def field(self, depth):
        row = self.row(depth)
        return self.one_of(f"({row}.guard + 0)", f"({row}.bite - {row}.bite)", f"max(1, {row}.bite)")

    def passed(self, depth):
        names = {"rows": ("who",), "fractions": ("third", "part"), "kinds": ("sort",), "may_share": ("part", "sort")}
        body = replace(self.in_definition(**names), may_repeat=self.may_repeat).number(depth + 1)
        arguments = self.row(depth), self.fraction(0, exact=False), self.kind(0)
        return f"{self.defined('(who, part, sort)', body)}({', '.join(arguments)})"


def _draft(seed, model):
    draft = Draft(seed, model)
    draft.writer = writer = GameWriter(draft.writer.random, draft.study["define"])
    constants = {"third": "1/3", "favourite": writer.one_of("Small", "large"), "foe": "ranked(k)"}
    draft.study |= {"sheets": SHEETS, "constants": constants}
    grid, names = draft.study["grid"], {"rows": ("foe",)}
    match writer.one_of("none", "sheet", "column", "fractions", "profiles"):
        case "sheet":
            grid |= {"k": [2], "beast": "beasts"}
            draft.study["where"] = writer.one_of("beast.weight < 2", "beast != 'Moth'", "beast.kind == 'small'")
            names["rows"] += ("beast", "beast")
        case "column":
            grid |= {"k": [1], "class": "heroes.class"}
            constants["me"] = "heroes(class, k + 1)"
            names["rows"] += ("me", "me")
        case "fractions":
            grid |= {"k": [2], "share": writer.one_of([0.5, 2], [0.25, 1.5])}
            names["fractions"] = ("third", "share", "share")
        case "profiles":
            fields = {"kind": "small", "guard": 1, "bite": "d2", "weight": 0.5, "dodge": "20%"}
            grid |= {"k": [1], "pet": {"cat": fields, "bear": fields | {"kind": "large", "bite": "d3", "weight": 3}}}
            names["rows"] += ("pet", "pet")
    draft.writer = replace(writer, **names)
    return draft


def _name_some_values(draft):
    writer, let = draft.writer, draft.study["let"]
    values = {"rows": writer.row(1), "fractions": writer.fraction(1, exact=False), "kinds": writer.kind(1)}
    for names, rule in values.items():
        if writer.sometimes(0.4):
            let[name := f"one_of_{names}"] = rule
            draft.writer = replace(draft.writer, **{names: (*getattr(writer, names), name, name)})


def single_roll(seed):
    """Write a named row, fraction or word, and measures that use them."""
    draft = _draft(seed, "single_roll")
    draft.let(draft.writer.one_of("2d2", "d3"), "dice")
    _name_some_values(draft)
    writer = replace(draft.writer, may_fail=draft.writer.sometimes(0.2))
    repeated = f"highest(repeat(2, {writer.number(1)}))"
    draft.study["measure"] = {
        "x": f"dice_1 + {writer.number(2)}",
        "y": writer.one_of(repeated, f"0 + {writer.number(1)}"),
    }
    return draft.study


def chain(seed):
    """Write a chain whose state picks a row."""
    draft = _draft(seed, "chain")
    writer = draft.writer
    draft.study["start"] = {"score": writer.one_of("0", "foe.bite"), "clock": "0"}
    draft.writer = replace(writer, numbers=("k", "score", "clock"), rows=(*writer.rows, "ranked(clock + 1)"))
    _name_some_values(draft)
    tick = writer.one_of("1", "chance(50%)", "chance(25% + clock / 2)")
    draft.study["step"] = {"score": f"(score + {draft.writer.number(1)}) % 3", "clock": f"clock + {tick}"}
    draft.study |= {"until": {"late": "clock >= 1.5"}, "measure": {"x": "score"}}
    return draft.study
