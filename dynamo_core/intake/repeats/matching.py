"""Deciding which stored trial, if any, each row of a file stands for.

The steps go from the surest evidence to the weakest, and each sees only what the earlier ones left. A question that
has no answer yet is taken the way that adds least, so that a preview can be drawn.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable

from dynamo_core.event import Day
from dynamo_core.intake.findings import Answers, Question

from . import questions as ask
from .pairing import Evidence, Key, Pairs, Row, by_day, ids_conflict, ids_restart, pair, pair_in_part


class Matching:
    """The state of one comparison. After `run`, the rows left in `rows` are new trials."""

    def __init__(self, stored: list[Row], rows: list[Row], evidence: Evidence, answers: Answers) -> None:
        self.evidence, self.answers = evidence, answers
        self.restarting = ids_restart(stored) or ids_restart(rows)
        self.rows, self.trials = dict.fromkeys(rows), dict.fromkeys(stored)
        self.questions: list[Question] = []
        self.same: Pairs = {}
        self.changed: Pairs = {}
        self.skipped: Pairs = {}
        """Rows that differ from their trial, which the user keeps as it is stored."""
        self.removed: list[Row] = []
        self.unplaced: list[Row] = []
        """Rows with no day, whose id could mean a trial of any day."""
        self._stored = stored
        self._file_days = by_day(rows)
        self._copied_from: dict[Day | None, set[Day | None]] = defaultdict(set)

    def run(self, seen: bool, describe: Callable[[Row, Row], str]) -> None:
        """`seen` says that this very file is already stored; `describe` words how a row differs from its trial."""
        self.same |= self._take(self._by_id(lambda row: (row.id, row.day, row.values)))
        if not self.restarting:
            self.same |= self._take(self._by_id(lambda row: (row.id, row.values), self._file_days.get(None, [])))
        alike = self._take(self._alike_without_ids())
        alike |= self._take(self._alike_in_part())
        self._find_copies()
        self.same |= self._take(self._by_id(lambda row: (row.id, row.day)))
        self._find_ids_on_other_days()
        self._settle_days(alike, seen)
        self._confirm_changes(describe)

    def _ask(self, question: Question, meanwhile: str) -> str:
        self.questions.append(question)
        return question.answer(self.answers) or meanwhile

    def _take(self, pairs: Pairs) -> Pairs:
        for row, trial in pairs.items():
            del self.rows[row], self.trials[trial]
        return pairs

    def _by_id(self, key: Key, among: Iterable[Row] | None = None) -> Pairs:
        rows = [row for row in (self.rows if among is None else among) if row.id is not None and row in self.rows]
        return pair(rows, self.trials, key) if rows else {}

    def _alike_without_ids(self) -> Pairs:
        """Equal rows of one day, where the file or the store has no id to go by."""
        named = self._by_id(lambda row: (row.id, row.day))
        spoken_for = {*named, *named.values()}
        rows = [row for row in self.rows if row not in spoken_for]
        trials = [trial for trial in self.trials if trial not in spoken_for]

        def key(row: Row) -> object:
            return row.day, row.values

        nameless = [row for row in rows if row.id is None]
        pairs = pair(nameless, trials, key) if nameless else {}
        taken = set(pairs.values())
        trials = [trial for trial in trials if trial.id is None and trial not in taken]
        return pairs | (pair((row for row in rows if row.id is not None), trials, key) if trials else {})

    def _alike_in_part(self) -> Pairs:
        """As above, where one of the two has an outcome that the other lacks."""
        named = self._by_id(lambda row: (row.id, row.day))
        spoken_for = {*named, *named.values()}
        rows, trials = ([row for row in side if row not in spoken_for] for side in (self.rows, self.trials))
        pairs = pair_in_part([row for row in rows if row.id is None], trials)
        taken = set(pairs.values())
        nameless = [trial for trial in trials if trial.id is None and trial not in taken]
        return pairs | pair_in_part([row for row in rows if row.id is not None], nameless)

    def _find_copies(self) -> None:
        """Runs of rows that equal trials stored under another day or other ids."""
        wanted = {row.values for row in self.rows}
        holders: dict[object, dict[Day | None, int]] = defaultdict(dict)
        for trial in self.trials:
            if trial.values in wanted:
                holders[trial.values][trial.day] = holders[trial.values].get(trial.day, 0) + 1
        stored = by_day(self.trials)
        for day, rows in by_day(self.rows).items():
            overlap: dict[Day | None, int] = defaultdict(int)
            for values, number in Counter(row.values for row in rows).items():
                for source, held in holders.get(values, {}).items():
                    overlap[source] += min(number, held)
            if pairs := self._copies(rows, overlap, stored):
                self._settle_copies(day, pairs)

    def _copies(self, rows: list[Row], overlap: dict[Day | None, int], stored: dict[Day | None, list[Row]]) -> Pairs:
        cumulative = sum(overlap.values()) == len(self._stored)

        def suspect(source: Day | None, equal: int) -> bool:
            # With no day on one side and values that coincide anyway, nothing shows that the rows are new.
            undated = (source is None) != (rows[0].day is None) and self.evidence is not Evidence.FINE
            whole = cumulative and equal == len(stored[source])
            return equal > 0 and (
                undated or whole or self.evidence.suggests_copy(equal, len(rows), len(stored[source]))
            )

        sources = [source for source, equal in overlap.items() if suspect(source, equal)]
        sources.sort(key=lambda source: (source != rows[0].day, -overlap[source] / len(stored[source])))
        candidates = [trial for source in sources for trial in stored[source] if trial in self.trials]
        found: dict[Day | None, Pairs] = defaultdict(dict)
        for row, trial in pair(rows, candidates, lambda row: row.values).items():
            found[trial.day][row] = trial

        copies: Pairs = {}
        for source, pairs in found.items():
            if not self.evidence.outweighs_ids(len(pairs)) or all(row.censored for row in pairs):
                pairs = {row: trial for row, trial in pairs.items() if not ids_conflict(row, trial)}
            if suspect(source, len(pairs)):
                copies |= pairs
        return copies

    def _settle_copies(self, day: Day | None, pairs: Pairs) -> None:
        same_ids = all(row.id is not None and row.id == trial.id for row, trial in pairs.items())
        whole_file = len(pairs) == len(self._file_days[day]) and not any(map(ids_conflict, pairs, pairs.values()))
        if day is None and self.evidence is Evidence.FINE and len(pairs) > 1 and (same_ids or whole_file):
            self.same |= self._take(pairs)
        elif (answer := self._ask(ask.copied(day, pairs), ask.SKIP)) == ask.ADD:
            self.restarting |= any(row.id is not None and row.id == trial.id for row, trial in pairs.items())
            return
        else:
            (self.changed if answer == ask.MOVE else self.skipped).update(self._take(pairs))
        self._copied_from[day] |= {trial.day for trial in pairs.values()}

    def _find_ids_on_other_days(self) -> None:
        if self.restarting:
            stored = by_day(self.trials)
            pairs: Pairs = {}
            for day, sources in self._copied_from.items():
                rows = [row for row in self._file_days[day] if row.id is not None and row in self.rows]
                trials = [trial for source in sources for trial in stored.get(source, []) if trial in self.trials]
                pairs |= self._take(pair(rows, trials, lambda row: row.id))
            ids = {trial.id for trial in self.trials if trial.id is not None}
            self.unplaced = [row for row in self.rows if row.day is None and row.id in ids]
        else:
            pairs = self._take(self._by_id(lambda row: row.id))
        for day, rows in by_day(pairs).items():
            reused = {row: pairs[row] for row in rows}
            if day is None:
                self.same |= reused
            elif (answer := self._ask(ask.reused_ids(day, reused), ask.CORRECT)) == ask.ADD:
                self.rows |= dict.fromkeys(reused)
            else:
                (self.changed if answer == ask.CORRECT else self.skipped).update(reused)

    def _settle_days(self, alike: Pairs, seen: bool) -> None:
        """Where ids cannot tell, whether the file adds to a day or replaces it."""
        equal, more, stored = by_day(alike), by_day(self.rows), by_day(self.trials)
        repeated = Counter(trial.day for trial in self.same.values())
        for day in self._file_days:
            pairs, rows = {row: alike[row] for row in equal.get(day, [])}, more.get(day, [])
            # Beside a copy of another day, the remaining rows may be mended trials of that day.
            sources = {day, *self._copied_from.get(day, ())} if rows else {day}
            missing = [trial for source in sources for trial in stored.get(source, []) if trial in self.trials]
            replacing = ask.same_day(day, len(pairs), len(rows), len(missing)).answer(self.answers) == ask.REPLACE
            if pairs and not rows and (not missing or (seen and not replacing)):
                sure = self.evidence is not Evidence.HIT_OR_MISS or len(self._file_days) > 1
                self._settle_equal(day, pairs, sure)
            elif pairs or (rows and missing and any(row.id is None for row in (*rows, *missing))):
                self._add_or_replace(day, pairs, rows, missing)
            # A sheet that repeats nearly all of a day, and has new rows in place of the rest, may have renamed them.
            elif missing and (replacing or (rows and repeated[day] >= 4 * len(missing))):
                answer = self._ask(ask.lacking(day, repeated[day], len(rows), len(missing)), "")
                self._remove(missing if answer == ask.REPLACE else [])

    def _remove(self, trials: list[Row]) -> None:
        self.removed += trials
        for trial in trials:
            del self.trials[trial]

    def _add_or_replace(self, day: Day | None, pairs: Pairs, rows: list[Row], missing: list[Row]) -> None:
        question = ask.same_day(day, len(pairs), len(rows), len(missing))
        answer = self._ask(question, "")
        if answer == ask.REPLACE:
            self._remove(missing)
            for row, trial in pairs.items():
                (self.same if row.others == trial.others else self.changed)[row] = trial
        elif answer == ask.ADD_ALL:
            self.rows |= dict.fromkeys(pairs)
        elif pairs:
            copy = self.evidence.suggests_copy(len(pairs), len(pairs) + len(rows), len(pairs) + len(missing))
            self._settle_equal(day, pairs, sure=copy or not answer)

    def _settle_equal(self, day: Day | None, pairs: Pairs, sure: bool) -> None:
        if sure or self._ask(ask.coinciding(day, len(pairs)), ask.SKIP) == ask.SKIP:
            self.same |= pairs
        else:
            self.rows |= dict.fromkeys(pairs)

    def _confirm_changes(self, describe: Callable[[Row, Row], str]) -> None:
        for row in [row for row, trial in self.same.items() if row.fills_in(trial)]:
            self.changed[row] = self.same.pop(row)
        differing = [
            row
            for row, trial in self.same.items()
            if row.values != trial.values or row.others != trial.others or row.rescores(trial)
        ]
        for day, rows in by_day(differing).items():
            pairs = {row: self.same.pop(row) for row in rows}
            answer = self._ask(ask.changed(day, pairs, describe(rows[0], pairs[rows[0]])), ask.CORRECT)
            if answer != ask.ADD:
                (self.changed if answer == ask.CORRECT else self.skipped).update(pairs)
                continue
            self.rows |= dict.fromkeys(pairs)
            # The day's ids are used twice, so an equal id and value no longer proves a repeat.
            rest = [row for row in self._file_days[day] if row.id is not None and row in self.same]
            if rest and ask.coinciding(day, len(rest)).key not in {question.key for question in self.questions}:
                self._settle_equal(day, {row: self.same.pop(row) for row in rest}, sure=False)
