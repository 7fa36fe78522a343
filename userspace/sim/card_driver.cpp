#include "card_driver.h"

#include <algorithm>
#include <array>
#include <iostream>
#include <stdexcept>

// The driver's C files are built with -fexceptions, so an error here unwinds through them.
u32 eccp_read32(eccp_bus* bus, u32 reg) { return bus->root_complex.read32(reg); }
void eccp_write32(eccp_bus* bus, u32 reg, u32 value) { bus->root_complex.write32(reg, value); }

namespace {

constexpr uint8_t interrupt_batch = 32;
constexpr uint8_t interrupt_delay_us = 2;
constexpr int max_fruitless_resets = 3;

// All in the card's time.
constexpr uint64_t slice_ns = 2'000;           // between looks at the sockets
constexpr uint64_t settle_ns = 2'000;          // to finish wiping after the last completion
constexpr uint64_t read_timeout_ns = 100'000;  // a board's would take many seconds to simulate
constexpr uint64_t reset_timeout_ns = 1'000'000;
constexpr uint64_t watchdog_ns = 100'000'000;

void deliver(void* owner, const eccp_header* completion) {
    static_cast<Requester*>(owner)->complete(
        {reinterpret_cast<const uint8_t*>(completion), le16toh(completion->length)});
}

struct Probe final : Requester {
    void complete(std::span<const uint8_t> completion) override {
        eccp_header header{};
        std::memcpy(&header, completion.data(), sizeof(header));
        const uint16_t status = le16toh(header.status);
        if (status != ECCP_RECORD_STATUS_OK && status != ECCP_CHANNEL_STATUS_ABORTED)
            throw std::runtime_error("the card failed an empty request");
    }
};

}  // namespace

CardDriver::CardDriver(RootComplex& root_complex)
    : root_complex_(root_complex), bus_{root_complex} {
    if (eccp_card_describe(&bus_, &description_) != 0)
        throw std::runtime_error("the gateware follows another contract than this program");
    description_.flags = htole32(ECCP_DESCRIPTION_SIMULATED);
    eccp_write32(&bus_, ECCP_REG_CONTROL_READ_TIMEOUT,
                 root_complex_.link().cycles_in(read_timeout_ns));

    rings_.resize(le32toh(description_.queues));
    submitted_.resize(queues());
    for (size_t i = 0; i < queues(); i++) {
        const eccp_ring_memory requests = allocate_ring();
        eccp_ring_init(&rings_[i], &bus_, i, requests, allocate_ring());
    }
    restart();
    while (has_requests()) run();
}

eccp_ring_memory CardDriver::allocate_ring() {
    const uint64_t address =
        root_complex_.traits().memory_base + ring_memory_.size() * ECCP_RING_BYTES;
    auto& bytes = ring_memory_.emplace_back(ECCP_RING_BYTES);
    root_complex_.memory().map(address, bytes);
    return {bytes.data(), address};
}

void CardDriver::restart() {
    last_progress_ = root_complex_.link().now();
    eccp_card_begin_reset(&bus_);
    while (eccp_card_is_resetting(&bus_))
        if (since_progress() > root_complex_.link().cycles_in(reset_timeout_ns))
            throw std::runtime_error("the card does not come out of reset");
    for (auto& ring : rings_) {
        eccp_ring_abort(&ring, deliver);
        eccp_ring_start(&ring);
    }
    eccp_card_enable_interrupt(&bus_, interrupt_batch, interrupt_delay_us);
    probe_queues();
}

// The processor takes no request until it has scrubbed its memories. So these also keep the
// clocks running until it has.
void CardDriver::probe_queues() {
    static Probe probe;
    eccp_header header{};
    header.version = ECCP_CONTRACT_VERSION;
    header.op = ECCP_RECORD_OP_NOP;
    header.length = htole16(ECCP_RECORD_ALIGN);
    std::array<uint8_t, ECCP_RECORD_ALIGN> request{};
    std::memcpy(request.data(), &header, sizeof(header));
    for (auto& ring : rings_) eccp_ring_submit(&ring, request.data(), request.size(), &probe);
}

eccp_counters_record CardDriver::read_counters() {
    eccp_counters_record counters{};
    if (eccp_card_read_counters(&bus_, &counters) != 0)
        throw std::runtime_error("the card does not answer");
    return counters;
}

uint32_t CardDriver::unsolicited_completions() {
    eccp_write32(&bus_, ECCP_REG_COUNTER_LATCH, 1);
    return eccp_read32(&bus_, ECCP_REG_COUNTER_UNSOLICITED);
}

bool CardDriver::submit(size_t queue, std::span<const uint8_t> request, Requester& requester) {
    if (!has_requests()) last_progress_ = root_complex_.link().now();
    const int error = eccp_ring_submit(&rings_[queue], request.data(), request.size(), &requester);
    if (error == -ENOSPC) return false;
    if (error) throw std::logic_error("a request was submitted without being framed");
    submitted_[queue]++;
    return true;
}

void CardDriver::run() {
    const Link& link = root_complex_.link();
    for (auto& ring : rings_) eccp_ring_kick(&ring);
    root_complex_.run(link.cycles_in(slice_ns));

    const char* error = root_complex_.take_interrupt() ? handle_interrupt() : nullptr;
    if (!error && has_requests() && since_progress() > link.cycles_in(watchdog_ns))
        error = "it makes no progress";
    if (!error) return;
    if (++fruitless_resets_ > max_fruitless_resets)
        throw std::runtime_error(std::string("the card does not recover: ") + error);
    std::cerr << "eccp-sim: resetting the card: " << error << '\n';
    restart();
}

// Returns why the card needs a reset, if it does.
const char* CardDriver::handle_interrupt() {
    for (auto& ring : rings_) {
        const int reaped = eccp_ring_reap(&ring, deliver);
        if (reaped < 0) return "it wrote a completion that makes no sense";
        if (reaped == 0) continue;
        last_progress_ = root_complex_.link().now();
        fruitless_resets_ = 0;
    }
    return eccp_card_error(&bus_);
}

bool CardDriver::has_requests() const {
    return std::any_of(rings_.begin(), rings_.end(),
                       [](const eccp_ring& ring) { return ring.in_flight > 0; });
}

bool CardDriver::idle() const {
    const Link& link = root_complex_.link();
    return !has_requests() && link.idle() && since_progress() >= link.cycles_in(settle_ns);
}
