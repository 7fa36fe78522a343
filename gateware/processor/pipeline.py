"""Small pieces that every pipeline of a core is made of."""

from collections.abc import Iterator
from typing import Any

from litex.soc.interconnect import stream
from migen import Cat, CEInserter, If, Module, Record, Replicate, Signal

Value = Any  # a Migen expression
Layout = list[tuple[str, int]]

MAX_FANOUT = 256
LOADS_PER_REPLICA = 64


def data_register(width: int, name: str) -> Signal:
    """Data needs no reset: after one, zeros flow through it while the core is zeroized."""
    return Signal(width, name_override=name, reset_less=True)


def registered(module: Module, value: Value, name: str, unless_zero: Value = None) -> Signal:
    """The value one cycle later. A flip-flop clears for free, and then a multiplexer is an OR."""
    register = data_register(len(value), name)
    if unless_zero is None:
        module.sync += register.eq(value)
    else:
        module.sync += If(unless_zero, register.eq(value)).Else(register.eq(0))
    return register


def replica(module: Module, value: Value, name: str) -> Signal:
    """A register that synthesis may not merge with its twins, so that each keeps few loads."""
    register = registered(module, value, name)
    register.attr.add(("keep", "true"))
    return register


def spread(module: Module, value: Value, width: int, name: str) -> Iterator[tuple[slice, Signal]]:
    """Cuts a wide register into parts, and gives each its own replica of a control."""
    count = -(-width // (LOADS_PER_REPLICA + LOADS_PER_REPLICA // 8))
    for i in range(count):
        yield slice(i * width // count, (i + 1) * width // count), replica(module, value, name)


def delayed(module: Module, value: Value, cycles: int, name: str) -> Value:
    for _ in range(cycles):
        value = registered(module, value, name)
    return value


def extended(value: Value, width: int, signed: bool) -> Value:
    """Signs are extended by hand, because Verilog drops a sign at every slice."""
    if len(value) >= width:
        return value[:width]
    return Cat(value, Replicate(value[-1] if signed else 0, width - len(value)))


def is_any_of(value: Value, choices: Any) -> Value:
    return Cat(*(value == int(choice) for choice in choices)) != 0


def high_fanout(register: Signal) -> Signal:
    """Has Vivado repeat a register that thousands of flip-flops read."""
    register.attr.add(("max_fanout", MAX_FANOUT))
    return register


def enable_only_while(module: Module, submodule: Module, reasons: list[Value]) -> None:
    """Stops a submodule's registers a cycle after the last reason to run has gone.

    Idle slots carry zeros, so a pipeline that stops once they have filled it holds nothing and
    loses nothing. A simulator can then skip it, which makes the card's tests much faster.
    """
    CEInserter()(submodule)
    module.sync += submodule.ce.eq(Cat(*reasons) != 0)


class Stages:
    """Control that travels beside a datapath: `stages[n]` is `stages[first]`, n - first later.

    A later statement may overwrite a field on its way.
    """

    def __init__(self, module: Module, layout: Layout, first: int, last: int, name: str) -> None:
        self._stages = {first: Record(layout, name=f"{name}{first}")}
        for n in range(first + 1, last + 1):
            self._stages[n] = Stage(module, self[n - 1], f"{name}{n}")

    def __getitem__(self, stage: int) -> Any:
        return self._stages[stage]


class Stage:
    """A field gets its register when it is first used, because a shadow would keep a dead one."""

    def __init__(self, module: Module, earlier: Any, name: str) -> None:
        self._module, self._earlier, self._name = module, earlier, name
        self.layout = earlier.layout

    def __getattr__(self, field: str) -> Signal:
        earlier = getattr(self._earlier, field)
        register = Signal(len(earlier), name_override=f"{self._name}_{field}")
        self._module.sync += register.eq(earlier)
        setattr(self, field, register)
        return register

    def raw_bits(self) -> Value:
        return Cat(*(getattr(self, field) for field, _ in self.layout))


class RegisterSlice(Module):
    """Cuts every path of a stream, at half rate. While it is empty it follows its input.

    So its enable comes straight from a flip-flop, and it keeps no copy of what has passed.
    """

    def __init__(self, layout: Layout) -> None:
        self.sink, self.source = sink, source = stream.Endpoint(layout), stream.Endpoint(layout)
        sink.ready.reset = 1
        self.comb += source.valid.eq(~sink.ready)
        self.sync += If(
            sink.ready,
            sink.ready.eq(~sink.valid),
            source.last.eq(sink.last),
            *(getattr(source, name).eq(getattr(sink, name)) for name, _ in layout),
        ).Else(sink.ready.eq(source.ready))
