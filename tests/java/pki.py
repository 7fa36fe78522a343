"""Certificate authorities, with a time-stamp server, OCSP responders and CRLs on loopback.

OpenSSL makes the time stamps, and `cryptography` all else. A test queues faults by their names in
`faults["tsa"]`, `faults["ocsp"]` or `faults["crl"]`, and each spoils one answer.
"""

import datetime
import subprocess
import threading
from collections import Counter, deque
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec, ed25519
from cryptography.x509 import ocsp
from cryptography.x509.oid import AuthorityInformationAccessOID, ExtendedKeyUsageOID, NameOID

from tests.java.identity import key_usage, save_identity

DER, PEM = serialization.Encoding.DER, serialization.Encoding.PEM
DAY = datetime.timedelta(days=1)
SIGNER_DAYS = 30
AUTHORITY_DAYS = 3650

TSA_SETTINGS = """
[tsa]
default_tsa = own
[own]
serial = {0}.serial
signer_cert = {0}.pem
signer_key = {0}.pem
signer_digest = sha256
default_policy = 2.999.1
digests = sha256, sha384, sha512
ess_cert_id_alg = sha256
"""


def now():
    return datetime.datetime.now(datetime.UTC).replace(microsecond=0)


def with_last_byte_changed(data):
    return data[:-1] + bytes([data[-1] ^ 1])


@dataclass(frozen=True)
class Holder:
    key: object
    certificate: x509.Certificate

    @property
    def pem(self):
        form = serialization.PrivateFormat.PKCS8
        key = self.key.private_bytes(PEM, form, serialization.NoEncryption())
        return key + self.certificate.public_bytes(PEM)


def issue(name, issuer, *extensions, key=None, days=AUTHORITY_DAYS):
    """Without an issuer, it is self-signed."""
    key = key or ec.generate_private_key(ec.SECP256R1())
    subject = name
    if isinstance(name, str):
        subject = x509.Name([x509.NameAttribute(NameOID.COMMON_NAME, name)])
    builder = x509.CertificateBuilder(
        issuer.certificate.subject if issuer else subject,
        subject,
        key.public_key(),
        x509.random_serial_number(),
        now() - 10 * DAY,
        now() + days * DAY,
    )
    issuers_key = issuer.key if issuer else key
    identifiers = (
        x509.SubjectKeyIdentifier.from_public_key(key.public_key()),
        x509.AuthorityKeyIdentifier.from_issuer_public_key(issuers_key.public_key()),
    )
    for extension in (*identifiers, *extensions):
        critical = isinstance(extension, x509.BasicConstraints | x509.ExtendedKeyUsage)
        builder = builder.add_extension(extension, critical)
    digest = None if isinstance(issuers_key, ed25519.Ed25519PrivateKey) else hashes.SHA256()
    return Holder(key, builder.sign(issuers_key, digest))


class Pki:
    """For the length of a `with` block.

    The root answers OCSP itself, for the time-stamp server, and has a CRL for the issuing CA. That
    one issues the signers' certificates, and has a responder and a CRL.
    """

    def __init__(self, folder):
        self.folder = folder
        self.faults = {service: deque() for service in ("tsa", "ocsp", "crl")}
        self.requests = Counter()
        self.revoked = {}  # the time, by serial number
        self.closing = threading.Event()
        self._openssl = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self._server.pki = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        self.tsa_url = f"{self.url}/tsa"

        authority = x509.BasicConstraints(True, None), key_usage("key_cert_sign", "crl_sign")
        self.root = issue("Test root", None, *authority)
        self.issuer = issue("Test issuer", self.root, *authority, self._crl_at("root"))
        responding = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.OCSP_SIGNING]), x509.OCSPNoCheck()
        self.responder = issue("Test responder", self.issuer, *responding)
        self._impostors = {
            "stranger": issue("Test responder", None, *responding),
            "no responder": issue("Any subscriber", self.issuer),
        }
        stamping = x509.ExtendedKeyUsage([ExtendedKeyUsageOID.TIME_STAMPING])
        stamping = stamping, key_usage("digital_signature", "content_commitment")
        self.tsa = issue("Test time stamps", self.root, *stamping, self._ocsp_at("root"))

        folder.mkdir(exist_ok=True)
        self.trust = folder / "root.pem"
        self.trust.write_bytes(self.root.certificate.public_bytes(PEM))
        for name, holder in {"tsa": self.tsa, "other": issue("Stranger", None, *stamping)}.items():
            (folder / f"{name}.pem").write_bytes(holder.pem)
            (folder / f"{name}.cnf").write_text(TSA_SETTINGS.format(name))

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.05,)).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self._server.shutdown()
        self._server.server_close()

    def options(self, level):
        return "--level", level, "--tsa", self.tsa_url, "--trust", self.trust

    def signer(self, name="Town clerk", key=None, sources=("ocsp", "crl")):
        """`sources` are those that its certificate names for its status."""
        named = {"ocsp": self._ocsp_at("issuer"), "crl": self._crl_at("issuer")}
        usage = key_usage("digital_signature", "content_commitment")
        return issue(name, self.issuer, usage, *map(named.get, sources), key=key, days=SIGNER_DAYS)

    def identity(self, folder, signer=None):
        signer = signer or self.signer()
        return save_identity(folder, signer.key, signer.certificate, [self.issuer.certificate])

    def revoke(self, holder):
        self.revoked[holder.certificate.serial_number] = now()

    def stamp(self, query, fault):
        if fault == "another digest":
            query = with_last_byte_changed(query[:40]) + query[40:]
        elif fault == "another nonce":  # only certReq, of three bytes, follows it
            query = with_last_byte_changed(query[:-3]) + query[-3:]
        elif fault == "refusal":
            query = b"not a query"
        settings = "other.cnf" if fault == "stranger" else "tsa.cnf"
        command = "openssl", "ts", "-reply", "-config", settings, "-queryfile", "query"
        with self._openssl:
            (self.folder / "query").write_bytes(query)
            reply = subprocess.run(command, cwd=self.folder, capture_output=True, check=True).stdout
        if fault == "last year":
            year = b"\x18\x0f%d"  # the start of a GeneralizedTime
            return reply.replace(year % now().year, year % (now().year - 1))
        return reply

    def status(self, authority, query, fault):
        if fault == "refusal":
            later = ocsp.OCSPResponseStatus.TRY_LATER
            return ocsp.OCSPResponseBuilder.build_unsuccessful(later).public_bytes(DER)
        request = ocsp.load_der_ocsp_request(query)
        revoked = self.revoked.get(request.serial_number)
        status = ocsp.OCSPCertStatus.REVOKED if revoked else ocsp.OCSPCertStatus.GOOD
        start = now() - 3 * DAY * (fault == "stale")
        responder = self.responder if authority is self.issuer else authority
        responder = self._impostors.get(fault, responder)
        nonce = request.extensions.get_extension_for_class(x509.OCSPNonce).value
        return (
            ocsp.OCSPResponseBuilder()
            .add_response_by_hash(
                request.issuer_name_hash,
                request.issuer_key_hash,
                request.serial_number + (fault == "another certificate"),
                request.hash_algorithm,
                ocsp.OCSPCertStatus.UNKNOWN if fault == "unknown" else status,
                start,
                start + DAY,
                revoked,
                None,
            )
            .responder_id(ocsp.OCSPResponderEncoding.HASH, responder.certificate)
            .certificates([responder.certificate])
            .add_extension(x509.OCSPNonce(bytes(32)) if fault == "another nonce" else nonce, False)
            .sign(responder.key, hashes.SHA256())
            .public_bytes(DER)
        )

    def crl(self, authority, fault):
        start = now() - 3 * DAY * (fault == "stale")
        entries = [x509.RevokedCertificateBuilder(*entry).build() for entry in self.revoked.items()]
        builder = x509.CertificateRevocationListBuilder(
            authority.certificate.subject, start, start + DAY, revoked_certificates=entries
        )
        return builder.sign(authority.key, hashes.SHA256()).public_bytes(DER)

    def _ocsp_at(self, authority):
        address = x509.UniformResourceIdentifier(f"{self.url}/ocsp/{authority}")
        access = x509.AccessDescription(AuthorityInformationAccessOID.OCSP, address)
        return x509.AuthorityInformationAccess([access])

    def _crl_at(self, authority):
        address = x509.UniformResourceIdentifier(f"{self.url}/crl/{authority}")
        return x509.CRLDistributionPoints([x509.DistributionPoint([address], None, None, None)])


class Handler(BaseHTTPRequestHandler):
    """The faults that any of the services can have. The root's own answers are never spoiled."""

    def do_GET(self):
        with suppress(ConnectionError):
            self.answer(self.rfile.read(int(self.headers.get("Content-Length", 0))))

    do_POST = do_GET

    def answer(self, query):
        pki = self.server.pki
        service, _, name = self.path[1:].partition("/")
        pki.requests[self.path[1:]] += 1
        fault = pki.faults[service].popleft() if pki.faults[service] and name != "root" else None
        if fault == "silence":
            pki.closing.wait()
        elif fault in ("busy", "not found"):
            self.send_error(503 if fault == "busy" else 404)
        elif fault in ("trickle", "flood"):
            self.send_response(200)
            self.end_headers()
            while not pki.closing.wait(0.05):
                self.wfile.write(bytes(1 if fault == "trickle" else 1 << 20))
        elif fault == "web page":
            self.send(b"<html>Please log in</html>")
        else:
            if service == "tsa":
                body = pki.stamp(query, fault)
            elif service == "ocsp":
                body = pki.status(getattr(pki, name), query, fault)
            else:
                body = pki.crl(getattr(pki, name), fault)
            self.send(with_last_byte_changed(body) if fault == "forged" else body)

    def send(self, body):
        self.send_response(200)
        self.send_header("Content-Length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
