// The host's end of the link. It knows PCIe, and nothing of the card's registers or rings.
#pragma once

#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "faults.h"
#include "host_memory.h"
#include "host_traits.h"
#include "link.h"

// Time passes only in run() and read32(). Both throw if the card breaks a rule of PCIe.
class RootComplex {
public:
    static constexpr uint16_t card_id = 0x0100;  // bus 1, device 0, function 0

    struct Traffic {
        uint64_t reads = 0;
        uint64_t writes = 0;
        uint64_t interrupts = 0;
    };

    RootComplex(Model& model, const HostTraits& traits, std::vector<Fault> faults);

    // Registers, by their offset in BAR0. A write is posted.
    uint32_t read32(uint32_t offset);
    void write32(uint32_t offset, uint32_t value, bool poisoned = false);

    // Serves the card's DMA for `cycles`, or until it interrupts.
    void run(uint64_t cycles);
    bool take_interrupt() { return std::exchange(interrupted_, false); }

    HostMemory& memory() { return memory_; }
    const HostTraits& traits() const { return traits_; }
    const Link& link() const { return link_; }
    const Traffic& traffic() const { return traffic_; }

private:
    void cycle();
    std::span<uint8_t> target_of(const Tlp& request, uint32_t max_bytes) const;
    void serve_read(const Tlp& request);
    void serve_write(const Tlp& request);
    void take_register_value(const Tlp& completion);

    const HostTraits& traits_;
    const std::vector<Fault> faults_;
    Link link_;
    HostMemory memory_;
    Traffic traffic_;
    std::minstd_rand random_;  // never seeded, so that a run can be repeated
    bool interrupted_ = false;
    uint8_t register_tag_ = 0;
    std::optional<uint32_t> register_value_;
};
