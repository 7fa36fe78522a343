// A QEMU guest's memory, mapped into this process.
#pragma once

#include "host_memory.h"
#include "qemu_proxy.h"

class GuestMemory {
public:
    GuestMemory() = default;
    GuestMemory(const GuestMemory&) = delete;
    ~GuestMemory() { unmap(); }

    // Follows a new map. Earlier views are then invalid.
    void update(const ProxyMessage& message);
    HostMemory view() const;

private:
    void unmap();

    ProxyMessage::MemoryMap map_{};
    std::vector<std::span<uint8_t>> regions_;
};
