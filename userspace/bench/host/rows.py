"""What is compared with what, and each row's target."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from userspace.bench.host.callers import Caller, Digest, Evp, Jca, Libeccp
from userspace.bench.host.results import Results
from userspace.bench.host.servers import AT_ONCE, Handshakes, Haproxy, Nginx

MODULES = ("provider", "engine")
DEPTH, JOBS, THREADS = 256, 32, 200
FALLBACK_SPEED = 0.90
SAME_COST = 1.10

# An operation, its curve, and the targets with async jobs and blocking.
OPERATIONS = {
    "sign": ("sign", "P-256", 0.25, 0.60),
    "verify": ("verify", "P-256", 0.10, 0.25),
    "ecdh": ("ecdh", "P-256", 0.15, 0.35),
    "x25519": ("ecdh", "X25519", 0.15, None),
}
# A group, the certificate's curve, the target, and the bursts in a round.
HANDSHAKES = {"x25519": ("X25519", "P-256", 0.85, 3), "p384": ("P-384", "P-384", 0.40, 1)}


@dataclass(frozen=True)
class Row:
    """The name's last word tells apart the rows of a group, which take turns on one card."""

    name: str
    table: str
    labels: tuple[str, ...]
    candidate: Caller
    baseline: Caller
    target: float | None = None  # the most CPU time, as a share of the baseline's
    held_to_earlier: bool = False  # its target is to cost no more than in an earlier run

    def after(self, earlier: Results | None) -> "Row":
        """The earlier run's upper quartile allows for its noise."""
        for row in earlier.comparisons if earlier and self.held_to_earlier else ():
            if row.name == self.name:
                return replace(self, target=row.quartiles[1])
        return self

    @property
    def group(self) -> str:
        return self.name.rpartition(".")[0]


def is_chosen(name: str, patterns: Sequence[str]) -> bool:
    """A pattern chooses the names that begin with its first word, and have its others."""
    words = name.split(".")
    wanted = [pattern.split(".") for pattern in patterns]
    return not wanted or any(each[0] == words[0] and set(each) <= set(words) for each in wanted)


def stock(op: str, curve: str = "P-256") -> Evp:
    return Evp(op, curve, count=1000)


def library_rows() -> Iterator[Row]:
    for op, target in (("sign", 0.05), ("verify", None)):
        labels = (f"libeccp, {DEPTH} in flight", f"P-256 {op}")
        caller = Libeccp(op, "P-256", DEPTH, count=20_000)
        yield Row(f"libeccp.{op}.queue", "requests", labels, caller, stock(op), target)


def evp_rows() -> Iterator[Row]:
    for style, jobs, count in (("async", JOBS, 3000), ("blocking", 1, 300)):
        for name, (op, curve, with_jobs, blocking) in OPERATIONS.items():
            for module in MODULES:
                manner = f"{jobs} async jobs" if jobs > 1 else style
                yield Row(
                    f"{style}.{name}.{module}",
                    "requests",
                    (f"{module.capitalize()}, {manner}", f"{curve} {op}"),
                    Evp(op, curve, module, jobs, count=count),
                    stock(op, curve),
                    with_jobs if jobs > 1 else blocking,
                )


def jca_rows() -> Iterator[Row]:
    """Software is at its best with one thread on its one CPU. The JIT needs a long warm-up."""
    for op, against_accp in (("sign", None), ("verify", 1.0)):
        card = Jca(op, "ECCP", THREADS, count=10_000, warm_up_rounds=10)
        for peer, count, target in (("SunEC", 200, 0.05), ("ACCP", 2000, against_accp)):
            labels = (f"JCA, {THREADS} threads, against {peer}", f"P-256 {op}")
            software = Jca(op, peer, count=count, warm_up_rounds=10)
            yield Row(f"jca.{op}.{peer.lower()}", "requests", labels, card, software, target)


def server_rows() -> Iterator[Row]:
    for name, (group, certificate, target, bursts) in HANDSHAKES.items():
        curves = f"{group}, {certificate}"
        for title, server, plainly in (
            ("HAProxy", Haproxy, "no async mode"),
            ("nginx", Nginx, "one worker"),
        ):
            prefix = f"{title.lower()}.{name}"
            caller = partial(Handshakes, server, group, certificate, count=bursts * AT_ONCE)
            for module in MODULES:
                labels = (f"{title}, {module}", curves)
                yield Row(
                    f"{prefix}.{module}", "handshakes", labels, caller(module), caller(), target
                )
            labels = (f"{title}, provider, against {plainly}", curves)
            yield Row(
                f"{prefix}.plain", "handshakes", labels, caller("provider"), caller(plain=True)
            )


def worker_rows() -> Iterator[Row]:
    for name, (group, certificate, _, bursts) in HANDSHAKES.items():
        worker = partial(Handshakes, Nginx, group, certificate, plain=True, count=bursts * AT_ONCE)
        labels = ("nginx, provider", f"{group}, {certificate}")
        yield Row(f"worker.{name}.provider", "worker", labels, worker("provider"), worker())


def overhead_rows() -> Iterator[Row]:
    for name, (op, curve, _, _) in OPERATIONS.items():
        for module in MODULES:
            labels = (f"{module.capitalize()}, falling back", f"{curve} {op}")
            caller = Evp(op, curve, module, falls_back=True, count=1000)
            yield Row(
                f"fallback.{name}.{module}",
                "overheads",
                labels,
                caller,
                stock(op, curve),
                1 / FALLBACK_SPEED,
            )
    for module in MODULES:
        labels = (f"{module.capitalize()}, loaded and unused", "`openssl dgst`")
        loaded, plain = Digest(module, count=20), Digest(count=20)
        yield Row(f"loading.{module}", "overheads", labels, loaded, plain, held_to_earlier=True)
    many, few = (Libeccp("sign", "P-256", DEPTH, idle, count=20_000) for idle in (1000, 10))
    labels = ("libeccp, 1,000 channels against 10", "P-256 sign")
    yield Row("channels.sign", "overheads", labels, many, few, SAME_COST)


ROWS = (*library_rows(), *evp_rows(), *jca_rows(), *server_rows(), *worker_rows(), *overhead_rows())
