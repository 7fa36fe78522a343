"""A pipelined signed multiplier that starts a product in every cycle, from 176 DSP slices."""

from migen import Cat, Module, Signal

from gateware.isa.reductions import COLUMN_BITS
from gateware.processor.columns import AdderTrees, Term, cuts, depth_for, field_of, packed
from gateware.processor.pipeline import Value, delayed, registered

# A DSP48 multiplies 25 by 18 signed bits, and adds its neighbour's sum shifted down by 17.
A_TILE_BITS = 24
B_TILE_BITS = 17
DSP_CYCLES = 3  # its input, product and sum registers
CASCADE = 4  # a longer one saves adders, but costs a cycle for each slice


def tiles(operand: Value, bits: int) -> list[Value]:
    """The last tile has the sign."""
    starts = range(0, len(operand) - 1, bits)
    return [operand[s : s + bits] for s in starts[:-1]] + [operand[starts[-1] :]]


def joined(low: Signal, high: Signal, start: int, end: int) -> Value:
    """Cat(low, high)[start:end], without the wide wire that a simulator would fill every cycle."""
    parts = low[start:end], high[max(start - len(low), 0) : max(end - len(low), 0)]
    return Cat(*(part for part in parts if part.start < part.stop))


class Multiplier(Module):
    """`columns` add up to a * b, `latency` cycles later."""

    def __init__(self, a: Value, b: Value, column_count: int) -> None:
        a_tiles, b_tiles = tiles(a, A_TILE_BITS), tiles(b, B_TILE_BITS)
        b_inputs = [
            self._input(delayed(self, tile, j % CASCADE, "b_skew"), tile is b_tiles[-1], "dsp_b")
            for j, tile in enumerate(b_tiles)
        ]

        terms: list[list[Term]] = [[] for _ in range(column_count)]
        for i, tile in enumerate(a_tiles):
            a_inputs = [self._input(tile, tile is a_tiles[-1], "dsp_a")]
            while len(a_inputs) < CASCADE:
                a_inputs.append(self._input(a_inputs[-1], tile is a_tiles[-1], "dsp_a"))
            for j in range(0, len(b_tiles), CASCADE):
                low, high = self._cascade(a_inputs, b_inputs[j : j + CASCADE])
                shift, width = i * A_TILE_BITS + j * B_TILE_BITS, len(low) + len(high)
                for start, end in cuts(width, shift):
                    column, place = divmod(shift + start, COLUMN_BITS)
                    part = field_of(joined(low, high, start, end), high.signed and end == width)
                    terms[column].append(Term(part, place))

        rows = [packed(column) for column in terms]
        depth = max(map(depth_for, rows))
        self.submodules.trees = AdderTrees(rows, [depth] * column_count, "product")
        self.columns = self.trees.sums
        self.latency = DSP_CYCLES + CASCADE - 1 + depth

    def _input(self, tile: Value, signed: bool, name: str) -> Signal:
        register = Signal((len(tile), signed), name_override=name, reset_less=True)
        self.sync += register.eq(tile)
        return register

    def _cascade(self, a_inputs: list[Signal], b_inputs: list[Signal]) -> tuple[Signal, Signal]:
        """Each slice works a cycle after the one before, and finishes 17 more bits."""
        finished: list[Value] = []
        total = None
        for a, b in zip(a_inputs, b_inputs, strict=True):
            signed = a.signed or b.signed
            shape = len(a) + len(b), signed
            product = Signal(shape, name_override="dsp_m", reset_less=True)
            previous, total = total, Signal(shape, name_override="dsp_p", reset_less=True)
            self.sync += product.eq(a * b)
            if previous is None:
                self.sync += total.eq(product)
            else:
                self.sync += total.eq(product + (previous >> B_TILE_BITS))
                finished = [registered(self, Cat(*finished, previous[:B_TILE_BITS]), "deskew")]
        assert total is not None
        return finished[0], total
