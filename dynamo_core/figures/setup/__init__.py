"""An event's definition for people: in plain words, as questions on its prior, and previewed before any trial."""
