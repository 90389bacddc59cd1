"""From an Altair chart to a figure.

`columns` and `bridge` let a scenario put live values in a chart. `prepare` checks the chart and puts those values in
the page's model. `draw` lays it out, has `compiler` turn it into Vega, and draws the starting state. `prepare` and
`compiler` each list their passes in order. All patches of Altair and Vega are in `patches`.
"""
