from tailbook.cli.requests import amended


def test_a_parameter_that_is_set_anew_no_longer_chooses_cells():
    request = {"sweep": {"a": [1, 2], "b": [1, 2]}, "cells": [{"a": 1, "b": 1}, {"a": 2, "b": 2}]}
    assert amended(request, {})["cells"] == request["cells"]
    changed = amended(request, {"params": {"a": "3"}})
    assert (changed["sweep"], changed["cells"]) == ({"b": [1, 2]}, [{"b": 1}, {"b": 2}])
