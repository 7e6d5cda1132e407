"""The use cases. The command line, the pages and the API all come through here, and never touch the store."""
