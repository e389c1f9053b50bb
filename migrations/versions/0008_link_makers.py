"""The admin who made each invitation and reset link"""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    for table in ("invitations", "password_resets"):
        op.add_column(table, sa.Column("admin_id", sa.BigInteger(), sa.ForeignKey("users.id")))
