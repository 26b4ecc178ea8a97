"""Certificates, in a folder laid out as Kubernetes mounts a TLS secret."""

import ssl
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import grpc

from tilmach_common.errors import InvalidInputError


@dataclass(frozen=True)
class Certificates:
    chain: Path
    key: Path
    authority: Path | None  # that must have signed the other end's certificate

    @classmethod
    def load(cls, folder: Path, mutual: bool) -> Self:
        """Checks them, because gRPC reports a bad file as a port that is in use."""
        found = cls(folder / "tls.crt", folder / "tls.key", folder / "ca.crt" if mutual else None)
        try:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(found.chain, found.key, "")
        except OSError as error:
            raise InvalidInputError(
                f"{folder} needs a certificate in tls.crt and its key in tls.key, both as PEM "
                f"and with no password: {error.strerror}"
            ) from None
        if found.authority:
            read_authority(found.authority)
        return found

    def for_server(self) -> grpc.ServerCredentials:
        own = self.key.read_bytes(), self.chain.read_bytes()
        trusted = self.authority.read_bytes() if self.authority else None
        return grpc.ssl_server_credentials([own], trusted, require_client_auth=bool(trusted))

    def for_client(self) -> grpc.ChannelCredentials:
        trusted = self.authority.read_bytes() if self.authority else None
        return grpc.ssl_channel_credentials(trusted, self.key.read_bytes(), self.chain.read_bytes())


def read_authority(path: Path) -> bytes:
    try:
        ssl.create_default_context(cafile=path)
    except OSError as error:
        raise InvalidInputError(
            f"{path} must be an authority's certificate, as PEM: {error.strerror}"
        ) from None
    return path.read_bytes()
