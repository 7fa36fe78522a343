"""nginx serves handshakes while its card is pulled out and put back. Only `make soak` runs it."""

import json

from tests.openssl.installation import SHIPPED, module_paths
from tests.openssl.material import HOST, Pki
from tests.openssl.servers.running import PACKAGES
from tests.support.card import BUILD, PATIENCE_SECONDS
from tests.support.waiting import wait_until
from tests.vm import browser, inside
from tests.vm.guest import CI_KERNELS, Guest

PORT = 4433
CLIENTS = 8
ROUNDS = 3  # of each way to lose the card
HANDSHAKES = 40  # with the card and without it, in each round
FOLDER = "/run/nginx"


def start_nginx(guest, pki):
    stores = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    site = f"""
        {" ".join(f"{store}_temp_path {FOLDER}/{store};" for store in stores)}
        access_log off;
        client_header_timeout {PATIENCE_SECONDS}s;
        server {{
            listen {HOST}:{PORT} ssl;
            ssl_certificate site.pem;
            ssl_certificate_key key.pem;
            return 200;
        }}"""
    files = {"ca": pki.ca.certificate, "site": pki.server.certificate, "key": pki.server.key_file}
    guest.run(f"mkdir -p {FOLDER}/sites-enabled")
    guest.write(f"{FOLDER}/sites-enabled/site", site.encode())
    for name, path in files.items():
        guest.write(f"{FOLDER}/{name}.pem", path.read_bytes())
    guest.run(f"""
        cp '{SHIPPED}/nginx.conf' '{PACKAGES}/etc/nginx/mime.types' {FOLDER}
        ECCP_FALLBACK=on OPENSSL_CONF='{SHIPPED}/provider.cnf' \\
        OPENSSL_MODULES='{module_paths(BUILD)["OPENSSL_MODULES"]}' '{PACKAGES}/usr/sbin/nginx' \\
            -c {FOLDER}/nginx.conf -g 'pid {FOLDER}/pid; error_log {FOLDER}/log;' 2>{FOLDER}/log
    """)


def operations(guest):
    """Of all the workers, by where they were done."""
    processes = json.loads(guest.run("eccp usage --json").stdout)
    places = ("on_card", "in_software")
    return {place: sum(sum(each[place].values()) for each in processes) for place in places}


def await_signatures_on_card(guest):
    guest.call(inside.await_service)
    before = guest.counts()
    wait_until(lambda: (guest.counts() - before).sign >= HANDSHAKES)


def await_handshakes_in_software(guest):
    before, served = operations(guest), guest.call(browser.outcomes).total()
    wait_until(lambda: operations(guest)["in_software"] > before["in_software"])
    wait_until(lambda: guest.call(browser.outcomes).total() >= served + HANDSHAKES)


def test_no_handshake_fails_while_the_card_comes_and_goes(tmp_path, report):
    with Guest(CI_KERNELS[-1]) as guest:
        guest.load_driver()
        start_nginx(guest, Pki(tmp_path))
        clients = guest.call(browser.start, CLIENTS, (HOST, PORT), f"{FOLDER}/ca.pem")
        by_surprise = (lambda: guest.inject("removed"), lambda: guest.inject("returned"))
        by_the_slots_button = (lambda: guest.unplug(0), lambda: guest.plug(0))

        await_signatures_on_card(guest)
        assert operations(guest)["in_software"] == 0
        for remove, restore in [by_surprise, by_the_slots_button] * ROUNDS:
            remove()
            await_handshakes_in_software(guest)
            restore()
            await_signatures_on_card(guest)

        guest.call(browser.STOP.touch)
        wait_until(lambda: guest.call(browser.have_ended, clients))
        outcomes, done = guest.call(browser.outcomes), operations(guest)
        served = outcomes.pop(browser.SERVED)
        report(
            f"nginx, with its card removed {2 * ROUNDS} times: {served} handshakes, "
            f"{outcomes.total()} failures, {done['on_card']} operations on the card, "
            f"{done['in_software']} in software"
        )
        assert outcomes == {}
        assert guest.read(f"{FOLDER}/log") == ""
        # A key, an agreement and a signature each.
        assert sum(done.values()) == 3 * served
        warnings = [text.partition(": ")[2] for text in guest.take_warnings()]
        assert warnings == ROUNDS * [
            "resetting: the card does not answer",
            "out of service: -ENODEV (the card does not answer)",
        ]
