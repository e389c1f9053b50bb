"""Limits on what the server accepts. Those of a spec and its plan are in `tailbook.spec.limits`."""

JSON_BODY_BYTES = 2 * 2**20
UPLOAD_BYTES = 8 * 2**30
ARTIFACT_BYTES = 32 * 2**30
FILES_PER_STEP = 2000
PAGE_SIZE = 500
DETAIL_PAGE_SIZE = 5000  # a run's jobs, or a table's rows
