"""TLS, mutual TLS, and the refusal to listen beyond loopback without a key."""

import ssl

import grpc
import httpx
import pytest
import trustme

import tilmach
from cluster import Cluster
from support.processes import run
from tilmach_common.errors import AccessError, InvalidInputError, UnavailableError
from tilmach_common.rpc.probe import is_serving
from tilmach_common.rpc.tls import Certificates
from tilmach_common.v1.segmenter_pb2 import SegmentRequest
from tilmach_common.v1.segmenter_pb2_grpc import SegmenterStub


def certificates(folder, authority, trusted=None):
    issued = authority.issue_cert("127.0.0.1")
    issued.cert_chain_pems[0].write_to_path(folder / "tls.crt")
    issued.private_key_pem.write_to_path(folder / "tls.key")
    (trusted or authority).cert_pem.write_to_path(folder / "ca.crt")
    return folder


@pytest.fixture(scope="module")
def authority():
    return trustme.CA()


@pytest.fixture(scope="module")
def folder(authority, tmp_path_factory):
    return certificates(tmp_path_factory.mktemp("tls"), authority)


@pytest.fixture(scope="module")
def secured(small_model, folder):
    with Cluster(
        small_model,
        {"combiner": 2},
        gateway=[f"--tls={folder}"],
        everywhere=[f"--mtls={folder}", "--health-port=0"],
        env={"TILMACH_API_KEY": "secret"},
    ) as cluster:
        yield cluster


def test_both_sides_answer_over_tls_and_need_the_key(secured, folder, texts):
    address, ca_file = f"tls://{secured.address()}", folder / "ca.crt"
    with tilmach.connect(address, api_key="secret", ca_file=ca_file) as translator:
        translation = translator.translate(texts[0], require_all_services=True)
    with tilmach.connect(address, ca_file=ca_file) as translator, pytest.raises(AccessError):
        translator.translate(texts[0])
    env = {"TILMACH_API_KEY": "secret", "TILMACH_CA_FILE": str(ca_file)}
    assert run("translate", "--server", address, stdin=texts[0], env=env)[0] == translation + "\n"
    reply = httpx.post(
        f"https://{secured['gateway'].addresses['http']}/translate",
        json={"q": texts[0], "source": "ug", "target": "zh", "api_key": "secret"},
        verify=ssl.create_default_context(cafile=ca_file),
        trust_env=False,
    )
    assert reply.json()["translatedText"] == translation


@pytest.mark.parametrize("scheme", ["", "tls://"])
def test_a_client_without_tls_or_without_trust_gets_nothing(secured, scheme):
    with (
        tilmach.connect(scheme + secured.address(), api_key="secret") as translator,
        pytest.raises(UnavailableError),
    ):
        translator.languages()


def test_a_service_answers_only_a_certificate_of_its_authority(
    secured, authority, folder, tmp_path
):
    def answers(credentials):
        with grpc.secure_channel(secured.address("segmenter"), credentials) as channel:
            call = SegmenterStub(channel).Segment.future(SegmentRequest(), timeout=20)
            return call.code() == grpc.StatusCode.OK

    stranger = certificates(tmp_path, trustme.CA(), trusted=authority)
    assert answers(Certificates.load(folder, mutual=True).for_client())
    assert not answers(Certificates.load(stranger, mutual=True).for_client())
    assert not answers(grpc.ssl_channel_credentials(authority.cert_pem.bytes()))


def test_the_plain_port_has_health_and_nothing_else(secured):
    assert all(is_serving(replica.addresses["health"]) for replica in secured.all())
    assert not is_serving(secured.address("segmenter"))
    with grpc.insecure_channel(secured["segmenter"].addresses["health"]) as channel:
        call = SegmenterStub(channel).Segment.future(SegmentRequest())
        assert call.code() == grpc.StatusCode.UNIMPLEMENTED


@pytest.mark.parametrize("name", ["tls.crt", "tls.key", "ca.crt"])
def test_a_bad_certificate_file_is_named(authority, tmp_path, name):
    (certificates(tmp_path, authority) / name).write_text("not PEM")
    with pytest.raises(InvalidInputError, match=name):
        Certificates.load(tmp_path, mutual=True)


@pytest.mark.parametrize("command", [(), ("gateway", "--services={service}:1")])
@pytest.mark.parametrize("host", ["0.0.0.0", "::"])
def test_a_keyless_gateway_stays_on_loopback(small_model, command, host):
    arguments = ("serve", *command, "--model", small_model, "--host", host)
    _, err = run(*arguments, env={"TILMACH_API_KEY": " "}, status=1)
    assert "TILMACH_API_KEY" in err
    assert "--api-keys" in err
