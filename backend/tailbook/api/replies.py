"""For replies so large or frequent that checking them against their schema would be much of the wait."""

import orjson
from fastapi import Response


def json_reply(body: object) -> Response:
    """Of plain JSON and dataclasses. The route names its `response_model`, and tests hold it to that."""
    options = orjson.OPT_UTC_Z | orjson.OPT_SERIALIZE_NUMPY
    return Response(orjson.dumps(body, option=options), media_type="application/json")
