"""Charts that a callback makes whole: cards whose number varies, and the sheet that is printed."""

from dash import dcc, html

from dynamo_core.figures.chart import Chart

from .basics import GRAPH_CONFIG, Children, attributes, card, table_json

SHEET_SIZE = {"width": 930, "height": 520}  # pixels: with its words, it fits A4 and Letter on their side


def panel(title: str, hint: str, chart: Chart) -> html.Section:
    behind = html.Div(className="behind", tabIndex=0, **attributes(data_table=table_json(chart.table)))
    return card(
        [title, html.Small(hint)],
        dcc.Graph(figure=chart.figure, config=GRAPH_CONFIG, responsive=True, className="graph"),
        style="chart",
        aside=html.Details([html.Summary("Table"), behind]),
    )


def sheet(marking: str, title: str, lead: str, chart: Chart, *notes: str) -> list[Children]:
    """The one page that printing gives. It is laid out off the screen, since a hidden chart cannot be measured."""
    figure = {**chart.figure, "layout": chart.figure["layout"] | SHEET_SIZE}
    mark = html.Div(marking, className="sheet-marking")
    graph = dcc.Graph(figure=figure, config=GRAPH_CONFIG | {"staticPlot": True}, responsive=False)
    words = html.Div([html.H2(title), html.P(lead, className="lead")], className="sheet-words")
    return [mark, words, graph, html.Div(list(map(html.P, notes)), className="sheet-words"), mark]
