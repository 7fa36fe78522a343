"""The hash lane's device: the two hash cores, the entropy source, a counter and the padding."""

from litex.gen import LiteXModule
from litex.soc.interconnect import stream
from migen import Case, Cat, If, Mux, Signal

from gateware.key_unit.entropy import EntropySource, Noise
from gateware.key_unit.instructions import COMMAND_BITS, SPONGE, HashDrain, HashFeed
from gateware.key_unit.interfaces import WORD_BITS, WORD_BYTES, WORD_LAYOUT
from gateware.key_unit.keccak import Keccak
from gateware.key_unit.lane import FEED
from gateware.key_unit.padding import Padding
from gateware.key_unit.sha2 import Sha2
from gateware.processor.pipeline import RegisterSlice, Value, data_register
from gateware.streams.records import parts_of

COUNTER_BITS = 48  # lasts nine years at a million signatures a second


class Hashes(LiteXModule):
    def __init__(self, noise: Noise) -> None:
        self.sink, self.source = stream.Endpoint(FEED), stream.Endpoint(WORD_LAYOUT)
        self.wanted = Signal(COMMAND_BITS)

        self.sha2, self.keccak, self.entropy = Sha2(), Keccak(), EntropySource(noise)
        self.datapath = {*self.sha2.datapath, *self.keccak.datapath, *self.entropy.datapath}
        sponge = Signal(name="hashes_sponge")
        self._feed(sponge)
        self._drain(sponge)

    def _feed(self, sponge: Signal) -> None:
        """Gathers bytes into words. While it is empty, the word follows the lane."""
        sink, sha2, keccak = self.sink, self.sha2, self.keccak
        kind, argument = sink.command[:3], sink.command[3:]
        word, full = Signal(WORD_BITS, name="gathered"), Signal(name="gathered_full")
        gathered, taken = (Signal(max=WORD_BYTES, name=f"bytes_{n}") for n in ("gathered", "taken"))
        self.datapath.add(word)

        self.padding = Padding(sink.valid & (kind == HashFeed.MEASURE), argument, sink.data)
        bytewise, room, ends_bytes = kind == HashFeed.BYTES, Signal(), taken == argument
        bytes_done = Signal(name="bytes_done")  # a register, since the whole lane waits on `ready`
        takes_byte = sink.valid & bytewise & ~full & ~bytes_done
        byte = Signal(8)
        starts, finishes = (
            sink.valid & ~full & (kind == k) for k in (HashFeed.START, HashFeed.FINISH)
        )
        self.comb += [
            room.eq(~full | Mux(sponge, keccak.sink.ready, sha2.sink.ready)),
            sink.ready.eq(Mux(bytewise, bytes_done, Mux(kind == HashFeed.WORD, room, ~full))),
            byte.eq(parts_of(sink.data, 8)[taken]),
            sha2.mode.eq(argument),
            keccak.rate_words.eq(sink.data),
        ]
        for core, is_started, is_used in (
            (sha2, argument != SPONGE, ~sponge),
            (keccak, argument == SPONGE, sponge),
        ):
            self.comb += [
                core.start.eq(starts & is_started),
                core.finish.eq(finishes & is_used),
                core.sink.valid.eq(full & is_used),
                core.sink.data.eq(word),
            ]
        self.sync += [
            bytes_done.eq(takes_byte & ends_bytes),
            If(starts, sponge.eq(argument == SPONGE)),
            If(
                room,
                full.eq(sink.valid & (kind == HashFeed.WORD)),
                If(gathered == 0, word.eq(sink.data)),
            ),
            If(
                takes_byte,
                word.eq(Cat(word[8:], byte)),
                full.eq(gathered == WORD_BYTES - 1),
                gathered.eq(gathered + 1),
                taken.eq(Mux(ends_bytes, 0, taken + 1)),
            ),
        ]

    def _drain(self, sponge: Value) -> None:
        source, entropy = self.source, self.entropy
        wanted = self.wanted[: max(HashDrain).bit_length()]
        counter = data_register(COUNTER_BITS, "nonce_counter")
        self.noise = noise = RegisterSlice(WORD_LAYOUT)  # a whole window moves when a word leaves
        self.comb += entropy.source.connect(noise.sink)
        self.datapath |= {counter, noise.source.data}
        counts = Signal(name="nonce_counts")
        self.sync += counts.eq(source.ready & (wanted == HashDrain.COUNTER))
        self.sync += If(counts, counter.eq(counter + 1))
        offers = {
            HashDrain.STATE: If(sponge, self.keccak.source.connect(source)).Else(
                self.sha2.source.connect(source)
            ),
            HashDrain.NOISE: noise.source.connect(source),
            HashDrain.HEALTH: [
                source.valid.eq(entropy.tested),
                source.data[-8:].eq(entropy.health),
            ],
            HashDrain.COUNTER: [source.valid.eq(1), source.data.eq(counter)],
            **{n: [source.valid.eq(1), source.data.eq(w)] for n, w in self.padding.words.items()},
        }
        self.comb += Case(wanted, {int(name): offer for name, offer in offers.items()})
