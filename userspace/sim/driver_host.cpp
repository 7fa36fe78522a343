#include "driver_host.h"

#include <stdexcept>

namespace {

// All in the card's time.
constexpr uint64_t slice_ns = 2'000;   // between looks at the sockets
constexpr uint64_t settle_ns = 6'000;  // to wipe the last request, even a page of the key unit
constexpr uint64_t watchdog_period_ns = 150'000;

}  // namespace

DriverHost::DriverHost(RootComplex& root_complex)
    : root_complex_(root_complex), bus_{root_complex} {
    eccp_description_record& description = device_.description;
    if (eccp_card_describe(&bus_, &description) != 0)
        throw std::runtime_error("the gateware follows another contract than this program");
    description.flags |= htole32(ECCP_DESCRIPTION_SIMULATED);

    queues_.resize(le32toh(description.queues));
    eccp_device_init(&device_, &bus_, queues_.data(), queues_.size());
    device_.status_block = allocate_dma(ECCP_STATUS_BLOCK_BYTES);
    for (size_t i = 0; i < queues_.size(); i++) {
        const eccp_dma_memory requests = allocate_dma(ECCP_RING_BYTES);
        const eccp_dma_memory completions = allocate_dma(ECCP_RING_BYTES);
        eccp_ring_init(&queues_[i].ring, &bus_, i, requests, completions,
                       eccp_device_status(&device_));
    }
    // With no self-test, a new card starts quickly and its counters start at zero.
    if (eccp_start_untested(&device_) != 0) throw std::runtime_error("the card does not start");
    restart_timers();
    probe_queues();
}

// A closed channel is freed with its last request.
DriverHost::~DriverHost() {
    for (auto& queue : queues_) {
        eccp_queue_set_state(&queue, ECCP_QUEUE_CLOSED);
        eccp_queue_abort(&queue);
    }
}

eccp_dma_memory DriverHost::allocate_dma(size_t size) {
    const uint64_t address =
        root_complex_.traits().memory_base + dma_memory_.size() * ECCP_RING_BYTES;
    auto& bytes = dma_memory_.emplace_back(size);
    root_complex_.memory().map(address, bytes);
    return {bytes.data(), address};
}

// The processor takes no request until it has scrubbed its memories, so these wait for that.
void DriverHost::probe_queues() {
    std::vector<eccp_request> nops(queues_.size());
    for (size_t i = 0; i < nops.size(); i++) {
        eccp_request_init(&nops[i], [](list_head* /*requests*/) {}, nullptr);
        eccp_record_init(nops[i].record, ECCP_RECORD_OP_NOP, 0);
        eccp_queue_inject(&queues_[i], &nops[i]);
    }
    while (!eccp_device_is_idle(&device_)) run();
}

void DriverHost::restart_timers() {
    const Link& link = root_complex_.link();
    next_watchdog_ = link.now() + link.cycles_in(watchdog_period_ns);
    // Looking for an absent card takes one register read, so every request may do it.
    const unsigned delay = device_.failure == -ENODEV ? 0 : device_.retry_seconds;
    next_retry_ = Clock::now() + std::chrono::seconds(delay);
}

void DriverHost::run() {
    const Link& link = root_complex_.link();
    const bool busy = !eccp_device_is_idle(&device_);
    root_complex_.run(link.cycles_in(slice_ns));

    const bool interrupted = root_complex_.take_interrupt();
    if (device_.state == ECCP_STATE_FAILED) return;
    if (interrupted) eccp_handle_interrupt(&device_);
    if (eccp_needs_watchdog(&device_) || link.now() >= next_watchdog_) {
        eccp_watchdog(&device_);
        restart_timers();
    }
    if (busy) last_busy_ = link.now();
    if (eccp_device_is_idle(&device_))
        next_watchdog_ = link.now() + link.cycles_in(watchdog_period_ns);
}

void DriverHost::retry_if_due() {
    if (!eccp_may_retry(&device_) || Clock::now() < next_retry_ || !eccp_card_is_present(&bus_))
        return;
    eccp_retry(&device_);
    restart_timers();
}

bool DriverHost::idle() const {
    const Link& link = root_complex_.link();
    return eccp_device_is_idle(&device_) && link.idle() &&
           link.now() - last_busy_ >= link.cycles_in(settle_ns);
}
