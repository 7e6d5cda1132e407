"""Plain results to words, tables and Plotly figures, for pages, reports and notebooks alike.

Figures are plain dicts, which are ten times quicker to build than `plotly.graph_objects`; `go.Figure(chart.figure)`
turns one into the other.
"""
