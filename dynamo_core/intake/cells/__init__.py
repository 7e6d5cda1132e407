"""From a table's cells to levels, numbers, days and results."""
