"""`python app.py` serves the dashboard, and `app:server` suits any WSGI server.

`DYNAMO_DB`, `DYNAMO_PUBLIC_URL` and `DYNAMO_TRUSTED_PROXY` stand for the options of `dynamo serve`.
"""

import os
import sys

from dynamo_core.cli import main

if __name__ == "__main__":
    sys.argv.insert(1, "serve")
    main()
else:
    from dynamo_core.service.workspace import Workspace
    from dynamo_core.web import Site, create_app

    site = Site.of(os.environ.get("DYNAMO_PUBLIC_URL"), os.environ.get("DYNAMO_TRUSTED_PROXY"))
    server = create_app(Workspace(os.environ.get("DYNAMO_DB") or None), site=site).server
