// How the simulated host behaves, within what PCIe allows.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

struct HostTraits {
    std::string_view name;
    uint64_t memory_base;       // the bus address of the first DMA buffer
    uint16_t max_read_bytes;    // Max Read Request Size
    uint16_t max_write_bytes;   // Max Payload Size
    uint16_t completion_bytes;  // answers are split at multiples of this
    uint32_t read_latency_ns;
    uint32_t read_jitter_ns;    // lets answers to different reads overtake each other
    uint32_t stall_percent;     // cycles in which the card may not send
    uint32_t mid_beat_percent;  // packets that reach the card in the middle of a beat
};

inline constexpr std::array hosts{
    HostTraits{.name = "typical",
               .memory_base = 0x12'3454'0000,
               .max_read_bytes = 512,
               .max_write_bytes = 256,
               .completion_bytes = 128,
               .read_latency_ns = 1000,
               .read_jitter_ns = 0,
               .stall_percent = 0,
               .mid_beat_percent = 0},
    // Its rings lie on both sides of 4 GiB, so both header formats are used.
    HostTraits{.name = "awkward",
               .memory_base = 0xfff0'0000,
               .max_read_bytes = 128,
               .max_write_bytes = 128,
               .completion_bytes = 64,
               .read_latency_ns = 300,
               .read_jitter_ns = 2000,
               .stall_percent = 50,
               .mid_beat_percent = 50},
};
