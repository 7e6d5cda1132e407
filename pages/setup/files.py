"""Taking a plan's file, and what a file that could not be read asks of the user."""

from typing import Any

from dynamo_core.errors import DynamoError
from dynamo_core.figures.formats import capitalised
from dynamo_core.intake import IntakeError, Question
from dynamo_core.service.setup.files import base_name, named_files, use_plan

from ..widgets.basics import notice
from ..widgets.files import problems_table
from .form import Field, select
from .sitting import Sitting


def trouble(sitting: Sitting, error: IntakeError, step: str) -> list[Any]:
    def asked(question: Question) -> list[Field]:
        choices = {"": "Choose…", **{choice: capitalised(meaning) for choice, meaning in question.choices.items()}}
        answers, key = sitting.draft.answers, question.key
        return [select(f"{step}/answer/{key}", question.text, "", choices, lambda text: answers.update({key: text}))]

    problems = [notice(f"{error.source} needs mending.", "error"), problems_table(error.problems)]
    return [*map(asked, error.questions), *(problems if error.problems else [])]


def take_tables(sitting: Sitting, files: list[dict[str, str]]) -> None:
    """Each stands in for the file of its name. A lone file that nothing names becomes the plan."""
    draft = sitting.draft
    named = {base_name(file): file for file in named_files(draft.event).values()}
    for file in files:
        if base_name(file["name"]) not in named:
            if len(files) > 1 or len(named) > 1:
                raise DynamoError(f"The event names no file {file['name']}. It names: {', '.join(named.values())}.")
            use_plan(draft, file["name"])
        draft.balanced.pop(named.get(base_name(file["name"]), ""), None)
        draft.staged = {
            name: token for name, token in draft.staged.items() if base_name(name) != base_name(file["name"])
        }
        draft.staged[file["name"]], draft.answers = file["token"], {}
