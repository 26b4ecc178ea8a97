"""Certificates, in a folder laid out as Kubernetes mounts a TLS secret."""

import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import grpc

from tilmach_common.errors import InvalidInputError


@dataclass(frozen=True)
class Certificates:
    """A service's certificate and key."""

    chain: Path
    key: Path
    authority: bytes | None  # that must have signed the other end's certificate

    @classmethod
    def load(cls, folder: Path, mutual: bool) -> Self:
        """Checks them, because gRPC reports a bad file as a port that is in use."""
        chain, key = folder / "tls.crt", folder / "tls.key"
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(chain, key, "")
        except OSError as error:
            raise InvalidInputError(
                f"{folder} needs a certificate in tls.crt and its key in tls.key, both as PEM "
                f"and with no password: {error.strerror}"
            ) from None
        return cls(chain, key, read_authority(folder / "ca.crt") if mutual else None)

    def for_server(self) -> grpc.ServerCredentials:
        return grpc.ssl_server_credentials(
            [self._own()], self.authority, require_client_auth=bool(self.authority)
        )

    def for_client(self) -> grpc.ChannelCredentials:
        return grpc.ssl_channel_credentials(self.authority, *self._own())

    def _own(self) -> tuple[bytes, bytes]:
        return self.key.read_bytes(), self.chain.read_bytes()


def read_authority(path: Path) -> bytes:
    try:
        ssl.create_default_context(cafile=path)
    except OSError as error:
        raise InvalidInputError(
            f"{path} must be an authority's certificate, as PEM: {error.strerror}"
        ) from None
    return path.read_bytes()
