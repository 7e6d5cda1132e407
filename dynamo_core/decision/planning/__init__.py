"""Design a test: `candidates` lists the trials that could be run, `exchange` fills days with the best of them for a
quick criterion, and `search` lets the simulation pick among such plans and judge the winner."""

from .search import Design, design

__all__ = ["Design", "design"]
