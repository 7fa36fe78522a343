// Runs the kernel driver's portable core on a simulated card. It gives the core its rings, its
// interrupts and its timer, as driver/kernel does under Linux.
#pragma once

#include <chrono>
#include <vector>

#include "contract.h"
#include "root_complex.h"

struct eccp_bus {
    RootComplex& root_complex;
};

// The owner that eccp_channel_open() takes.
class ChannelOwner {
public:
    virtual ~ChannelOwner() = default;
    // The channel has a completion, or room. This must not call it.
    virtual void wake() = 0;
};

class DriverHost {
public:
    // Returns once a request has gone through every queue.
    explicit DriverHost(RootComplex& root_complex);
    DriverHost(const DriverHost&) = delete;
    ~DriverHost();

    eccp_device& device() { return device_; }

    // Runs the card for a moment, and completes what it has finished.
    void run();
    // The card has nothing to do, so its clocks may stop.
    bool idle() const;
    // Tests a failed card again, if that is due. Call it before handing over requests: with no
    // timer for this, the simulator sleeps while nobody misses the card.
    void retry_if_due();

private:
    using Clock = std::chrono::steady_clock;

    eccp_dma_memory allocate_dma(size_t size);
    void probe_queues();
    void restart_timers();

    RootComplex& root_complex_;
    eccp_bus bus_;
    std::vector<SecretBytes> dma_memory_;
    std::vector<eccp_queue> queues_;
    eccp_device device_{};

    uint64_t last_busy_ = 0;  // these two are in the link's cycles
    uint64_t next_watchdog_ = 0;
    Clock::time_point next_retry_;
};
