"""The driver behind an IOMMU that translates, and that unmaps at once."""

import mmap
import re

import pytest

from gateware.contract import Status
from gateware.shell.registers import ERRORS
from tests.card.rig import ABORTED, SELF_TEST_ATTEMPTS, echo, keygen, public_key
from tests.support.card import Counts
from tests.vm import guest as guests
from tests.vm import inside, scenarios
from tests.vm.inside import DRIVER
from tests.vm.iommu_guest import CARD, IommuGuest

CI_KERNELS = guests.CI_KERNELS[-1:]
FOUR_GIB = 1 << 32
NO_ACCESS, READ_ONLY = 0, 1  # as in linux/iommu.h
NONSENSE = "the card wrote a completion that makes no sense"


def pytest_generate_tests(metafunc):
    """Linux gives out addresses from 4 GiB down, or with forcedac from the IOMMU's limit down."""
    choices = [False, True] if metafunc.config.getoption("--soak") else [False]
    metafunc.parametrize("forcedac", choices, scope="module", ids="forcedac={}".format)


@pytest.fixture(scope="module")
def booted(kernel, forcedac):
    with IommuGuest(kernel, f"iommu.forcedac={forcedac:d}") as guest:
        guest.plug_behind_iommu()
        guest.load_driver()
        yield guest


@pytest.fixture(autouse=True)
def no_faults(guest):
    yield
    assert guest.take_faults() == []


def check_card(guest):
    before = guest.counts()
    (done,) = guest.call(scenarios.exchange, [keygen(0, 99)])
    assert done.body.startswith(public_key(99))
    assert guest.counts() - before == Counts(keygen=1)


def test_the_card_works_at_addresses_where_there_is_no_memory(guest, forcedac):
    # A lazy domain is DMA-FQ, and one that does not translate is identity.
    assert guest.read(CARD / "iommu_group/type") == "DMA"
    rings = guest.reload_for_ring_addresses()
    ram = re.findall(r"(\w+)-(\w+) : System RAM", guest.read("/proc/iomem"))
    assert ram
    assert not any(int(a, 16) <= ring <= int(z, 16) for ring in rings for a, z in ram)
    assert {ring >= FOUR_GIB for ring in rings} == {forcedac}
    check_card(guest)


def test_long_records_cross_pages(guest):
    data = [bytes([tag, *range(251)]) * 31 for tag in range(4)]
    completions = guest.call(scenarios.exchange, [echo(*each) for each in enumerate(data)])
    assert [done.status for done in completions] == [Status.OK] * len(data)
    assert all(sent in done.body for sent, done in zip(data, completions, strict=True))


@pytest.mark.soak_only
def test_a_reset_under_load_makes_no_fault(guest):
    ended, afterwards = guest.call(scenarios.disturb, inside.sysfs() / "reset")
    assert (set(ended), afterwards) == ({Status.OK, ABORTED}, Status.OK)


def test_unbinding_under_load_makes_no_fault(guest):
    steps = [(DRIVER / step, CARD.name) for step in ("unbind", "bind")]
    seen = guest.call(scenarios.remove_and_return, *steps)
    assert (seen["ended"], seen["afterwards"]) == ({ABORTED}, Status.OK)


@pytest.mark.parametrize(
    ("ring", "access", "fault", "cause"),
    [
        (0, NO_ACCESS, ("read", "not mapped"), ERRORS["read_failed"]),
        pytest.param(
            1, READ_ONLY, ("write", "not permitted"), NONSENSE, marks=pytest.mark.soak_only
        ),
    ],
    ids=["requests unmapped", "completions read-only"],
)
def test_a_page_that_is_taken_away_stops_the_card(guest, ring, access, fault, cause):
    page, reset = guest.reload_for_ring_addresses()[ring], f"echo 1 >{inside.sysfs()}/reset"
    # The self-test uses the first page of each ring.
    failed = guest.run(
        f"""
        modprobe eccp_protect address={page} access={access}
        trap 'rmmod eccp_protect' EXIT
        {reset}
        """,
        check=False,
    )
    assert "Input/output error" in failed.stderr
    guest.call(inside.await_service)

    faults = guest.take_faults()
    assert (faults[0].access, faults[0].reason) == fault
    assert all(page <= each.address < page + mmap.PAGESIZE for each in faults)
    logged = [text.partition(": ")[2] for text in guest.take_warnings()]
    assert logged[:SELF_TEST_ATTEMPTS] == [f"self-test: {cause}"] * SELF_TEST_ATTEMPTS
    check_card(guest)
