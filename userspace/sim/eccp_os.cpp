// The functions that the driver's core asks of its OS layer. Its C files are built with
// -fexceptions, so an error here unwinds through them.
#include <sys/random.h>

#include <algorithm>
#include <cstdlib>

#include "driver_host.h"

namespace {

constexpr uint64_t pause_ns = 1'000;  // in the card's time

}  // namespace

bool copy_from_iter_full(void* to, size_t size, iov_iter* from) {
    if (size > from->count) return false;
    std::memcpy(to, from->next, size);
    *from = {from->next + size, from->count - size};
    return true;
}

size_t copy_to_iter(const void* from, size_t size, iov_iter* to) {
    size = std::min(size, to->count);
    std::memcpy(to->next, from, size);
    *to = {to->next + size, to->count - size};
    return size;
}

const void* memchr_inv(const void* bytes, int value, size_t size) {
    const std::span all(static_cast<const uint8_t*>(bytes), size);
    const auto other = std::ranges::find_if(all, [&](uint8_t byte) { return byte != value; });
    return other == all.end() ? nullptr : &*other;
}

void get_random_bytes(void* bytes, size_t size) {
    checked(getrandom(bytes, size, 0), "cannot get random bytes");
}

void* eccp_os_alloc(size_t size) {
    if (void* memory = std::calloc(1, size)) return memory;
    throw std::bad_alloc();
}

void eccp_os_free(void* memory) { std::free(memory); }
eccp_request* eccp_os_alloc_request() { return new eccp_request; }
void eccp_os_free_request(eccp_request* request) { delete request; }

u32 eccp_read32(eccp_bus* bus, u32 reg) { return bus->root_complex.read32(reg); }
void eccp_write32(eccp_bus* bus, u32 reg, u32 value) { bus->root_complex.write32(reg, value); }

void eccp_os_restore_config(eccp_bus* bus) {
    eccp_write32(bus, ECCP_REG_CONTROL_READ_TIMEOUT,
                 bus->root_complex.link().cycles_in(read_timeout_ns));
}

void eccp_os_set_bus_master(eccp_bus* bus, bool enabled) {
    bus->root_complex.set_bus_master(enabled);
}

// DriverHost::run() takes interrupts only between its calls of the core.
void eccp_os_block_interrupt(eccp_bus* /*bus*/, bool /*blocked*/) {}

void eccp_os_pause(eccp_bus* bus) {
    bus->root_complex.run(bus->root_complex.link().cycles_in(pause_ns));
}

unsigned int eccp_os_request_timeout_us() { return ECCP_REQUEST_TIMEOUT_US; }

void eccp_os_wake(void* owner, eccp_channel_event /*event*/) {
    static_cast<ChannelOwner*>(owner)->wake();
}
