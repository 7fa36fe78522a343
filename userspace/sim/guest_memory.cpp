#include "guest_memory.h"

#include <sys/mman.h>

void GuestMemory::update(const ProxyMessage& message) {
    if (message.payload.map == map_) return;
    unmap();
    map_ = message.payload.map;
    for (size_t i = 0; i < message.descriptors.size(); i++) {
        void* bytes = mmap(nullptr, map_.sizes.at(i), PROT_READ | PROT_WRITE, MAP_SHARED,
                           message.descriptors[i].get(), off_t(map_.offsets[i]));
        if (bytes == MAP_FAILED) checked(-1, "cannot map the guest's memory");
        regions_.emplace_back(static_cast<uint8_t*>(bytes), map_.sizes[i]);
    }
}

HostMemory GuestMemory::view() const {
    HostMemory memory;
    for (size_t i = 0; i < regions_.size(); i++) memory.map(map_.addresses[i], regions_[i]);
    return memory;
}

void GuestMemory::unmap() {
    for (const auto region : regions_) munmap(region.data(), region.size());
    regions_.clear();
}
