// Packs TLPs into beats, as the receive port of the 7-series PCIe block does.
#pragma once

#include <deque>
#include <random>

#include "model.h"
#include "tlp.h"

// A TLP follows another in the same beat wherever that leaves the upper half free.
class ReceivePort {
public:
    // So many of the others also start in the middle of a beat.
    explicit ReceivePort(uint32_t mid_beat_percent) : mid_beat_percent_(mid_beat_percent) {}

    void push(Dwords tlp) { waiting_.push_back(std::move(tlp)); }
    // Stays the same until it is taken.
    const RxBeat& offer();
    void take() { offered_ = {}; }
    void clear();
    bool empty() const { return waiting_.empty() && !offered_.valid; }

private:
    size_t fill_from(size_t place);

    uint32_t mid_beat_percent_;
    std::minstd_rand random_;  // never seeded, so that a run can be repeated
    std::deque<Dwords> waiting_;
    size_t sent_ = 0;  // of the first
    RxBeat offered_;
};
