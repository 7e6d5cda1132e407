"""The one editor of new events, copies and revisions. Each step is a module that describes its form as data."""
