"""`python app.py` serves the dashboard, and `app:server` suits any WSGI server. `DYNAMO_DB` names the database."""

import os
import sys

from dynamo_core.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "serve")
    main()
else:
    from dynamo_core.service.workspace import Workspace
    from dynamo_core.web import create_app

    server = create_app(Workspace(os.environ.get("DYNAMO_DB") or None)).server
