"""From a person's file to checked trials, or to problems and questions that name the row and column."""

from .cells.dates import parse_day
from .definition import load_event, open_definition, read_definition
from .export import as_written, template_csv, trials_csv
from .files import open_upload
from .findings import Answers, IntakeError, Problem, Question, Upload
from .limits import MAX_BYTES
from .merging import read_all_trials, read_files, read_trials
from .reading import Reading, read_upload
from .repeats.reconcile import Change, Reconciliation, has_restarting_ids, reconcile

__all__ = [
    "MAX_BYTES",
    "Answers",
    "Change",
    "IntakeError",
    "Problem",
    "Question",
    "Reading",
    "Reconciliation",
    "Upload",
    "as_written",
    "has_restarting_ids",
    "load_event",
    "open_definition",
    "open_upload",
    "parse_day",
    "read_all_trials",
    "read_definition",
    "read_files",
    "read_trials",
    "read_upload",
    "reconcile",
    "template_csv",
    "trials_csv",
]
