from fastapi import APIRouter

from tailbook.api.dependencies import Admin, Db, Viewer
from tailbook.api.schemas.access import (
    InvitationIn,
    InvitationOut,
    NewInvitation,
    NewReset,
    UserChange,
    UserOut,
)
from tailbook.api.schemas.base import RowId
from tailbook.auth import audit, invitations, resets, users

router = APIRouter(tags=["users"])


@router.get("/users")
def list_users(_: Viewer, db: Db) -> list[UserOut]:
    return [UserOut.model_validate(user) for user in users.people(db)]


@router.patch("/users/{user_id}")
def change_user(user_id: RowId, body: UserChange, _: Admin, db: Db) -> UserOut:
    user = users.update(db, user_id, body.role, body.archived)
    resets.cancel(db, user)  # a stray link must not gain the new rights
    audit.add_details(email=user.email)
    return UserOut.model_validate(user)


@router.post("/users/{user_id}/reset", status_code=201)
def create_reset_link(user_id: RowId, admin: Admin, db: Db) -> NewReset:
    """A one-time link with which the user sets a new password. The old one works until then."""
    user = users.get(db, user_id)
    reset, link = resets.create(db, user, admin)
    audit.add_details(email=user.email)
    return NewReset.build(reset, link=link)


@router.get("/invitations")
def list_invitations(_: Admin, db: Db) -> list[InvitationOut]:
    return [InvitationOut.model_validate(invitation) for invitation in invitations.pending(db)]


@router.post("/invitations", status_code=201)
def invite(body: InvitationIn, admin: Admin, db: Db) -> NewInvitation:
    invitation, link = invitations.create(db, body.email, body.role, admin)
    return NewInvitation.build(invitation, link=link)


@router.delete("/invitations/{invitation_id}", status_code=204)
def withdraw_invitation(invitation_id: RowId, _: Admin, db: Db) -> None:
    invitations.withdraw(db, invitation_id)
