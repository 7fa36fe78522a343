// Translates the card's DMA through a guest's VT-d tables, which QEMU does not do for its proxy.
#pragma once

#include <cstdint>
#include <optional>

#include "host_memory.h"
#include "tlp.h"

// Where the card's translation starts.
struct IommuTables {
    static constexpr uint64_t alignment = 4096;

    uint64_t root_table = 0;
    uint8_t bus = 0;  // the card is its device 0, function 0
};

// Legacy mode, as in Intel's "Virtualization Technology for Directed I/O", chapters 3 and 9.
// There is no IOTLB, so a page is out of reach as soon as the guest has cleared its entry.
class Iommu {
public:
    Iommu(const HostMemory& memory, IommuTables tables) : memory_(memory), tables_(tables) {}

    // The physical address of a request within one page. Logs a fault, and then returns nothing.
    std::optional<uint64_t> translate(const Tlp& request) const;

private:
    uint64_t entry_at(uint64_t address) const;

    const HostMemory& memory_;
    IommuTables tables_;
};
