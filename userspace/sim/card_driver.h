// Does for the socket's clients what the kernel driver does for those of /dev/eccpN.
#pragma once

#include <array>
#include <chrono>
#include <optional>
#include <span>
#include <string>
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
    uint32_t resets() const { return resets_; }
    // Nothing, if the card does not answer.
    std::optional<eccp_counters_record> read_counters();
    uint32_t unsolicited_completions();

    // Returns false if the queue is full, or the card is being tested. If the card is out of
    // service, the request completes as ABORTED before this returns.
    bool submit(size_t queue, std::span<const uint8_t> request, Requester& requester);
    // Runs the card for a moment, and completes what it has finished.
    void run();
    // The card has nothing to do, so its clocks may stop.
    bool idle() const;

private:
    using Clock = std::chrono::steady_clock;
    enum class State { running, testing, failed };

    struct Trial final : Requester {
        void complete(std::span<const uint8_t> completion) override;
        eccp_record record{};
    };

    bool has_requests() const;
    eccp_ring_memory allocate_ring();
    void probe_queues();

    const char* reap();
    const char* check_progress();
    void wind_watchdog();

    bool reset_card();
    bool halt();
    bool restart();
    void recover(const std::string& trouble);
    void begin_test();
    void judge_test();
    void fail(const std::string& cause, Clock::time_point retry_at);
    void retry();

    RootComplex& root_complex_;
    eccp_bus bus_;
    eccp_description_record description_{};
    std::vector<SecretBytes> ring_memory_;
    std::vector<eccp_ring> rings_;
    std::vector<uint64_t> submitted_;
    uint64_t last_completion_ = 0;

    State state_ = State::running;
    eccp_hang_detector watch_{};
    uint64_t next_look_ = 0;
    uint32_t resets_ = 0;
    int attempts_left_ = 0;
    std::array<Trial, ECCP_KAT_COUNT> trials_;
    std::optional<Clock::time_point> retry_at_;  // from a failure until the card is back
};
