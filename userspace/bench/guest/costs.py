"""Counts the events of an observation."""

import re
from collections import Counter
from dataclasses import dataclass

from userspace.bench.guest.observer import Observation

LINE = re.compile(r"-(\d+) +\[(\d+)\] ..(.)\S* +[\d.]+: (\w+): (.*)")
ENTRIES = re.compile(r"entries-in-buffer/entries-written: (\d+)/(\d+)")
MEETING = ("NR 0 (0,", "NR 1 (1,")  # the load's read and write, to and from its observer


@dataclass(frozen=True)
class Event:
    thread: int
    cpu: int
    in_thread: bool  # and not in an interrupt that came while it ran
    name: str
    details: str

    def number(self, field: str) -> int:
        return int(re.findall(rf"\b{field}=(\d+)", self.details)[0])


@dataclass(frozen=True)
class Costs:
    interrupts: int
    system_calls: int
    context_switches: int
    other_threads_woken: int
    register_reads: int
    register_writes: int
    counter_readings: int


def events_of(observation: Observation) -> list[Event]:
    """From the load's first system call, until it tells its observer that it has finished."""
    ((kept, written),) = ENTRIES.findall(observation.trace)
    if kept != written:
        raise RuntimeError("the trace overflowed")
    events = [
        Event(int(thread), int(cpu), context == ".", name, details)
        for thread, cpu, context, name, details in LINE.findall(observation.trace)
    ]
    calls = [
        place
        for place, event in enumerate(events)
        if event.name == "sys_enter" and event.thread == observation.caller
    ]
    own = [place for place in calls if not events[place].details.startswith(MEETING)]
    return events[own[0] : calls[calls.index(own[-1]) + 1]]


def costs_of(observation: Observation) -> Costs:
    ours, seen = observation.threads | observation.interrupt_threads, Counter[str]()
    handling = set()  # the CPUs that are in the card's interrupt handler
    for event in events_of(observation):
        if event.name == "irq_handler_entry":
            handling.add(event.cpu)
            seen[event.name] += 1
        elif event.name == "irq_handler_exit":
            handling.discard(event.cpu)
        elif event.name == "sched_waking":
            woken = event.number("pid")
            handed_on = event.in_thread and event.thread in ours and woken in ours
            by_interrupt = event.cpu in handling or woken in observation.interrupt_threads
            if woken != observation.caller and (by_interrupt or handed_on):
                seen[event.name] += 1
        elif event.thread in ours:
            seen[event.name] += 1
    return Costs(
        interrupts=seen["irq_handler_entry"],
        system_calls=seen["sys_enter"],
        context_switches=seen["sched_switch"],
        other_threads_woken=seen["sched_waking"],
        register_reads=observation.register_reads,
        register_writes=observation.register_writes,
        counter_readings=observation.counter_readings,
    )
