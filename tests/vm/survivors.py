"""Processes in the guest that work on while the host breaks their card. Each says what it saw."""

import errno
import os
import pickle
import tempfile
import time
from collections import Counter
from pathlib import Path

from gateware.contract import Status
from tests.support.libeccp import Library
from tests.support.waiting import wait_until
from tests.vm import agent, inside, scenarios
from tests.vm.device import Channel, flood

KERNEL_BURST = 8
PAUSE_SECONDS = 0.1  # between requests to a card that is away


def attribute(name):
    return (inside.sysfs() / name).read_text().strip()


class Recovery:
    """Follows the card from now until it has been reset and runs again."""

    def __init__(self):
        self._resets = attribute("resets")

    def is_over(self):
        return attribute("resets") != self._resets and attribute("state") == "running"


def fork(function, *arguments, user):
    """Returns a function that waits for the result."""
    reader, writer = os.pipe()
    if not (child := os.fork()):
        with open(writer, "wb") as stream:
            stream.write(agent.answer(pickle.dumps((function, arguments, user))))
        os._exit(0)
    os.close(writer)

    def join():
        with open(reader, "rb") as stream:
            result, failure = pickle.load(stream)
        os.waitpid(child, 0)
        assert not failure, failure
        return result

    return join


def checked_round(channel, work):
    """Sends each (request, result), tagged by its index. Returns the statuses of those taken."""
    requests = [request for request, _ in work]
    try:
        taken = os.writev(channel.fd, requests) // len(requests[0])
    except OSError as error:
        assert error.errno == errno.ENODEV
        time.sleep(PAUSE_SECONDS)
        return []
    completions = channel.receive(taken)
    assert [done.tag for done in completions] == list(range(taken))
    for done, (_, result) in zip(completions, work, strict=False):
        wanted = result if done.status == Status.OK else b""
        assert done.body == wanted.ljust(len(done.body), b"\0")
    return [done.status for done in completions]


def use_device(channel, work, recovery):
    """Ends with a round that wholly succeeds. Returns how all requests ended."""
    ended = Counter()
    while recovery and not recovery.is_over():
        ended.update(checked_round(channel, work))
    assert checked_round(channel, work) == [Status.OK] * len(work)
    return ended


def use_kernel(point):
    seen = scenarios.kernel_burst(KERNEL_BURST, 0)
    assert seen == ({"accepted": KERNEL_BURST}, point)


def channels_on_one_queue(count):
    """Channels are dealt to the users' queues in turn."""
    user_queues = int(attribute("queues")) - 1
    return [Channel.open() for _ in range(count * user_queues)][::user_queues]


def work_together(work_by_user, point, until_reset):
    """Users who share a ring, and a caller in the kernel. It announces that all work.

    Returns how the users' requests ended before the last round, which all get right.
    """
    recovery = Recovery() if until_reset else None
    channels = channels_on_one_queue(len(work_by_user))
    joins = [
        fork(use_device, channel, work, recovery, user=user)
        for channel, (user, work) in zip(channels, work_by_user.items(), strict=True)
    ]
    use_kernel(point)
    inside.announce()
    while recovery and not recovery.is_over():
        use_kernel(point)
        time.sleep(PAUSE_SECONDS)
    use_kernel(point)
    return sum((join() for join in joins), Counter())


def flood_until_reset():
    """Keeps every core that takes requests supplied. Returns how they ended."""
    recovery = Recovery()
    with flood(1) as completions:
        wait_until(lambda: completions)
        inside.announce()
        wait_until(recovery.is_over)
    return {done.status for done in completions}


def work_in_a_chroot(calls, expected):
    """A server's worker, with fallback on. It announces each move: card, software, card."""
    library = Library("/dev/eccp0")
    library.c.eccp_set_fallback(1)
    console = Path("/dev/console").open("w", buffering=1)  # noqa: SIM115

    def count(place):
        return sum(getattr(library.usage(), place))

    def work_until_all_is(place):
        def round_is_there():
            before = count(place)
            assert library.run(calls) == expected
            return count(place) - before == len(calls)

        wait_until(round_is_there)
        print(inside.ANNOUNCEMENT, file=console)

    if worker := os.fork():
        return os.waitstatus_to_exitcode(os.waitpid(worker, 0)[1])
    try:
        os.chroot(tempfile.mkdtemp())
        inside.OUTSIDER.become()
        for place in ("on_card", "in_software", "on_card"):
            work_until_all_is(place)
    except BaseException as error:
        print(repr(error), *[inside.ANNOUNCEMENT] * 3, file=console)
        os._exit(1)
    os._exit(0)
