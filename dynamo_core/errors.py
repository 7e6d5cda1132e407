"""The one kind of failure that is the user's to fix."""


class DynamoError(Exception):
    """A mistake in a file, a command or a request. Its text is shown as it is, with no traceback."""
