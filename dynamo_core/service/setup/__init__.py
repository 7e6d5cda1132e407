"""Setting an event up. The draft is the event file itself, so the forms and the command line cannot disagree."""
