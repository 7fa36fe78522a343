#include "iommu.h"

#include <endian.h>

#include <atomic>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace {

constexpr unsigned page_bits = 12;
constexpr unsigned level_bits = 9;
constexpr uint64_t address_mask = 0x000f'ffff'ffff'f000;

// Root and context entries.
constexpr uint64_t root_entry_bytes = 16;
constexpr uint64_t present = 1;
constexpr uint64_t pass_through = 1 << 3;
constexpr uint64_t address_width_mask = 7;  // of the upper half; it counts the levels past two

// Second-stage paging entries.
constexpr uint64_t readable = 1;
constexpr uint64_t writable = 1 << 1;
constexpr uint64_t large_page = 1 << 7;

constexpr uint64_t low_bits(uint64_t value, unsigned count) {
    return value & ((uint64_t{1} << count) - 1);
}

std::nullopt_t fault(const Tlp& request, const char* reason) {
    std::ostringstream line;
    line << "eccp-sim: IOMMU fault: " << (request.kind == Tlp::Kind::read ? "read" : "write")
         << " at 0x" << std::hex << request.address << ": " << reason << '\n';
    std::cerr << line.str();
    return std::nullopt;
}

}  // namespace

// The guest may be changing it.
uint64_t Iommu::entry_at(uint64_t address) const {
    const auto bytes = memory_.find(address, sizeof(uint64_t));
    if (bytes.empty()) throw std::runtime_error("the IOMMU's tables are not in the guest's memory");
    return le64toh(std::atomic_ref(*reinterpret_cast<uint64_t*>(bytes.data())).load());
}

std::optional<uint64_t> Iommu::translate(const Tlp& request) const {
    const uint64_t root = entry_at(tables_.root_table + tables_.bus * root_entry_bytes);
    if (!(root & present)) return fault(request, "no root entry");
    uint64_t entry = entry_at(root & address_mask);
    if (!(entry & present)) return fault(request, "no context entry");
    if (entry & pass_through) return fault(request, "pass-through is not simulated");

    const uint64_t width = entry_at((root & address_mask) + sizeof(entry)) & address_width_mask;
    unsigned shift = page_bits + level_bits * unsigned(2 + width);
    if (shift >= 64 || request.address >> shift) return fault(request, "beyond the address width");

    const uint64_t needed = request.kind == Tlp::Kind::read ? readable : writable;
    do {
        shift -= level_bits;
        const uint64_t index = low_bits(request.address >> shift, level_bits);
        entry = entry_at((entry & address_mask) + index * sizeof(entry));
        if (!(entry & (readable | writable))) return fault(request, "not mapped");
        if (!(entry & needed)) return fault(request, "not permitted");
    } while (shift > page_bits && !(entry & large_page));
    return (entry & address_mask) | low_bits(request.address, shift);
}
