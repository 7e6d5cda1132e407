"""Taking a file from the user, and asking what it leaves unclear."""

from collections.abc import Sequence
from typing import Any

from dash import ALL, ClientsideFunction, Dash, Input, Output, State, dcc, html

from dynamo_core.figures.chart import Table
from dynamo_core.figures.formats import capitalised
from dynamo_core.intake import MAX_BYTES, Answers, Problem, Question

from .basics import Children, attributes, table


def drop_zone(name: str, prompt: str, hint: str, *, several: bool = False) -> Children:
    """`assets/files.js` stages what is dropped here, and sets the store `NAME-files` to a list of names and tokens."""
    settings = attributes(data_store=f"{name}-files", data_several=several, data_limit=MAX_BYTES)
    zone = html.Label([html.Strong(prompt), html.Small(hint), html.Slot(**settings)], className="drop-zone")
    return html.Div([zone, dcc.Store(id=f"{name}-files"), dcc.Store(id=f"{name}-answers", data={})])


def ask(name: str, questions: Sequence[Question], answers: Answers) -> list[Children]:
    return [
        html.Fieldset(
            [
                html.Legend(question.text),
                dcc.RadioItems(
                    [{"value": choice, "label": capitalised(meaning)} for choice, meaning in question.choices.items()],
                    question.answer(answers),
                    id={"type": f"{name}-answer", "key": question.key.encode().hex()},
                ),
            ],
            className="question" if question.answer(answers) else "question open",
        )
        for question in questions
    ]


def gather_answers(app: Dash, name: str) -> None:
    """Keep the store `NAME-answers` in step with the questions on screen. Another file starts afresh."""
    questions: Any = {"type": f"{name}-answer", "key": ALL}
    app.clientside_callback(
        ClientsideFunction("dynamo", "answers"),
        Output(f"{name}-answers", "data"),
        Input(questions, "value"),
        Input(f"{name}-files", "data"),
        State(questions, "id"),
        State(f"{name}-answers", "data"),
        prevent_initial_call=True,
    )


def problems_table(problems: Sequence[Problem], heading: str = "Problem") -> Children:
    rows = [[str(problem.row or ""), problem.column or "", problem.fault, problem.remedy] for problem in problems]
    return table(Table(["Row", "Column", heading, "What to do"], rows))
