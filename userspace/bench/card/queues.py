"""Times the queues with the stopwatch: empty requests, and one request behind a flood."""

from functools import cache

from gateware import contract
from gateware.contract import Op, record_format
from gateware.contract.algorithms import KEY_TABLE_POINTS
from gateware.contract.curves import P521, Montgomery, Weierstrass
from gateware.isa import MAX_BURST
from gateware.isa.divsteps import DRAINS, FEEDS
from gateware.microcode.generator import table_of
from gateware.processor.divstep_unit import JUMP_CYCLES
from gateware.profiles import PROFILES
from userspace.bench.card.results import Flood
from userspace.bench.card.tasks import Task, work_of
from userspace.bench.command import BUILD, output_of

EMPTY_COUNT = 4000
FLOOD = Task(P521, Op.VERIFY)  # the longest on its curve
LOADING_CYCLES = 600  # one request of the flood enters a core in about 440
LONGEST_LOAN = JUMP_CYCLES + 3 * MAX_BURST  # of a divstep unit, with its waits for the add lane


def record(op: Op, curve_id: int, length: int, operands: bytes = b"") -> bytes:
    values = {"version": contract.CONTRACT_VERSION, "op": op, "curve": curve_id, "length": length}
    header = b"".join(values.get(f.name, 0).to_bytes(f.size, "little") for f in contract.HEADER)
    return (header + operands).ljust(length, b"\0")


def request_for(task: Task) -> bytes:
    """Any operands in range will do, because none changes the cycles taken."""
    curve = task.curve
    assert isinstance(curve, Weierstrass | Montgomery)
    x, y = (curve.gx, curve.gy) if isinstance(curve, Weierstrass) else (curve.gu, 0)
    point = {"x": x, "y": y}
    if task.reuses_key:
        assert isinstance(curve, Weierstrass)
        xs, ys = zip(*table_of(curve, 0)[:KEY_TABLE_POINTS], strict=True)
        point["table"] = int.from_bytes(b"".join(n.to_bytes(contract.CHUNK_BYTES) for n in xs + ys))
    layout = record_format(task.op, curve)
    operands = b"".join(point.get(f.name, 2).to_bytes(f.size) for f in layout.operands)
    return record(task.op, curve.id, layout.request_bytes(), operands)


def time_last(profile: str, *loads: tuple[int, int, bytes]) -> int:
    """A load is its first cycle, its count and its request. Each has a queue of its own."""
    lines = "".join(f"{start} {count} {request.hex()}\n" for start, count, request in loads)
    return int(output_of(BUILD / "bench/stopwatch", profile, feed=lines))


def empty_request_cycles(profile: str, count: int = EMPTY_COUNT) -> float:
    return time_last(profile, (0, count, record(Op.NOP, 0, contract.RECORD_ALIGN))) / count


@cache
def cycles_alone(profile: str, task: Task) -> int:
    return time_last(profile, (0, 1, request_for(task)))


def delay_bound(profile: str, task: Task) -> int:
    """For two cores or more. docs/performance.md derives it."""
    flood, own = work_of(FLOOD), work_of(task)
    others = flood.per_core - 1
    served = flood.products + flood.additions + flood.steps + flood.jumps * LONGEST_LOAN
    for_a_place = cycles_alone(profile, FLOOD) + others * served
    for_a_step = MAX_BURST + 1 + FEEDS + DRAINS
    return for_a_place + others * (own.steps * for_a_step + own.jumps * LONGEST_LOAN)


def measure_flood(profile: str, task: Task) -> Flood:
    """The request comes just after the flood has taken every context, so it waits longest."""
    cores, flood = PROFILES[profile].cores, work_of(FLOOD)
    alone, bound = cycles_alone(profile, task), delay_bound(profile, task)
    outlasting = 2 * bound * cores // flood.products  # so that starving would break the bound
    behind = time_last(
        profile,
        (0, outlasting, request_for(FLOOD)),
        (cores * flood.per_core * LOADING_CYCLES, 1, request_for(task)),
    )
    if behind - alone < flood.products:
        raise SystemExit(f"the {task} did not wait for a context: the flood needs longer to load")
    return Flood(task.names[1], alone, behind - alone, bound)
