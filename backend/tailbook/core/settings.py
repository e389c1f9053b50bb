"""Settings, read from `TAILBOOK_*` environment variables. `.env.example` explains each."""

import re
from functools import cache
from typing import Annotated, Literal

from pydantic import Field, SecretStr, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

_KEY_CHARACTERS = 32
_DISTINCT_KEY_CHARACTERS = 10
_PLACEHOLDER = re.compile(
    r"change.?(me|this)|replace.?(me|this)|placeholder|example|insecure|secret.?key|your.?(key|secret)", re.I
)
_MAKE_KEY = 'make one with: python3 -c "import secrets; print(secrets.token_urlsafe(48))"'


def check_secret_key(key: str) -> None:
    if len(key) < _KEY_CHARACTERS:
        raise ValueError(f"must have at least {_KEY_CHARACTERS} characters; {_MAKE_KEY}")
    if _PLACEHOLDER.search(key) or len(set(key)) < _DISTINCT_KEY_CHARACTERS:
        raise ValueError(f"is a placeholder, which anyone could guess; {_MAKE_KEY}")


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix="TAILBOOK_", env_ignore_empty=True, hide_input_in_errors=True
    )

    database_url: str
    redis_url: str
    secret_key: SecretStr
    old_secret_key: SecretStr | None = None  # unchecked, so that a weak key can be replaced
    public_url: str = "http://127.0.0.1:8420"
    lease_seconds: float = Field(default=20, ge=2)
    slice_seconds: float = Field(default=300, ge=1)
    host_patience_seconds: float = Field(default=600, ge=1)
    log_format: Literal["json", "text"] = "json"
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    oidc_issuer: str = ""
    oidc_client_id: str = ""
    oidc_client_secret: SecretStr = SecretStr("")
    oidc_domains: Annotated[tuple[str, ...], NoDecode] = ()
    oidc_role: Literal["viewer", "member"] = "viewer"
    oidc_name: str = "single sign-on"

    @field_validator("secret_key")
    @classmethod
    def _unguessable(cls, key: SecretStr) -> SecretStr:
        check_secret_key(key.get_secret_value())
        return key

    @field_validator("public_url")
    @classmethod
    def _ready_for_a_path(cls, url: str) -> str:
        if not re.fullmatch(r"https?://[^\s/?#]+(/[^\s?#]*)?", url):
            raise ValueError("must be the address that people open, such as https://tailbook.example.com")
        return url.rstrip("/")

    @field_validator("oidc_issuer")
    @classmethod
    def _over_tls(cls, issuer: str) -> str:
        if issuer and not re.fullmatch(r"https://\S+|http://(localhost|127\.0\.0\.1)(:\d+)?(/\S*)?", issuer):
            raise ValueError("must be an https:// address, such as https://login.example.com")
        return issuer

    @field_validator("oidc_domains", mode="before")
    @classmethod
    def _split(cls, domains: object) -> object:
        return re.findall(r"[^\s,@]+", domains.lower()) if isinstance(domains, str) else domains

    @field_validator("oidc_client_id", "oidc_client_secret")
    @classmethod
    def _given_with_issuer(cls, value: str | SecretStr, info: ValidationInfo) -> str | SecretStr:
        if info.data.get("oidc_issuer") and not value:
            raise ValueError("is required with TAILBOOK_OIDC_ISSUER")
        return value


@cache
def settings() -> Settings:
    return Settings()
