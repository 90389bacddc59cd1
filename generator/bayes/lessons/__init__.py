"""Ready-made scenarios: one call gives controls, a figure and results for the text to quote.

They are written as any author would write them. A block that ends in a result shows what its `shown` holds.
"""
