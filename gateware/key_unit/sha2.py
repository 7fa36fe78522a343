"""SHA-256 and SHA-512 (FIPS 180-4) on one datapath, at a round a cycle.

SHA-256 uses the upper half of each register. The lower half is then zero, and carries nothing in.

The whole datapath moves in steps. Round t is spread over seven, with one carry chain in each:

    t      W[t], from the sink or the schedule
    t + 1  K + W
    t + 2  h + K + W
    t + 3  d + h + K + W
    t + 4  e = d + h + K + W + Σ1(e) + Ch(e, f, g)
    t + 5  T1 = e - d
    t + 6  a = T1 + Σ0(a) + Maj(a, b, c)

So d and h are used before they would reach registers of their own, and have none.

The hash value H turns in a ring of eight registers, past one adder. Before step s of a block,
its word i is at place (i + s - 1) mod 8. The taps below follow from that.
"""

from collections.abc import Callable, Iterable, Iterator
from itertools import count, islice, pairwise

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import READ_FIRST, C, Case, Cat, If, Mux, Replicate, Signal

from gateware.contract.hashes import SHA512
from gateware.key_unit.interfaces import WORD_BITS, WORD_BYTES, WORD_LAYOUT, Sha2Mode
from gateware.key_unit.store import rom
from gateware.processor.pipeline import Value, data_register, high_fanout, is_any_of

HALF = WORD_BITS // 2
LOWER, UPPER = slice(HALF), slice(HALF, None)
STATE_WORDS, BLOCK_WORDS = 8, 16
ROUNDS_256, ROUNDS_512 = 64, 80
ROM_WORDS = 512  # a whole block RAM, or synthesis would spend LUTs

# The steps in which H enters the working variables, from h to e and from d to a,
LOAD_E, LOAD_A = range(0, 4), range(2, 6)
# and those in which they are added to it. SHA-256 skips steps, so that it ends alike.
ADD_E, ADD_A = range(ROUNDS_512 + 1, ROUNDS_512 + 5), range(ROUNDS_512 + 5, ROUNDS_512 + 9)
LAST_LAP = ADD_A[-1] // STATE_WORDS

Amounts = tuple[int, int, int]
# Of SHA-512 and of SHA-256, and whether the third rotates or shifts.
Sigma = tuple[Amounts, Amounts, Callable[[Value, int, int], Value]]


def primes() -> Iterator[int]:
    return (n for n in count(2) if all(n % divisor for divisor in range(2, n)))


def cube_root(n: int) -> int:
    root = 0
    for bit in reversed(range(n.bit_length() // 3 + 1)):
        if (root | 1 << bit) ** 3 <= n:
            root |= 1 << bit
    return root


def round_constants() -> list[int]:
    """The fractions of the primes' cube roots. SHA-256's are their upper halves."""
    roots = (cube_root(prime << 3 * WORD_BITS) for prime in islice(primes(), ROUNDS_512))
    return [root % 2**WORD_BITS for root in roots]


def rotr(x: Value, n: int, start: int) -> Value:
    """Half a word of x rotated right, from bit `start` on."""
    start = (start + n) % len(x)
    if start + HALF <= len(x):
        return x[start : start + HALF]
    return Cat(x[start:], x[: start + HALF - len(x)])


def shr(x: Value, n: int, start: int) -> Value:
    return x[start + n : start + n + HALF]


def sigma(x: Signal, function: Sigma, is_512: Value, is_256: Value) -> list[Value]:
    """The lower and the upper half of one hash's function, or zeros."""
    amounts_512, amounts_256, third = function

    def half(word: Value, amounts: Amounts, start: int) -> Value:
        i, j, k = amounts
        return rotr(word, i, start) ^ rotr(word, j, start) ^ third(word, k, start)

    lower, upper = (only_if(is_512, half(x, amounts_512, start)) for start in (0, HALF))
    return [lower, upper | only_if(is_256, half(x[UPPER], amounts_256, 0))]


BIG_SIGMA_0: Sigma = (28, 34, 39), (2, 13, 22), rotr
BIG_SIGMA_1: Sigma = (14, 18, 41), (6, 11, 25), rotr
SMALL_SIGMA_0: Sigma = (1, 8, 7), (7, 18, 3), shr
SMALL_SIGMA_1: Sigma = (19, 61, 6), (17, 19, 10), shr


def add_logic(register: Signal, halves: Iterable[Value]) -> Value:
    """Yosys merges an operand's logic into the adder's LUTs only if it comes in parts."""
    return register + Cat(halves)


def majority(x: Value, y: Value, z: Value) -> Value:
    return x & y | z & (x | y)


def sum_of_three(x: Value, y: Value, z: Value) -> Value:
    """A carry-save adder, and then one carry chain."""
    return (x ^ y ^ z) + (majority(x, y, z) << 1)


def only_if(condition: Value, x: Value) -> Value:
    return x & Replicate(condition, len(x))


def swap_bytes(x: Value) -> Value:
    return Cat(x[i : i + 8] for i in reversed(range(0, len(x), 8)))


class Sha2(LiteXModule):
    """After `start`, takes a state and then whole blocks. After `finish`, gives the state.

    `start` abandons what went before. `finish` comes after a block's last word, or the state's.
    The cycle after the last word has left wipes the datapath, as do `start` and a reset.
    `constant` is the round's, with parity: a flip in their table would last, and so be repeated.
    """

    def __init__(self) -> None:
        self.start, self.finish = Signal(), Signal()
        self.mode = Signal(max=len(Sha2Mode))
        self.sink, self.source = stream.Endpoint(WORD_LAYOUT), stream.Endpoint(WORD_LAYOUT)

        self._narrow = Signal(name="sha2_narrow")  # SHA-256
        self._wipe = high_fanout(Signal(name="sha2_wipe", reset=1))
        self._step = high_fanout(Signal(name="sha2_step"))
        # The number of the next step. While the state comes or goes, `lap` counts its words.
        self._turn, self._lap = Signal(3, name="sha2_turn"), Signal(4, name="sha2_lap")
        self._running, self._loading = Signal(name="sha2_running"), Signal(name="sha2_loading")
        self._wanting = Signal(name="sha2_wanting")  # the next step takes a word
        self._giving = Signal(name="sha2_giving")  # a word of H goes to the source's register
        self._midword = Signal(name="sha2_midword")  # between the two that SHA-256 packs in one

        self._ring = [data_register(WORD_BITS, "sha2_ring") for _ in range(STATE_WORDS)]
        for i in range(STATE_WORDS):
            initial = SHA512.initial[i * WORD_BYTES :][:WORD_BYTES]
            self._ring[i - 1].reset = C(int.from_bytes(initial), WORD_BITS)

        self._steps: dict[Signal, Value] = {}  # what each register takes in a step
        self._clears: dict[Signal, Value] = {}  # when it takes zero instead
        word = self._take()
        self._accumulate(word, *self._compress(self._schedule(word)))
        self._give()
        self._control()

        self.sync += [
            If(self._step, [register.eq(value) for register, value in self._steps.items()]),
            [If(self._step & due, register.eq(0)) for register, due in self._clears.items()],
            If(self._wipe, [register.eq(register.reset) for register in self._steps]),
        ]
        self.datapath = {word, *self._steps, self.source.data}

    def _stage(self, name: str, value: Value) -> Signal:
        register = data_register(WORD_BITS, f"sha2_{name}")
        self._steps[register] = value
        return register

    def _shift(self, registers: Iterable[Signal]) -> None:
        self._steps |= {later: earlier for earlier, later in pairwise(registers)}

    def _next_in(self, steps: range) -> Value:
        return is_any_of(Cat(self._turn, self._lap), steps)

    def _flag(self, name: str, of_next_step: Value) -> Signal:
        flag = Signal(len(of_next_step), name=f"sha2_{name}")
        self.sync += If(self._running, flag.eq(of_next_step))
        return flag

    def _by_width(self, name: str, of_next_step: Value) -> tuple[Signal, Signal]:
        """A flag for SHA-512, and one for SHA-256."""
        wide = self._flag(f"{name}_512", of_next_step & ~self._narrow)
        return wide, self._flag(f"{name}_256", of_next_step & self._narrow)

    def _take(self) -> Signal:
        """The sink's word or half word, in the step that wanted it. Otherwise zero."""
        word, data = data_register(WORD_BITS, "sha2_word"), self.sink.data
        first, second = swap_bytes(data[LOWER]), swap_bytes(data[UPPER])
        self.comb += self.sink.ready.eq(self._wanting & (self._midword == self._narrow))
        self.sync += If(
            self._wanting,
            word.eq(Cat(Mux(self._narrow, 0, second), Mux(self._midword, second, first))),
        ).Else(word.eq(0))
        return word

    def _schedule(self, word: Signal) -> Signal:
        """Returns K + W."""
        narrow, in_block = self._narrow, self._lap < BLOCK_WORDS // STATE_WORDS
        expand_512, expand_256 = self._by_width("expand", ~in_block)

        # In step t, w[n] is W[t - n]. The oldest terms are summed two steps ahead.
        w = {n: data_register(WORD_BITS, f"sha2_w{n}") for n in range(1, BLOCK_WORDS - 1)}
        sigma0 = sigma(w[15 - 2], SMALL_SIGMA_0, ~narrow, narrow)
        two_terms = self._stage("two_terms", add_logic(w[16 - 2], sigma0))
        three_terms = self._stage("three_terms", two_terms + w[7 - 1])
        self._clears[three_terms] = in_block
        lower, upper = sigma(w[2], SMALL_SIGMA_1, expand_512, expand_256)
        self._steps[w[1]] = add_logic(three_terms, [lower | word[LOWER], upper | word[UPPER]])
        self._shift(w.values())
        return self._stage("kw", self._constant() + w[1])

    def _constant(self) -> Value:
        address = Cat(self._narrow, self._turn, self._lap)
        both = [k for wide in round_constants() for k in (wide, wide >> HALF << HALF)]
        table = rom(both + [0] * (ROM_WORDS - len(both)), WORD_BITS, "sha2_constants")
        port = table.get_port(has_re=True, mode=READ_FIRST)
        self.specials += table, port
        self.comb += port.adr.eq(address), port.re.eq(self._running)
        self.constant = data_register(len(port.dat_r), "sha2_k")
        self._steps[self.constant] = port.dat_r
        return self.constant[:WORD_BITS]

    def _compress(self, kw: Signal) -> tuple[Signal, Signal]:
        """Returns the registers that the results pass in ADD_E and in ADD_A."""
        a, b, c, e, f, g = (data_register(WORD_BITS, f"sha2_{name}") for name in "abcefg")
        hkw = self._stage("hkw", f + kw)
        dhkw = self._stage("dhkw", a + hkw)
        t1 = self._stage("t1", e - c)
        self._clears |= {dhkw: self._next_in(LOAD_E), t1: self._next_in(LOAD_A)}
        load_e = self._flag("load_e", self._next_in(LOAD_E))
        load_a = self._flag("load_a", self._next_in(LOAD_A))

        sigma0 = sigma(a, BIG_SIGMA_0, *self._by_width("rotate_a", ~self._next_in(LOAD_A)))
        sigma1 = sigma(e, BIG_SIGMA_1, *self._by_width("rotate_e", ~self._next_in(LOAD_E)))
        # H comes in as one term while the others are zero, which takes no LUT of its own.
        choice = Mux(load_e, self._ring[6], e & f | ~e & g)
        most = Mux(load_a, self._ring[4], majority(a, b, c))
        self._steps[e] = sum_of_three(Cat(sigma1), choice, dhkw)
        self._steps[a] = sum_of_three(Cat(sigma0), most, t1)
        self._shift([a, b, c])
        self._shift([e, f, g])
        return e, c

    def _accumulate(self, word: Signal, e: Signal, a: Signal) -> None:
        ring, replacing = self._ring, self._loading & self._wanting
        add_e, add_a = self._next_in(ADD_E), self._next_in(ADD_A)
        # Four choices in two bits, so that a LUT has room for them and the sum.
        results, other = (
            self._flag("results", add_e | add_a),
            self._flag("other", replacing | add_a),
        )
        addend = (
            Mux(results, Mux(other, a[half], e[half]), only_if(other, word[half]))
            for half in (LOWER, UPPER)
        )
        self._steps[ring[0]] = add_logic(ring[-1], addend)
        self._shift(ring)
        self._clears[ring[-1]] = replacing

    def _give(self) -> None:
        """The ring turns on, so each word is two places beyond where the last one was."""
        data = self.source.data
        data.reset_less = True
        taps = [self._ring[(turn - 2) % STATE_WORDS] for turn in range(0, STATE_WORDS, 2)]

        def tapped(half: slice) -> Value:
            p, q, r, s = (swap_bytes(tap[half]) for tap in taps)
            return Mux(self._turn[2], Mux(self._turn[1], s, r), Mux(self._turn[1], q, p))

        upper, lower = tapped(UPPER), tapped(LOWER)
        self.sync += If(self._wipe, data.eq(0)).Elif(
            self._giving,
            If(~self._midword, data[LOWER].eq(upper)),
            data[UPPER].eq(Mux(self._narrow, upper, lower)),
        )

    def _control(self) -> None:
        source, turn, lap, narrow = self.source, self._turn, self._lap, self._narrow
        running, loading, wanting = self._running, self._loading, self._wanting
        giving, midword = self._giving, self._midword
        finishing, finished, unloading = (
            Signal(name=f"sha2_{name}") for name in ("finishing", "finished", "unloading")
        )
        advance = running & (~wanting | self.sink.valid)
        last_word = lap == STATE_WORDS - 1
        between_blocks = (lap == LAST_LAP) | (Cat(turn, lap) == 0)

        next_word = [turn.eq(turn + 2), lap.eq(lap + 1)]
        load = [
            wanting.eq(turn == STATE_WORDS - 1),
            If(wanting, next_word, If(last_word, loading.eq(0), lap.eq(LAST_LAP))),
        ]
        unload = If(
            giving,
            next_word,
            source.valid.eq(midword == narrow),
            source.last.eq(last_word),
            If(last_word, running.eq(0), unloading.eq(0)),
        )
        next_lap = Case(
            lap,
            {
                BLOCK_WORDS // STATE_WORDS - 1: [lap.eq(lap + 1), wanting.eq(0)],
                ROUNDS_256 // STATE_WORDS - 1: lap.eq(Mux(narrow, LAST_LAP - 1, lap + 1)),
                LAST_LAP: [lap.eq(0), wanting.eq(1)],
                "default": lap.eq(lap + 1),
            },
        )
        self.comb += giving.eq(unloading & ~turn[0] & (~source.valid | source.ready))
        self.sync += [
            self._step.eq(advance),
            self._wipe.eq(self.start | source.valid & source.ready & source.last),
            If(source.ready, source.valid.eq(0)),
            If(self.finish, finishing.eq(1)),
            If(
                advance,
                turn.eq(turn + 1),
                If(wanting | giving, midword.eq(narrow & ~midword)),
                If(loading, load)
                .Elif(finished, unloading.eq(1), unload)
                .Elif(turn == STATE_WORDS - 1, next_lap),
            ),
            If(finishing & ~finished & between_blocks, finished.eq(1), wanting.eq(0), lap.eq(0)),
            If(
                self.start,
                narrow.eq(self.mode == Sha2Mode.SHA256),
                loading.eq(self.mode != Sha2Mode.NEW_SHA512),
                wanting.eq(self.mode == Sha2Mode.NEW_SHA512),
                running.eq(1),
                [each.eq(0) for each in (turn, lap, midword, source.valid)],
                [each.eq(0) for each in (finishing, finished, unloading)],
            ),
        ]
