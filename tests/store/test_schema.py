import pkgutil
from importlib import import_module

from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from topline import store
from topline.store.renders import find_render, keep_render, reserve_render
from topline.store.schema import metadata


def test_migrations_build_the_tables_that_the_code_describes(db):
    for module in pkgutil.iter_modules(store.__path__):
        import_module(f"topline.store.{module.name}")
    db.migrate()  # a second time changes nothing
    with db.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []


def test_the_audio_cache_drops_its_oldest_files(db):
    for name in "abc":
        with db.write() as connection:
            assert reserve_render(connection, name)
            assert not reserve_render(connection, name)
            keep_render(connection, name, b"1234", cache_bytes=9)
    with db.read() as connection:
        assert [bool(find_render(connection, name)) for name in "abc"] == [False, True, True]
