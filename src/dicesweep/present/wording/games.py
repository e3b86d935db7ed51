"""Words a sample game as a table's log: "Round 2. Orc 3 → Cleric: d20 = 17, d8 = 5. Cleric's hp 21 → 14.\""""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from dicesweep.common.text import lower
from dicesweep.common.writing import counted, sentence_case
from dicesweep.config.study.study import Study
from dicesweep.config.words import Words
from dicesweep.language import terms, tree
from dicesweep.language.faces import Face
from dicesweep.language.functions import Choosing
from dicesweep.language.rules.state import CardCount, MemberField, RoundCount, StateVariable
from dicesweep.language.statements import Role
from dicesweep.results.samples import SampleGame, first_position, sample_games
from dicesweep.simulate.logs import Changed, Chosen, Counted, Event, GameEnds, Named, RoundBegins, Thrown

_BLANKS = ("0", '""', "nobody")
_MOST_FACES = 30  # that are listed for one throw
_MOST_LINES_IN_THE_REPORT = 400
_CHOOSERS = ("the player chooses", "the opponent chooses")


class ToldGame(NamedTuple):
    heading: str
    lines: list[str]


class ToldSamples(NamedTuple):
    introduction: str
    games: list[ToldGame]


def samples_for_the_report(study: Study) -> ToldSamples | None:
    if not study.samples:
        return None
    position = first_position(study, {}) or 0
    samples = sample_games(study, position, study.samples)
    case = case_in_words(study, position)
    introduction = f"As the simulation played {'them' if study.samples > 1 else 'it'}{case and f', with {case}'}."
    if samples.fault:
        introduction += f" It stopped short: {samples.fault.message}"
    games = [told(game) for game in samples.games]
    return ToldSamples(introduction, [game._replace(lines=_shortened(game.lines)) for game in games])


def _shortened(lines: list[str]) -> list[str]:
    if len(lines) <= _MOST_LINES_IN_THE_REPORT:
        return lines
    half = _MOST_LINES_IN_THE_REPORT // 2
    return [*lines[:half], f"… {counted(len(lines) - 2 * half, 'more line')} …", *lines[-half:]]


def case_in_words(study: Study, position: int) -> str:
    return Words(study).describe(study.grid.shown_at(position))


def told(game: SampleGame) -> ToldGame:
    """Its heading says how it ended, and so does its last line, which adds the measures."""
    results = game.results
    narrator = _Narrator({variable.name: variable for variable in game.log.variables})
    measures = {lower(output.name) for output in results}
    has_ended = not game.log.variables  # in a single roll, as after a chain's last round, a name may be a measure
    for event in game.log.events():
        has_ended |= isinstance(event, GameEnds)
        if not (has_ended and isinstance(event, Named) and event.naming.name in measures):
            narrator.tell(event)
    narrator.end_line()
    verdict = ", ".join(output.name for output, value in results.items() if output.one_of and value)
    if narrator.rounds_played is not None and results:
        verdict += f" after {counted(narrator.rounds_played, 'round')}"
    numbers = [
        f"{output.name} = {_yes_or_no(value) if output.is_chance else value}"
        for output, value in results.items()
        if not output.one_of and not (output.name == "rounds" and narrator.rounds_played is not None)
    ]
    closing = "; ".join(filter(None, [verdict, ", ".join(numbers)]))
    heading = f"Game {game.number:,}{verdict and f': {verdict}'}"
    return ToldGame(heading, [*narrator.lines, *([f"Result: {closing}."] if closing else [])])


@dataclass
class _Narrator:
    """A round has a line for each turn of its loops. A line has sentences, each of rolls or else of changes."""

    variables: dict[str, StateVariable]
    lines: list[str] = field(default_factory=list)
    rounds_played: int | None = None
    _round: int = 0
    _cards: dict[str, int] = field(default_factory=dict)  # the counts in the decks and piles
    _turns: dict[str, Named] = field(default_factory=dict)  # of the loops that are under way, by their variables
    _members: dict[str, str] = field(default_factory=dict)  # those that the line has named, each with its phrase
    _sentences: list[list[str]] = field(default_factory=list)
    _latest: Event | None = None  # the event that the last phrase tells

    def tell(self, event: Event) -> None:
        match event:
            case RoundBegins(number):
                self._end_round()
                if number > self._round + 1:
                    self.lines.append(f"… {counted(number - self._round - 1, 'more round')} …")
                self._round = number
            case GameEnds(rounds):
                self._end_round()
                self.rounds_played = rounds
            case Named(naming) if naming.role is Role.TURN:
                self.end_line()
                self._turns[naming.name] = event
            case Named(naming) if naming.role is not Role.VALUE:
                if naming.name in self._turns:  # or else the loop had no turn
                    self.end_line()
                    del self._turns[naming.name]
            case Named():
                self._tell_name(event)
            case Changed():
                self._add(self._changes(event), event)
            case Chosen(term, option, is_theirs):
                self._add([_choice(term, option, is_theirs)], event)
            case Counted(text, number) if text:  # or else no user typed it
                self._add([f"{text} = {number}"], event)
            case Thrown(term) if term.span != (0, 0) or not isinstance(term, tree.Dice):  # no user typed `pick`'s die
                self._add([_throw(event)], event)

    def _tell_name(self, named: Named) -> None:
        naming, latest = named.naming, self._latest
        if isinstance(latest, Chosen) and lower(latest.term.entry) == naming.name:
            if isinstance(latest.option, int) and not latest.term.spelling:
                return
            if naming.spelling or latest.term.way is Choosing.CHOOSE_DICE:
                self._latest = named
                return
        if isinstance(latest, Thrown | Counted) and _is_just(latest, named):
            self._sentences[-1][-1] += f" ({naming.name})"
            self._latest = named
        elif naming.name in self.variables or (naming.is_member and not named.value):  # a change follows; or nobody
            return
        else:
            self._add([phrase := f"{naming.name} = {_value(named)}"], named)
            if naming.is_member:
                self._members[_value(named)] = phrase

    def _add(self, phrases: Iterable[str], event: Event) -> None:
        for phrase in phrases:
            if not self._sentences or isinstance(event, Changed) != isinstance(self._latest, Changed):
                self._sentences.append([])
            self._sentences[-1].append(phrase)
            self._latest = event

    def _changes(self, changed: Changed) -> Iterator[str]:
        decks: dict[str, Counter[Face]] = {}
        for name, (before, after) in changed.values.items():
            match variable := self.variables[name]:
                case CardCount():
                    self._cards[name] = after
                    decks.setdefault(variable.deck, Counter())[variable.face] = after - (before or 0)
                case RoundCount():
                    pass
                case _ if before is not None:
                    yield f"{name} {variable.shown(before)} → {variable.shown(after)}"
                case MemberField() if variable.shown(after) in _BLANKS:  # most members lack most fields
                    pass
                case _:
                    yield f"{name} = {variable.shown(after)}"
        for deck, moved in decks.items():
            counts = (own for own in self.variables.values() if isinstance(own, CardCount) and own.deck == deck)
            size = sum(self._cards.get(count.name, 0) for count in counts)
            if any(moved.values()):
                is_new = any(before is None for before, _ in changed.values.values())
                yield _cards_held(deck, moved) if is_new else _cards_moved(deck, moved, size)

    def _end_round(self) -> None:
        self.end_line()
        self._turns = {}

    def end_line(self) -> None:
        turns = self._turns.values()
        between = " → " if all(turn.naming.is_member for turn in turns) else ", "
        who = between.join(_value(t) if t.naming.is_member else f"{t.naming.name} = {_value(t)}" for t in turns)
        if who and self._members:  # the turn is aimed at the last member that it changes or, failing that, names
            phrases = [phrase for sentence in self._sentences for phrase in sentence]
            changed = [label for label in self._members if any(text.startswith(f"{label}'s ") for text in phrases)]
            target = (changed or list(self._members))[-1]
            who += f" → {target}"
            self._sentences = [[text for text in own if text != self._members[target]] for own in self._sentences]
        if text := " ".join(_sentence(phrases) for phrases in self._sentences if phrases):
            self.lines.append(f"{self._when()}{who and f'{who}: '}{text}")
        self._sentences, self._members, self._latest = [], {}, None

    def _when(self) -> str:
        if self.rounds_played is not None:
            return "End. "
        return f"Round {self._round:,}. " if self._round else "Start. " if self.variables else ""


def _sentence(phrases: Sequence[str]) -> str:
    """Dice and the user's own names keep their spelling, so only a player gets a capital."""
    text = ", ".join(phrases)
    return f"{sentence_case(text) if text.startswith(_CHOOSERS) else text}."


def _yes_or_no(value: int) -> str:
    return "yes" if value else "no"


def _face(face: Face) -> str:
    return " ".join([*([str(face.number)] if face.number or not face.symbols else []), *face.symbols])


def _listed(faces: Collection[Face], between: str) -> str:
    texts = [f"({_face(face)})" if face.number < 0 and between == " + " else _face(face) for face in faces]
    return between.join([*texts[:_MOST_FACES], *(["…"] if len(texts) > _MOST_FACES else [])])


def _pool(faces: Collection[Face]) -> str:
    return f"{{{_listed(faces, ', ')}}}"


def _total(faces: Iterable[Face]) -> int:
    return sum(face.number for face in faces)


def _value(named: Named) -> str:
    naming, value, denominator = named
    if not isinstance(value, int):
        if len(value) != 1 or value[0].symbols:
            return _face(value[0]) if len(value) == 1 else _pool(value)
        value = value[0].number
    if naming.spelling:
        return naming.spelling(value)
    return _yes_or_no(value) if naming.is_yes_or_no else str(Fraction(value, denominator))


def _is_just(told: Thrown | Counted, named: Named) -> bool:
    """Whether a name stands for no more than the dice that were thrown for it, or what was counted among them."""
    naming, value, denominator = named
    if isinstance(told, Counted):
        faces: Sequence[Face] = [Face(told.number)]
    else:
        faces = told.faces if told.kept is None else told.kept
    if not isinstance(value, int):
        return sorted(value) == sorted(faces)
    is_a_chance = isinstance(told, Thrown) and isinstance(told.term, terms.Chance)
    return not naming.spelling and denominator == 1 and naming.is_yes_or_no == is_a_chance and value == _total(faces)


def _throw(thrown: Thrown) -> str:
    term, expression, faces, sides, history, kept, is_a_pool = thrown
    if isinstance(term, terms.Chance):
        return f"{expression.text_of(term) or 'chance'} = {_yes_or_no(faces[0].number)}"
    if isinstance(term, terms.Draw):
        return f"{expression.text_of(term)} = {_pool(faces)}"
    if not isinstance(term, tree.Dice):
        return f"rerolled to {_pool(faces)}"
    dice = f"{len(faces) if len(faces) != 1 else ''}d{sides}" if sides else expression.text_of(term)
    notes = {
        "rerolled": [f"{die.first} → {die.face}" for die in history if die.first != die.face],
        "exploded": [_listed([*map(Face, [die.face, *die.explosions])], " + ") for die in history if die.explosions],
    }
    dice += "".join(f" ({what} {', '.join(some[:_MOST_FACES])})" for what, some in notes.items() if some)
    if kept is not None:
        return f"{dice} = {_pool(faces)} keeping {_sum_of(kept)}"
    return f"{dice} = {_pool(faces) if is_a_pool and len(faces) > 1 else _sum_of(faces)}"


def _sum_of(faces: Sequence[Face]) -> str:
    if len(faces) == 1:
        return _face(faces[0])
    if not faces or any(face.symbols for face in faces):
        return _pool(faces)
    return f"{_listed(faces, ' + ')} = {_total(faces)}"


def _choice(term: terms.Choose, option: int | Sequence[Face], is_theirs: bool) -> str:
    who = _CHOOSERS[is_theirs]
    if isinstance(option, int):
        text = term.spelling(option) if term.spelling else _yes_or_no(option) if term.yes_no else option
        return f"{who} {term.entry} = {text}"
    if term.way is Choosing.CHOOSE_REROLL:
        return f"{who} to reroll {_pool(option) if option else 'nothing'}"
    return f"{who} {term.entry} = {_pool(option)}"


def _copies(cards: Counter[Face]) -> str:
    return ", ".join(f"{count} × {_face(face)}" if count > 1 else _face(face) for face, count in cards.items())


def _cards_held(deck: str, cards: Counter[Face]) -> str:
    text = f"{deck} holds {counted(cards.total(), 'card')}"
    return f"{text} ({_copies(+cards)})" if len(+cards) <= _MOST_FACES else text


def _cards_moved(deck: str, moved: Counter[Face], size: int) -> str:
    """Cards that only leave have been shown as they were drawn or named."""
    text = f"{deck} {size - moved.total()} → {counted(size, 'card')}"
    if not +moved or len(+moved) + len(-moved) > _MOST_FACES:
        return text
    gained, lost = _copies(+moved), _copies(-moved)
    return f"{text} (gains {gained}{lost and f'; loses {lost}'})"
