"""Countermeasure STORAGE_PARITY: all that a core stores has parity, checked on every read."""

from migen import Cat, If, Module, Signal
from migen.fhdl.structure import _Operator

from gateware.isa import WORD_BITS
from gateware.processor.pipeline import Value

GROUP_BITS = 30  # two levels of LUTs, which fit between a result and its block RAM
CHECK_BITS = 96  # three levels
GROUPS = range(0, WORD_BITS, GROUP_BITS)
STORED_BITS = WORD_BITS + len(GROUPS)


def parity(module: Module, value: Value) -> Signal:
    bit = Signal(name_override="parity")
    module.comb += bit.eq(_Operator("^", [value]))
    return bit


def with_parity(module: Module, value: Value) -> Value:
    """An even number of ones in all, so that zero needs no encoding."""
    if len(value) != WORD_BITS:
        return Cat(value, parity(module, value))
    return Cat(value, *(parity(module, value[start : start + GROUP_BITS]) for start in GROUPS))


def rom_word(value: int, width: int) -> int:
    value %= 1 << width
    return value | (value.bit_count() & 1) << width


class ParityChecks(Module):
    """`error` rises LATENCY cycles after a watched value has had odd parity."""

    LATENCY = 3

    def __init__(self) -> None:
        self.error = Signal()
        self.watched: set[Signal] = set()
        self._alarms: list[Value] = []

    def watch(self, value: Signal, when: Value = 1, late: Signal | None = None) -> None:
        """`late` has the value's parity bits a cycle later, if it has none of its own."""
        self.watched |= {value} if late is None else {value, late}
        parts = [value[start : start + CHECK_BITS] for start in range(0, len(value), CHECK_BITS)]
        odd_parts = Signal(len(parts), name_override="odd_parts")
        counts, alarm = Signal(name_override="parity_counts"), Signal(name_override="parity_alarm")
        self.sync += [
            If(when, odd_parts.eq(Cat(*(parity(self, part) for part in parts)))),
            counts.eq(when),
            alarm.eq(parity(self, odd_parts if late is None else Cat(odd_parts, late)) & counts),
        ]
        self._alarms.append(alarm)

    def compare(self, word: Value, expected: Value, when: Value) -> None:
        """For a word on its way into storage, which has no parity yet."""
        for start in range(0, len(word), CHECK_BITS):
            part = slice(start, start + CHECK_BITS)
            self._alarms.append(alarm := Signal(name_override="comparison_alarm"))
            self.sync += If(when, alarm.eq(word[part] != expected[part])).Else(alarm.eq(0))

    def forbid(self, condition: Value) -> None:
        self._alarms.append(alarm := Signal(name_override="condition_alarm"))
        self.sync += alarm.eq(condition)

    def do_finalize(self) -> None:
        self.sync += self.error.eq(Cat(*self._alarms) != 0)
