"""Backups of databases that have a row in every table. `test_moving` has real installations."""

import io
import stat
import subprocess
from functools import partial

import pytest
import sqlalchemy as sa

from tailbook.core import migrate, rekeying
from tailbook.core.errors import Refusal
from tailbook.upkeep.backups.restoring import Backup
from tailbook.upkeep.backups.writing import back_up
from tests.harness.installation import TAILBOOK, clean_environment, run_cli
from tests.upkeep.databases import (
    KEY,
    OTHER_KEY,
    PLAIN,
    as_installation,
    connected,
    contents,
    filled,
    opened_by,
    schema,
    unencrypted,
)


def backup_of(url, write=None):
    file = io.BytesIO()
    with as_installation(url):
        back_up(lambda piece: file.write(piece) and write and write(), [], with_key=True)
    return file.getvalue()


def restore(url, data, replace=False):
    with as_installation(url, OTHER_KEY):
        return Backup(partial(io.BytesIO(data).read, 5000)).restore(replace=replace)


def execute(url, statement):
    with connected(url) as connection:
        connection.execute(sa.text(statement))


def test_every_table_comes_back_as_of_one_moment_under_the_new_key(new_database):
    source, target = filled(new_database()), new_database()
    before = unencrypted(source)
    meanwhile = iter(["UPDATE users SET name = 'changed during the backup'"])
    with connected(target) as connection:
        migrate.upgrade_within(connection)  # as the one-shot migration of Compose leaves it

    restore(target, backup_of(source, lambda: [execute(source, one) for one in meanwhile]))

    assert unencrypted(target) == before != unencrypted(source)
    with connected(source) as old, connected(target) as new:
        assert schema(new) == schema(old)
        assert set(opened_by(new, OTHER_KEY).values()) == {PLAIN.encode()}
        assert new.scalar(sa.text("INSERT INTO reports (newest) VALUES (0) RETURNING id")) == 2


def test_a_backup_is_private_and_leaves_the_key_out_unless_asked(new_database, tmp_path):
    source, target, path = filled(new_database()), new_database(), tmp_path / "backup"
    env = {"TAILBOOK_HOME": str(tmp_path), "TAILBOOK_DATABASE_URL": source, "TAILBOOK_SECRET_KEY": KEY}
    with path.open("wb") as redirected:
        path.chmod(0o644)
        subprocess.run(
            [TAILBOOK, "backup", "-"], env=clean_environment() | env, stdout=redirected, check=True
        )
    assert stat.S_IMODE(path.stat().st_mode) == 0o600
    assert KEY.encode() not in path.read_bytes()
    assert KEY.encode() in backup_of(source)

    assert "TAILBOOK_OLD_SECRET_KEY" in restore(target, path.read_bytes()).locked[0]
    with connected(target) as connection:
        assert set(opened_by(connection, KEY).values()) == {PLAIN.encode()}


def test_an_older_backup_is_migrated(new_database):
    source, target = filled(new_database(), "0001"), new_database()
    restore(target, backup_of(source))
    assert unencrypted(source).items() <= unencrypted(target).items()
    with as_installation(target, OTHER_KEY), connected(target) as connection:
        assert migrate.standing(connection) == "current"
        assert rekeying.unreadable(connection) == {}


def test_data_is_replaced_only_on_request_and_by_a_whole_backup(new_database):
    url = filled(new_database())
    execute(url, "CREATE TABLE not_ours AS SELECT 1 AS n")
    data, backed_up = backup_of(url), unencrypted(url)
    execute(url, "UPDATE runs SET title = 'newer work'")
    before = unencrypted(url)

    with pytest.raises(Refusal, match="is not empty"):
        restore(url, data)
    with pytest.raises(Refusal, match="cut short"):
        restore(url, data[:-2000], replace=True)
    assert unencrypted(url) == before

    assert restore(url, data, replace=True) == (["not_ours"], [])
    assert unencrypted(url) == backed_up


def test_a_newer_database_can_be_backed_up_but_not_replaced_and_its_backup_is_refused(new_database):
    url = filled(new_database(), "0001")
    older = backup_of(url)
    execute(url, "UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(Refusal, match="The backup is of a newer Tailbook"):
        restore(url, backup_of(url))
    with pytest.raises(Refusal, match="left untouched"):
        restore(url, older, replace=True)


def test_a_key_from_the_environment_is_rotated_in_every_encrypted_column(new_database, tmp_path):
    url = filled(new_database())
    env = {"TAILBOOK_HOME": str(tmp_path), "TAILBOOK_DATABASE_URL": url, "TAILBOOK_SECRET_KEY": OTHER_KEY}

    with_wrong_key = run_cli("backup", tmp_path / "backup", env=env)
    assert (with_wrong_key.returncode, "does not open 4 stored values" in with_wrong_key.stderr) == (1, True)

    result = run_cli("key", "rotate", env=env | {"TAILBOOK_OLD_SECRET_KEY": KEY})
    assert result.returncode == 0, result.stderr
    with connected(url) as connection:
        opened = opened_by(connection, OTHER_KEY)
        assert "notification_channels.encrypted_destination" in opened
        assert set(opened.values()) == {PLAIN.encode()}
        assert set(opened_by(connection, KEY).values()) == {None}
        assert len(opened) == sum("encrypted" in column for _, column in contents(connection))
