"""A model's diagnosis as words, tables and charts."""
