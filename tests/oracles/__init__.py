"""Slow, plain answers to check the engine against, written from the definitions.

Nothing here imports `dynamo_core`. An event is the dictionary that its TOML holds; trials and plans are DataFrames.
Equation numbers are those of Ferry and Ahmed's paper.
"""
