"""From an Altair chart to a figure.

`columns` and `bridge` let a scenario put live values in a chart. `prepare` checks the chart and ships those values to
the page's model. `draw` lays it out, compiles it to Vega, frames its axes and draws the starting state.
"""
