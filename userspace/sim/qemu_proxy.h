// The messages of QEMU's x-pci-proxy-dev, which leaves a PCI device to another process.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "posix.h"

struct ProxyMessage {
    static constexpr size_t max_regions = 8;

    enum class Command : int32_t {
        memory_map,
        reply,
        config_write,
        config_read,
        bar_write,
        bar_read,
        interrupt_descriptors,
        reset,
    };
    // Region i of the guest's memory lies in descriptor i.
    struct MemoryMap {
        std::array<uint64_t, max_regions> addresses, sizes, offsets;
        bool operator==(const MemoryMap&) const = default;
    };
    struct ConfigAccess {
        uint32_t offset, value, size;
    };
    struct BarAccess {
        uint64_t address, value;
        uint32_t size;
    };

    Command command{};
    union {
        MemoryMap map;
        ConfigAccess config;
        BarAccess bar;
    } payload{};
    std::vector<Descriptor> descriptors;
};

// Returns nothing once QEMU has gone.
std::optional<ProxyMessage> receive_from_proxy(int socket);
void reply_to_proxy(int socket, uint64_t value);
