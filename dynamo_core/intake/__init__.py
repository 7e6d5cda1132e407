"""From a person's file to checked trials, or to problems and questions that name the row and column."""
