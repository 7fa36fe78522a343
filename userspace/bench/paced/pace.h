// The gateware's measured timing, as pace.py wrote it.
#pragma once

#include <chrono>
#include <filesystem>
#include <vector>

#include "contract.h"

// The kernel stamps each message with this clock as it is sent.
using Clock = std::chrono::system_clock;
using Time = Clock::time_point;
using Duration = Clock::duration;

struct Timing {
    uint8_t op;
    uint16_t curve;
    Duration alone;  // from the doorbell to the interrupt, on an idle card
    Duration full;   // between two completions, on a full card
};

class Pace {
public:
    explicit Pace(const std::filesystem::path& file);

    const eccp_description_record& description() const { return description_; }
    // Null for what was not measured, which the paced card does not offer.
    const Timing* timing_of(const eccp_header& request) const;
    uint64_t cycles_in(Duration duration) const;

private:
    eccp_description_record description_{};
    std::vector<Timing> timings_;
};
