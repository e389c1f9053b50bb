"""One attempt to send a notification. A receiver's words are not repeated, since they may echo a key."""

import asyncio
import re
import smtplib
import ssl
import time
from dataclasses import replace
from datetime import UTC
from email.utils import parsedate_to_datetime

import httpx

from tailbook.automation import rendering
from tailbook.automation.destinations import Destination, Email, Slack, Webhook
from tailbook.automation.messages import Message
from tailbook.automation.outbox import Result
from tailbook.core.database import now

TIMEOUT_SECONDS = 15
_SLACK_REST_SECONDS = 1  # Slack takes one message a second


def send(message: Message, destination: Destination) -> Result:
    match destination:
        case Webhook(url=url, signing_key=key):
            return asyncio.run(_post(url, *rendering.webhook(message, key, int(time.time()))))
        case Slack(url=url):
            result = asyncio.run(_post(url, rendering.slack(message), {}))
            return replace(result, rest_seconds=max(result.rest_seconds, _SLACK_REST_SECONDS))
        case Email():
            return _mail(message, destination)


async def _post(url: str, body: bytes, headers: dict[str, str]) -> Result:
    # A proxy of the environment only tunnels HTTPS, but would read the address of plain HTTP.
    is_https = url.startswith("https:")
    client = httpx.AsyncClient(follow_redirects=False, trust_env=is_https, verify=is_https, timeout=None)
    headers = {"Content-Type": "application/json", "User-Agent": "Tailbook", **headers}
    try:
        async with (
            asyncio.timeout(TIMEOUT_SECONDS),
            client,
            client.stream("POST", url, content=body, headers=headers) as response,
        ):
            return _judge(response)
    except TimeoutError:
        return Result(f"No answer within {TIMEOUT_SECONDS} seconds.")
    except httpx.ConnectError as error:
        return Result(f"Could not connect: {error}.")
    except httpx.HTTPError as error:
        return Result(f"The exchange broke off with {type(error).__name__}.")


def _judge(response: httpx.Response) -> Result:
    status = response.status_code
    answered = f"It answered {status} {httpx.codes.get_reason_phrase(status)}".strip()
    if response.is_success:
        return Result()
    if response.is_redirect:
        return Result(f"{answered}. Redirects are not followed: give the channel the new address.")
    if status == httpx.codes.GONE:
        return Result(f"{answered}, so the channel is paused.", is_gone=True)
    return Result(f"{answered}.", rest_seconds=_asked_rest(response.headers.get("Retry-After", "")))


def _asked_rest(retry_after: str) -> float:
    if re.fullmatch(r"[0-9]{1,9}", retry_after):
        return int(retry_after)
    try:
        return max(0, (parsedate_to_datetime(retry_after).replace(tzinfo=UTC) - now()).total_seconds())
    except ValueError:
        return 0


def _mail(message: Message, destination: Email) -> Result:
    try:
        with _connect(destination) as server:
            if destination.security == "starttls":
                server.starttls(context=ssl.create_default_context())
            if destination.username:
                server.login(destination.username, destination.password)
            letter = rendering.mail(message, destination)
            refused = server.send_message(letter, destination.sender, destination.recipients)
    except smtplib.SMTPRecipientsRefused as error:
        is_final = all(code >= 500 for code, _ in error.recipients.values())
        return Result(_refusing(error.recipients), is_final=is_final)
    except smtplib.SMTPAuthenticationError as error:
        return Result(f"The mail server refused the username and password, with {error.smtp_code}.")
    except smtplib.SMTPResponseException as error:
        return Result(f"The mail server answered {error.smtp_code}.", is_final=error.smtp_code >= 500)
    except OSError as error:  # smtplib's other errors too, which are in its own words
        return Result(f"Could not send through the mail server: {str(error).rstrip('.')}.")
    # Another attempt would reach the others twice.
    return Result(f"{_refusing(refused)} The others have it.", is_final=True) if refused else Result()


def _connect(destination: Email) -> smtplib.SMTP:
    if destination.security == "tls":
        context = ssl.create_default_context()
        return smtplib.SMTP_SSL(*destination.server, timeout=TIMEOUT_SECONDS, context=context)
    return smtplib.SMTP(*destination.server, timeout=TIMEOUT_SECONDS)


def _refusing(recipients: dict[str, tuple[int, bytes]]) -> str:
    which = ", ".join(f"{address} with {code}" for address, (code, _) in recipients.items())
    return f"The mail server refused {which}."
