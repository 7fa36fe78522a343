"""Times the queues with the stopwatch: empty requests, and P-256 in a flood."""

from functools import cache

from gateware import contract
from gateware.contract import Op, record_format
from gateware.contract.algorithms import KEY_TABLE_POINTS, Size
from gateware.contract.curves import P521, Montgomery, Weierstrass
from gateware.contract.rsa import RSA4096, Rsa
from gateware.isa import CONTEXTS, MAX_BURST
from gateware.isa.divsteps import DRAINS, FEEDS
from gateware.microcode.generator import table_of
from gateware.processor.divstep_unit import JUMP_CYCLES
from gateware.profiles import PROFILES
from userspace.bench.card.results import Flood, Share
from userspace.bench.card.runs import kept_full
from userspace.bench.card.tasks import RSA_PER_CORE, Task, work_of
from userspace.bench.command import BUILD, output_of

EMPTY_COUNT = 4000
FLOOD = Task(P521, Op.VERIFY)  # the longest on its curve
LOADING_CYCLES = 600  # one request of the flood enters a core in about 440
RSA_FLOOD = Task(RSA4096, Op.SIGN)
RSA_FLOOD_COUNT = 256  # more than any quota
RSA_ENTRY_SECONDS = 60e-6  # at most: a wrapped RSA-4096, under the previous wrapping key
RSA_SETUP_CYCLES = 300_000  # by then the flood is exponentiating, with its longest bursts
LONGEST_LOAN = JUMP_CYCLES + 3 * MAX_BURST  # of a divstep unit, with its waits for the add lane

Load = tuple[int, int, bytes]  # its first cycle, its count and its request


def record(op: Op, curve_id: int, length: int, operands: bytes = b"") -> bytes:
    values = {"version": contract.CONTRACT_VERSION, "op": op, "curve": curve_id, "length": length}
    header = b"".join(values.get(f.name, 0).to_bytes(f.size, "little") for f in contract.HEADER)
    return (header + operands).ljust(length, b"\0")


def operands_for(task: Task) -> dict[str, int]:
    """Those that cannot be just any small number."""
    curve = task.curve
    if isinstance(curve, Rsa):
        # No key, so the request would end in a fault. That shows if a flood ends too soon.
        return {"key": (1 << curve.operand_bits(Size.CRT_KEY)) - 1}
    if isinstance(curve, Montgomery):
        return {"x": curve.gu, "y": 0}
    assert isinstance(curve, Weierstrass)
    if task.reuses_key:
        xs, ys = zip(*table_of(curve, 0)[:KEY_TABLE_POINTS], strict=True)
        table = b"".join(n.to_bytes(contract.CHUNK_BYTES) for n in xs + ys)
        return {"table": int.from_bytes(table)}
    return {"x": curve.gx, "y": curve.gy}


def request_for(task: Task) -> bytes:
    """Any operands in range will do, because none changes the cycles taken."""
    layout, chosen = record_format(task.op, task.curve), operands_for(task)
    operands = b"".join(chosen.get(f.name, 2).to_bytes(f.size) for f in layout.operands)
    return record(task.op, task.curve.id, layout.request_bytes(), operands)


def time_last(profile: str, *loads: Load) -> int:
    """Each load has a channel, and so a queue, of its own."""
    lines = "".join(f"{start} {count} {request.hex()}\n" for start, count, request in loads)
    return int(output_of(BUILD / "bench/stopwatch", profile, feed=lines))


def empty_request_cycles(profile: str, count: int = EMPTY_COUNT) -> float:
    return time_last(profile, (0, count, record(Op.NOP, 0, contract.RECORD_ALIGN))) / count


@cache
def cycles_alone(profile: str, task: Task, count: int = 1) -> int:
    return time_last(profile, (0, count, request_for(task)))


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
    return Flood(str(FLOOD), task.names[1], alone, behind - alone, bound)


def rsa_flood(start: int) -> Load:
    return start, RSA_FLOOD_COUNT, request_for(RSA_FLOOD)


def rsa_delay_bound(profile: str, task: Task) -> int:
    """docs/driver.md derives it."""
    card = PROFILES[profile]
    to_enter = round(RSA_PER_CORE * card.cores * RSA_ENTRY_SECONDS * card.clock_hz)
    others = CONTEXTS // 2 - 1
    return to_enter + work_of(task).steps * others * (MAX_BURST + 1)


def measure_rsa_flood(profile: str, task: Task) -> Flood:
    alone, bound = cycles_alone(profile, task), rsa_delay_bound(profile, task)
    behind = time_last(profile, rsa_flood(0), (RSA_SETUP_CYCLES, 1, request_for(task)))
    return Flood(str(RSA_FLOOD), task.names[1], alone, behind - alone, bound)


def measure_share(profile: str, task: Task, rsa_first: bool, count: int | None = None) -> Share:
    count = count or kept_full(profile, task).count // 2  # the flood must outlast it
    flood_start, own_start = (0, RSA_SETUP_CYCLES) if rsa_first else (1, 0)
    flooded = time_last(profile, rsa_flood(flood_start), (own_start, count, request_for(task)))
    return Share(task.names[1], rsa_first, cycles_alone(profile, task, count), flooded)
