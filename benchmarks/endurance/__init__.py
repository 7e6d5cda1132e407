"""Long runs that try to break a served Dynamo: `load`, `kills` and `outages`. Linux only, on loopback."""
