"""What reading a file can turn up besides trials: problems to mend, and questions that only the user can answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from types import MappingProxyType
from typing import TypeAlias

from dynamo_core.errors import DynamoError

MOST_SHOWN = 20

Answers: TypeAlias = Mapping[str, str]
"""A choice for each question, under its `key`, or under its `kind` to answer all of that kind."""

NO_ANSWERS: Answers = MappingProxyType({})


def keyword_answers(keywords: Mapping[str, object]) -> dict[str, str]:
    """Python keywords as answers: `blank_outcomes` answers `blank-outcomes`, and None answers nothing."""
    parts = ((*key.partition(":"), value) for key, value in keywords.items() if value is not None)
    return {kind.replace("_", "-") + colon + scope: str(value) for kind, colon, scope, value in parts}


@dataclass(frozen=True)
class Upload:
    """A file as it arrived."""

    name: str
    content: bytes


@dataclass(frozen=True)
class Problem:
    """Something wrong at a place in a file. Rows count as a spreadsheet shows them, from 1."""

    fault: str
    remedy: str
    row: int | None = None
    column: str | None = None
    count: int = 1
    """How many it stands for: the last of a list that was cut short counts the rest."""

    def describe(self, source: str) -> str:
        place = [
            source,
            *([f"row {self.row}"] if self.row else []),
            *([f"column '{self.column}'"] if self.column else []),
        ]
        return f"{', '.join(place)}: {self.fault} {self.remedy}".strip()


@dataclass(frozen=True)
class Question:
    """An ambiguity. `kind` is also the command line's option for it; `scope` tells several of one kind apart."""

    kind: str
    text: str
    choices: Mapping[str, str]
    """Each possible answer, and what it means in plain words."""
    scope: str = ""

    @property
    def key(self) -> str:
        return f"{self.kind}:{self.scope}" if self.scope else self.kind

    def answer(self, answers: Answers) -> str | None:
        given = answers.get(self.key, answers.get(self.kind))
        return given if given in self.choices else None

    def describe(self, source: str) -> str:
        options = (f"\n  --{self.kind} {choice}: {meaning}" for choice, meaning in self.choices.items())
        return f"{source}: {self.text}{''.join(options)}"


class IntakeError(DynamoError):
    """A file cannot be used until its problems are mended and its questions answered."""

    def __init__(self, source: str, problems: Sequence[Problem] = (), questions: Sequence[Question] = ()) -> None:
        self.source, self.problems, self.questions = source, tuple(problems), tuple(questions)
        findings: list[Problem | Question] = [*questions, *problems]
        lines = [finding.describe(source) for finding in findings[:MOST_SHOWN]]
        if len(findings) > MOST_SHOWN:
            rest = sum(finding.count if isinstance(finding, Problem) else 1 for finding in findings[MOST_SHOWN:])
            lines.append(f"… and {rest:,} more.")
        super().__init__("\n".join(lines))
