// The timing model. The card starts requests in their order of arrival, no closer together than it
// completes them when full, and each then takes as long as on an idle card. Completions wait for
// an interrupt, as the driver sets it up.
//
// Keys that come as a batch are for later handshakes, and libcrypto cannot make them in a board's
// time. They are made when no other request waits, and then finish as far apart as on a board.
#pragma once

#include <deque>
#include <functional>
#include <iosfwd>

#include "channel.h"
#include "solver.h"

class Card {
public:
    using Deliver = std::function<void(const std::shared_ptr<Channel>&, const Record&)>;

    Card(const Pace& pace, Deliver deliver);

    // Takes a message of requests. Each gets a completion, at once if it is not for the gateware.
    void accept(const std::shared_ptr<Channel>& channel, std::span<const uint8_t> message,
                Time sent);
    // Computes for a moment, and delivers what is due.
    void run();
    bool idle() const { return pending_ == 0; }
    // A line of JSON: how long the answers so far would have taken on a board, and how much longer.
    // Batches of keys are counted apart.
    void report(std::ostream& out) const;

private:
    struct Job {
        std::shared_ptr<Channel> channel;
        Time sent;
        Time finished;
        bool in_batch;
        Record record;
    };
    using Jobs = std::vector<std::unique_ptr<Job>>;

    uint16_t check(const eccp_header& request) const;
    void admit(std::unique_ptr<Job> job);
    void answer(Job& job, uint16_t status);
    void start(std::unique_ptr<Job> job, const Timing& timing);
    void set_keys_aside(size_t first);
    void solve_key();
    void hold(std::unique_ptr<Job> job);
    void finish(std::unique_ptr<Job> job);
    void interrupt(Time now);
    void count(const eccp_header& completion);

    const Pace& pace_;
    Deliver deliver_;
    Solver solver_;
    std::deque<std::unique_ptr<Job>> unsolved_;
    std::deque<Jobs> key_batches_;
    size_t keys_solved_ = 0;  // of the first batch
    Jobs solved_;  // a heap, with the first to finish on top
    Jobs unannounced_;
    size_t pending_ = 0;
    std::vector<size_t> outstanding_;  // in each queue that channels use
    Time interrupt_due_ = Time::max();
    Time next_start_{};
    Time busy_until_{};

    eccp_counters_record counters_{};  // in the host's byte order
    Duration busy_{};
    uint64_t answers_ = 0;
    Duration on_a_board_{};
    Duration late_{};
    uint64_t batches_ = 0;
    Duration batches_late_{};
};
