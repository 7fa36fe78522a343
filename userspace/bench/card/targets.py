"""What the card has to reach: on the Acorn, unless a name says otherwise."""

from collections.abc import Iterator

from gateware.contract import Op
from gateware.contract.curves import BRAINPOOL256, ED25519, P256, P384, P521, X25519
from gateware.contract.rsa import RSA2048, RSA3072, RSA4096
from gateware.profiles import PCIE_HZ
from userspace.bench.card.results import Results, Row, rows_of
from userspace.bench.card.tasks import Task

PER_SECOND = {
    Task(P256, Op.SIGN): 1_000_000,
    Task(P256, Op.VERIFY): 237_000,
    Task(P256, Op.VERIFY_BY_TABLE): 511_000,
    Task(P256, Op.KEYGEN): 1_150_000,
    Task(P256, Op.ECDH): 271_000,
    Task(P384, Op.SIGN): 150_000,
    Task(P384, Op.VERIFY): 37_500,
    Task(P521, Op.SIGN): 98_000,
    Task(P521, Op.VERIFY): 27_000,
    Task(BRAINPOOL256, Op.VERIFY): 40_000,
    Task(X25519, Op.KEYGEN): 1_400_000,
    Task(X25519, Op.ECDH): 266_000,
    Task(ED25519, Op.SIGN): 298_000,
    Task(ED25519, Op.VERIFY): 230_000,
    Task(RSA2048, Op.SIGN): 7_100,
    Task(RSA3072, Op.SIGN): 1_900,
    Task(RSA4096, Op.SIGN): 900,
}
LONE_CYCLES = {
    Task(P256, Op.SIGN): 12_500,
    Task(P256, Op.VERIFY): 60_000,
    Task(P256, Op.VERIFY_BY_TABLE): 60_000,
    Task(P256, Op.KEYGEN): 12_500,
    Task(P256, Op.ECDH): 55_000,
}
EMPTY_PER_SECOND = 2_000_000
SCALING_TOLERANCE = 0.10
WRAPPING_COST = 0.10
SHARE_BESIDE_RSA = 0.5  # once the quota has adjusted to the other requests
LARGE_BOARD = {Op.SIGN: 4_000_000, Op.VERIFY: 1_500_000}  # on P-256, a second, from one process

# A wrapped signature of 130 bytes: two hashes of two blocks, each made twice, and the blinding's.
ED25519_HASH_BLOCKS = 9
SHA512_BLOCK_CYCLES = 96  # of the key unit's clock


def hashing_bound(results: Results, wrapped: Row) -> str:
    """It explains a miss, and does not excuse it."""
    if (wrapped.curve, wrapped.op) != Task(ED25519, Op.SIGN).names:
        return ""
    cycles = ED25519_HASH_BLOCKS * SHA512_BLOCK_CYCLES * results.clock_hz / PCIE_HZ
    return f", but the key unit's hashing alone takes {cycles:,.0f} cycles"


def misses(results: Results) -> Iterator[str]:
    for task, target in PER_SECOND.items():
        if (rate := results.full(task).projected_per_second) < target:
            yield f"{task} is projected at {rate:,.0f} a second; the target is {target:,}"
    for task, limit in LONE_CYCLES.items():
        (row,) = rows_of(results.lone, task)
        if row.cycles_per_op > limit:
            yield f"a lone {task} takes {row.cycles_per_op:,.0f} cycles; the limit is {limit:,}"
    for row in results.wrapped:
        if (cost := results.wrapping_cost(row)) > WRAPPING_COST:
            yield (
                f"a wrapped key adds {cost:.1%} to {row.curve} {row.op} at a depth of {row.depth}; "
                f"the limit is {WRAPPING_COST:.0%}{hashing_bound(results, row)}"
            )
    for row in results.scaling:
        if abs((share := results.scaling_efficiency(row)) - 1) > SCALING_TOLERANCE:
            yield (
                f"{row.curve} {row.op} on {row.cores} cores scales with {share:.0%} efficiency; "
                f"the tolerance is {SCALING_TOLERANCE:.0%}"
            )
    if results.empty_per_second < EMPTY_PER_SECOND:
        yield (
            f"the queues carry {results.empty_per_second:,.0f} empty requests a second; "
            f"the target is {EMPTY_PER_SECOND:,}"
        )
    for flood in results.floods:
        if flood.delay_cycles > flood.bound_cycles:
            yield (
                f"a flood of {flood.of} delays a P-256 {flood.op} by {flood.delay_cycles:,} "
                f"cycles; the bound is {flood.bound_cycles:,}"
            )
    for load in results.shares:
        if not load.rsa_first and load.kept < SHARE_BESIDE_RSA:
            yield (
                f"a flood of RSA leaves P-256 {load.op} {load.kept:.0%} of its rate; "
                f"the target is {SHARE_BESIDE_RSA:.0%}"
            )
