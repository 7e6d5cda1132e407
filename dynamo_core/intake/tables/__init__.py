"""From a CSV file or a workbook to a table: its header, and the rows that hold data."""
