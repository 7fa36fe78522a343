// The host's end of the link. It knows PCIe, and nothing of the card's registers or rings.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <optional>
#include <random>
#include <utility>
#include <vector>

#include "faults.h"
#include "host_memory.h"
#include "host_traits.h"
#include "link.h"
#include "corruption.h"

// Time passes only in run() and read32(). Both throw if the card breaks a rule of PCIe.
class RootComplex {
public:
    static constexpr uint16_t card_id = 0x0100;  // bus 1, device 0, function 0

    struct Traffic {
        uint64_t reads = 0;
        uint64_t writes = 0;
        uint64_t interrupts = 0;
        std::map<Fault, uint64_t> faults;
    };

    // The physical address of a DMA request, or nothing if an IOMMU blocks it.
    using Translation = std::function<std::optional<uint64_t>(const Tlp&)>;

    RootComplex(Model& model, const HostTraits& traits, const FaultPlan& faults,
                const BoardPlan& board = {});

    // Registers, by their offset in BAR0. A write is posted.
    uint32_t read32(uint32_t offset);
    uint32_t read32_intact(uint32_t offset);
    void write32(uint32_t offset, uint32_t value, bool poisoned = false);

    // Serves the card's DMA for `cycles`, or until it interrupts.
    void run(uint64_t cycles);
    bool take_interrupt() { return std::exchange(interrupted_, false); }

    void set_bus_master(bool enabled);
    // The slot's reset, which also clears the card's configuration space.
    void reset_card();
    bool take_card_reset() { return std::exchange(card_reset_, false); }
    bool card_present();
    // No packet is under way, and the card has had time to notice the last fault.
    bool idle() const { return link_.idle() && late_.empty() && link_.now() >= settled_at_; }

    void tap(Link::Tap tap) { link_.tap(std::move(tap)); }
    void translate(Translation translation) { translation_ = std::move(translation); }
    HostMemory& memory() { return memory_; }
    const HostTraits& traits() const { return traits_; }
    const Link& link() const { return link_; }
    const Traffic& traffic() const { return traffic_; }

private:
    void cycle();
    std::span<uint8_t> target_of(const Tlp& request, uint32_t max_bytes) const;
    void serve_read(const Tlp& request);
    void serve_write(Tlp request);
    void take_register_value(const Tlp& completion);

    void take_requested_faults();
    void inject(Injection injection);
    void send_late_answers();
    void set_card_present(bool present);
    template <typename Commit>
    bool commit_armed(Commit commit);

    Model& model_;
    const HostTraits& traits_;
    Oscillators oscillators_;
    Board board_;
    Link link_;
    HostMemory memory_;
    Translation translation_ = [](const Tlp& request) { return request.address; };
    Traffic traffic_;
    std::minstd_rand random_;  // never seeded, so that a run can be repeated
    bool bus_master_ = true;
    bool interrupted_ = false;
    uint8_t register_tag_ = 0;
    std::optional<uint32_t> register_value_;
    bool card_reset_ = false;

    FaultSchedule schedule_;
    std::vector<Injection> armed_;  // each waits for a packet, a read or a request to corrupt
    std::vector<Tlp> late_;
    uint64_t last_read_at_ = 0;
    Garbler garbler_;
    unsigned all_ones_left_ = 0;
    std::optional<std::chrono::steady_clock::time_point> returns_at_;
    uint64_t settled_at_ = 0;
};
