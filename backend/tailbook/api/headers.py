"""Headers that every reply carries, and how the pages' files are cached and compressed."""

from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

# Mantine, CodeMirror and Plotly write styles into the page; Plotly exports pictures through blob: and data:.
# Such a style can fetch nothing from elsewhere, and no script but the server's own files can run.
_PAGE_POLICY = (
    "default-src 'none'; script-src 'self'; connect-src 'self'; style-src 'self' 'unsafe-inline'; "
    "font-src 'self'; img-src 'self' data: blob:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
# Whatever the API returns is data: if a browser is made to show it, it can run and fetch nothing.
_API_POLICY = "default-src 'none'; frame-ancestors 'none'; sandbox allow-downloads"

_ALWAYS = [
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cross-origin-resource-policy", b"same-origin"),
]
_ON_PAGES = [*_ALWAYS, (b"content-security-policy", _PAGE_POLICY.encode())]
_ON_API = [*_ALWAYS, (b"content-security-policy", _API_POLICY.encode())]


class ResponseHeaders:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        path = scope.get("path", "")
        is_asset = path.startswith("/assets/")  # Vite puts a hash of the content in each name
        has_copy = is_asset and path.endswith((".js", ".css"))  # and writes a gzipped copy beside these
        is_gzipped = has_copy and "gzip" in Headers(scope=scope).get("accept-encoding", "")

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = [*message.get("headers", ()), *(_ON_API if path.startswith("/api/") else _ON_PAGES)]
                is_found = message["status"] in (200, 206, 304)
                if all(name != b"cache-control" for name, _ in headers):
                    caching = (
                        b"max-age=31536000, immutable" if is_asset and is_found else b"private, no-cache"
                    )
                    headers.append((b"cache-control", caching))
                if has_copy:
                    headers.append((b"vary", b"accept-encoding"))
                if is_gzipped and is_found:
                    headers.append((b"content-encoding", b"gzip"))
                message["headers"] = headers
            await send(message)

        if is_gzipped:
            scope["path"] += ".gz"
        await self._app(scope, receive, send_with_headers)
