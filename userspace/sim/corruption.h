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

// Returns false, and changes nothing, if this is not a fault of answers.
bool corrupt_answer(Answer& answer, Fault fault);

// Puts nonsense in a DMA write if it holds the header of a completion, and returns whether it did.
class Garbler {
public:
    bool garble(Tlp& write);

private:
    std::minstd_rand random_;
    unsigned turn_ = 0;
};
