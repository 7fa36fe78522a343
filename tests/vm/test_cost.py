"""What a request may cost the host, counted through libeccp and the driver."""

import pytest

from tests.vm import guest as guests
from userspace.bench.guest.costs import costs_of
from userspace.bench.guest.observer import observe

CI_KERNELS = guests.CI_KERNELS[-1:]
HARD_IRQ_PERCENT = "/sys/module/eccp/parameters/hard_irq_percent"


def measure(guest, count, in_flight):
    before = guest.counts()
    observation = guest.call(observe, count, in_flight)
    assert (guest.counts() - before).sign == 1 + count  # one warms up
    return costs_of(observation)


@pytest.mark.parametrize(("count", "in_flight"), [(4, 0), (96, 64)], ids=["blocking", "batched"])
def test_a_request_reads_no_register_and_wakes_only_its_caller(guest, count, in_flight):
    costs = measure(guest, count, in_flight)
    assert costs.register_reads == costs.counter_readings == 0
    assert costs.other_threads_woken == 0
    if in_flight:
        assert 0 < costs.interrupts < count / 2
        assert 0 < costs.register_writes < count / 2
    else:
        assert costs.interrupts == costs.register_writes == count


def test_a_thread_handles_the_interrupts_once_the_hard_handler_has_no_time_left(guest):
    usual = guest.read(HARD_IRQ_PERCENT)
    guest.write(HARD_IRQ_PERCENT, b"0")
    try:
        costs = measure(guest, 4, 0)
    finally:
        guest.write(HARD_IRQ_PERCENT, usual.encode())
    assert costs.other_threads_woken >= costs.interrupts == 4
