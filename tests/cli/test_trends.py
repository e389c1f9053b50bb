from tests.cli.calling import call
from tests.harness.trends import change_points, levels, post_history


def test_a_trend_is_read_and_its_change_point_is_marked(tailbook, document, name):
    ids = post_history(tailbook, name, levels((1000, 8), (800, 4)), labels={"branch": "main"})
    (change,) = change_points(tailbook, name)
    assert name in call(tailbook, "trends").stdout
    shown = call(tailbook, "trends", name, "--by", "commit").stdout
    assert "▁▁▁▁" in shown
    assert f"#{change['id']} " in shown

    document("change", "mark", "investigating", change["id"], "--note", "The new WAL writer?")
    listed = call(
        tailbook, "change", "list", "--experiment", name, "--open", "--state", "investigating"
    ).stdout
    assert f"run {ids[7]} (c7) → run {ids[8]} (c8)" in listed
    detail = call(tailbook, "change", "show", change["id"]).stdout
    for part in (change["sentence"], "The new WAL writer?", change["compare_path"], "label commit"):
        assert part in detail
