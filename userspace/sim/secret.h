// Wiping for whatever may hold a key.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <vector>

template <typename T>
struct WipingAllocator {
    using value_type = T;

    WipingAllocator() = default;
    template <typename Other>
    explicit WipingAllocator(const WipingAllocator<Other>& /*other*/) {}

    T* allocate(size_t count) { return std::allocator<T>().allocate(count); }
    void deallocate(T* items, size_t count) {
        explicit_bzero(items, count * sizeof(T));
        std::allocator<T>().deallocate(items, count);
    }
    bool operator==(const WipingAllocator&) const = default;
};

template <typename T>
using SecretVector = std::vector<T, WipingAllocator<T>>;
using SecretBytes = SecretVector<uint8_t>;

// Verilator's temporaries leave operands in frames that have returned, of up to 25 KiB each.
[[gnu::noinline]] inline void wipe_stack_below_caller() {
    std::array<uint8_t, size_t{128} * 1024> frames;
    explicit_bzero(frames.data(), frames.size());
}
