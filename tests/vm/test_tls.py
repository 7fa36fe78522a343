"""A TLS handshake through OpenSSL's provider, the driver and /dev/eccp0."""

from tests.openssl.installation import SHIPPED, module_paths
from tests.openssl.material import HOST, Pki
from tests.support.card import BUILD, Counts


def test_an_async_server_does_its_handshake_on_the_card(guest, tmp_path):
    pki = Pki(tmp_path)
    files = {"ca": pki.ca.certificate, "site": pki.server.certificate, "key": pki.server.key_file}
    for name, path in files.items():
        guest.write(f"/run/{name}.pem", path.read_bytes())
    before = guest.counts()
    page = guest.run(f"""
        mkfifo /run/server-says
        OPENSSL_MODULES='{module_paths(BUILD)["OPENSSL_MODULES"]}' \\
        OPENSSL_CONF='{SHIPPED}/provider.cnf' openssl s_server -async -www -naccept 1 \\
            -accept {HOST}:4433 -cert /run/site.pem -key /run/key.pem >/run/server-says &
        exec 3</run/server-says
        grep -q ACCEPT <&3
        printf 'GET / HTTP/1.0\\r\\n\\r\\n' | openssl s_client -quiet -connect {HOST}:4433 \\
            -groups P-256 -CAfile /run/ca.pem -verify_return_error
        wait $!
    """).stdout
    assert page.startswith("HTTP/1.0 200 ok")
    assert guest.counts() - before == Counts(sign=1, keygen=1, ecdh=1)
