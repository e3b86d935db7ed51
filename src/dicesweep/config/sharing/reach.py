"""Gives a study the shared entries that it uses, directly or through others, and none of the rest."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from dicesweep.common.text import keyword
from dicesweep.config.sharing.entries import SECTIONS, Mention, SharedEntry
from dicesweep.config.sharing.in_cells import mentions_in_cells
from dicesweep.config.sharing.mentions import axes_of, mentions_of_entry, mentions_of_study
from dicesweep.config.source.document import Entries, line_of, value_of
from dicesweep.config.source.tables.files import Spreadsheets
from dicesweep.models import MODEL_NAMES, model_class
from dicesweep.models.kinds import Typed

_IN_BUILT_IN_GAMES = ("constants", "sheets")


def with_shared(study: Typed, shared: Sequence[SharedEntry], spreadsheets: Spreadsheets) -> Typed:
    """The study as if the shared entries that it reaches had been typed in it, above its own."""
    model_name = keyword(str(value_of(study, "model")))
    if not shared or not isinstance(study, dict) or model_name not in MODEL_NAMES:
        return study  # the reader of studies says what is wrong
    model = model_class(model_name)
    typed = {section: value_of(study, section) or {} for section in SECTIONS}
    sections = {section: entries for section, entries in typed.items() if isinstance(entries, dict)}
    own = [SharedEntry(section, *entry) for section, entries in sections.items() for entry in entries.items()]
    allowed = sections.keys() & (_IN_BUILT_IN_GAMES if model.is_built_in() else SECTIONS)
    offered = [entry for entry in shared if entry.section in allowed]
    decks = {mention for entry in offered if entry.section == "decks" for mention in entry.mentions}
    entries = _Dependencies(offered, own, axes_of(study))
    mentions = mentions_of_study(study, model, decks)
    reached = entries.reached_from(mentions)
    while True:  # a cell may name a constant that is a row of yet another sheet
        mentions |= mentions_in_cells(study, [entries.entries[place] for place in reached], spreadsheets)
        before, reached = reached, entries.reached_from(mentions)
        if len(reached) == len(before):
            break
    merged = Entries(study)
    merged.line = line_of(study)
    for section in SECTIONS:
        if ordered := entries.in_order(section, reached):
            key = next((key for key in study if keyword(key) == section), section)
            merged[key] = filled = Entries({entry.heading: entry.typed for entry in ordered})
            filled.line = line_of(typed[section], ordered[0].heading)
    return merged


class _Dependencies:
    """Which entry uses which. Entries are known by their place in one list: the shared ones, then the study's own."""

    def __init__(self, shared: Sequence[SharedEntry], own: Sequence[SharedEntry], axes: set[Mention]) -> None:
        self.entries, self.axes = [*shared, *own], axes
        self.own = range(len(shared), len(self.entries))
        self.meant_by: dict[Mention, list[int]] = defaultdict(list)
        self.rank = list(range(len(self.entries)))  # its place, or that of the shared entry that it replaces
        for place in self.own:
            for mention in self.entries[place].mentions:
                self.meant_by[mention].append(place)
        own_mentions = set(self.meant_by)
        for place, entry in enumerate(shared):
            for mention in entry.mentions:
                if mention not in own_mentions:
                    self.meant_by[mention].append(place)
                    continue
                for replacement in self.meant_by[mention]:
                    self.rank[replacement] = min(self.rank[replacement], place)

    def _meant(self, mentions: Iterable[Mention]) -> list[int]:
        known = (self.meant_by.keys() & mentions) - self.axes
        return sorted({place for mention in known for place in self.meant_by[mention]})

    def reached_from(self, mentions: Iterable[Mention]) -> dict[int, list[int]]:
        """Each entry that these mentions or the study's own entries lead to, with those that it uses."""
        uses: dict[int, list[int]] = {}
        waiting = [*self._meant(mentions), *self.own]
        while waiting:
            if (place := waiting.pop()) not in uses:
                uses[place] = self._meant(mentions_of_entry(self.entries[place]))
                waiting += uses[place]
        return uses

    def in_order(self, section: str, uses: Mapping[int, list[int]]) -> list[SharedEntry]:
        """One section's entries, the shared ones first, in a topological sort by depth-first search.

        A study's own entry moves up only where another needs it there. So a shared entry that is replaced, and that
        nothing else uses, leaves no trace.
        """
        ordered: dict[int, SharedEntry] = {}
        opened: set[int] = set()
        waiting = sorted((place for place in uses if self.entries[place].section == section), reverse=True)
        while waiting:
            if (place := waiting[-1]) in opened:
                ordered.setdefault(waiting.pop(), self.entries[place])
            else:
                opened.add(place)
                needs = self._in_its_section(place, uses) - opened
                waiting += sorted((used for used in needs if self._may_use(place, used)), reverse=True)
        return list(ordered.values())

    def _may_use(self, place: int, used: int) -> bool:
        """An entry sees the earlier ones. A shared one sees all that the study gives it, as it sees the axes."""
        return self.rank[used] < place or (used in self.own and place not in self.own)

    def _in_its_section(self, place: int, uses: Mapping[int, list[int]]) -> set[int]:
        """The entries of its own section that an entry uses, as a constant may use another through a definition."""
        section, seen, waiting = self.entries[place].section, set(), list(uses[place])
        while waiting:
            if (used := waiting.pop()) not in seen:
                seen.add(used)
                waiting += uses[used] if self.entries[used].section != section else []
        return {used for used in seen if self.entries[used].section == section}
