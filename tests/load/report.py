"""Adds up the parts, and judges them."""

from collections import Counter

from gateware.contract import USER_OPS, Op, operations_on
from gateware.contract.curves import CURVES

LEAST_CARD_SHARE = 0.6  # the outages and resets take about a fifth
WARM_REQUESTS = 10_000
MOST_GROWTH_KIB = 256
ENOUGH_RSA = 80  # that some are sure to outlast the faults
FUNCTION_OF = {Op.SIGN: "sign", Op.VERIFY: "verify", Op.KEYGEN: "public_key", Op.ECDH: "ecdh"}


def total(parts, key):
    return sum((Counter(part[key]) for part in parts), Counter())


def describe_counts(counts):
    names = "sent", "on_card", "in_software", "documented_errors", "lost", "duplicated", "wrong"
    return ", ".join(f"{name.replace('_', ' ')} {counts[name]:,}" for name in names)


def longest_life(parts):
    """The ends of two parts that the same processes lived through: once warm, and their last."""
    warm = [part for part in parts if part["finished"] and part["age"] >= WARM_REQUESTS]
    if not warm:
        return None
    last = max(warm, key=lambda part: part["age"])
    return next(part for part in warm if part["first_part"] == last["first_part"]), last


def broken_promises(parts):
    """What no run may show, however short."""
    counts = total(parts, "counts")
    yield from (complaint for part in parts for complaint in part["complaints"])
    if counts["lost"]:
        yield f"{counts['lost']} requests were lost"
    if counts["counted_by_cards"] + counts["uncounted_at_most"] < counts["on_card"]:
        yield "the cards counted fewer operations than libeccp says they did"
    if life := longest_life(parts):
        early, late = (part["footprints"] for part in life)
        for name in early:
            if late[name]["descriptors"] > early[name]["descriptors"]:
                yield f"{name} has more descriptors than before"
            if late[name]["memory_kib"] > early[name]["memory_kib"] + MOST_GROWTH_KIB:
                yield f"{name} has grown by more than {MOST_GROWTH_KIB} KiB"


def thin_coverage(parts):
    """What would make a long run prove too little."""
    counts, mix = total(parts, "counts"), total(parts, "mix")
    if counts["on_card"] < LEAST_CARD_SHARE * counts["sent"]:
        yield f"the cards did less than {LEAST_CARD_SHARE:.0%} of the requests"
    offered = ((c, op) for c in CURVES for op in operations_on(c) if op in USER_OPS)
    wanted = [f"{c.name} {FUNCTION_OF[op]}" for c, op in offered]
    wanted += ["P-256 sign_wrapped", "P-256 ecdh_wrapped", "Ed25519 sign_wrapped"]
    if counts["rsa"] >= ENOUGH_RSA:
        wanted += ["RSA-2048 sign", "RSA-2048 sign_wrapped"]
    if counts["sent"] >= 2 * WARM_REQUESTS:
        yield from (f"no card did {name}" for name in wanted if not mix[name])


def describe_footprints(parts):
    if not (life := longest_life(parts)):
        yield f"No process lived for {WARM_REQUESTS:,} requests, so memory was not compared."
        return
    if len({part["first_part"] for part in parts}) > 1:
        yield "The run was resumed. These are the processes that lived longest, by their own age."
    yield f"{'Private KiB, descriptors':<26}" + "".join(f"{'at':>5}{p['age']:>8,}" for p in life)
    for name in life[0]["footprints"]:
        samples = (part["footprints"][name] for part in life)
        yield f"{name:<26}" + "".join(
            f"{s['memory_kib']:>9,}{s['descriptors']:>4}" for s in samples
        )


def describe(parts):
    counts, faults = total(parts, "counts"), total(parts, "faults")
    yield f"Requests: {describe_counts(counts)}"
    yield f"Of 256 bits or fewer: {1 - counts['wide'] / counts['sent']:.1%}"
    yield f"Operations by the cards' own counters: {counts['counted_by_cards']:,}"
    yield "Faults: " + ", ".join(f"{kind} {count}" for kind, count in sorted(faults.items()))
    yield from describe_footprints(parts)
