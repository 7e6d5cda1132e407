"""Alembic's entry point. The store hands it a connection that is already in a transaction, under a lock."""

from alembic import context

from dynamo_core.store.schema import VERSION_TABLE
from dynamo_core.store.tables import metadata

context.configure(
    connection=context.config.attributes["connection"],
    target_metadata=metadata,
    version_table=VERSION_TABLE,
    transactional_ddl=True,
)
with context.begin_transaction():
    context.run_migrations()
