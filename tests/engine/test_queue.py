from sqlalchemy.orm import Session

from tailbook.core import queue


def test_a_wake_up_waits_for_the_commit_and_not_only_for_a_savepoint(monkeypatch):
    sent = []
    monkeypatch.setattr(queue, "send", lambda *message: sent.append(message))
    with Session() as db, db.begin():
        with db.begin_nested():
            queue.send_after_commit(db, queue.DRIVE_RUN, 1, "run.default")
        assert sent == []
    assert sent == [(queue.DRIVE_RUN, 1, "run.default")]
