"""Which of a file's trials are new, repeated or changed."""
