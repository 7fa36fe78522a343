// Does for the socket's clients what the kernel driver does for those of /dev/eccpN.
#pragma once

#include <span>
#include <vector>

#include "contract.h"
#include "root_complex.h"

// Whoever submits a request. It must outlive the request.
class Requester {
public:
    virtual ~Requester() = default;
    virtual void complete(std::span<const uint8_t> completion) = 0;
};

struct eccp_bus {
    RootComplex& root_complex;
};

class CardDriver {
public:
    // Returns once a request has gone through every queue.
    explicit CardDriver(RootComplex& root_complex);
    CardDriver(const CardDriver&) = delete;

    size_t queues() const { return rings_.size(); }
    size_t in_flight(size_t queue) const { return rings_[queue].in_flight; }
    const std::vector<uint64_t>& submitted() const { return submitted_; }
    const eccp_description_record& description() const { return description_; }
    eccp_counters_record read_counters();
    uint32_t unsolicited_completions();

    // Returns false if the queue is full.
    bool submit(size_t queue, std::span<const uint8_t> request, Requester& requester);
    // Runs the card for a moment, and completes what it has finished.
    void run();
    // The card has nothing to do, so its clocks may stop.
    bool idle() const;

private:
    bool has_requests() const;
    uint64_t since_progress() const { return root_complex_.link().now() - last_progress_; }
    eccp_ring_memory allocate_ring();
    void restart();
    void probe_queues();
    const char* handle_interrupt();

    RootComplex& root_complex_;
    eccp_bus bus_;
    eccp_description_record description_{};
    std::vector<SecretBytes> ring_memory_;
    std::vector<eccp_ring> rings_;
    std::vector<uint64_t> submitted_;
    uint64_t last_progress_ = 0;
    int fruitless_resets_ = 0;  // since the last completion
};
