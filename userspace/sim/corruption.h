// What the faults on the link do to its packets.
#pragma once

#include <random>
#include <vector>

#include "faults.h"
#include "tlp.h"

// The card is set to give a DMA read this long. A board's time would take many seconds to simulate.
inline constexpr uint64_t read_timeout_ns = 100'000;

// The answer to one DMA read.
struct Answer {
    std::vector<Tlp> parts;
    uint64_t latency_ns = 0;
    bool late = false;  // it waits until the card has given up on it
};

// Returns false, and leaves the answer alone, if the fault is not for it.
bool corrupt_answer(Answer& answer, Injection& injection);

// Whether a DMA write is part of a completion, and not the status block.
bool holds_completion(const Tlp& write);

// Flips the injection's bit if the packet holds it, and otherwise counts the packet's bits off.
bool flip_bit(Tlp& packet, Injection& injection);

// If a DMA write holds a whole completion with results, makes those wrong and its checksum right,
// as a core that miscalculated would. Returns whether it did.
bool falsify_result(Tlp& write);

// Puts nonsense in a DMA write if it holds the header of a completion, and returns whether it did.
class Garbler {
public:
    bool garble(Tlp& write);

private:
    std::minstd_rand random_;
    unsigned turn_ = 0;
};
