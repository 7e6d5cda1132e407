"""`python -m dynamo_core`, for machines where the `dynamo` script is not on the path."""

from .cli import main

main()
