// Times requests on a simulated card in its processor's cycles, from the doorbell to the interrupt.
// It is the card's only host and takes none of the card's time, so every run gives the same answer.
//
// Usage: stopwatch PROFILE
// Each line in, "START COUNT HEX", is the load of one channel: from cycle START on, the channel is
// kept full until it has had COUNT copies of the request HEX. It prints the last load's cycles.
#include <algorithm>
#include <cstring>
#include <iostream>
#include <list>
#include <stdexcept>
#include <string>
#include <vector>

#include "driver_host.h"
#include "model_loader.h"

namespace {

constexpr const HostTraits& host = hosts[0];
static_assert(host.read_latency_ns == 1000, "the figures are stated for this latency");

struct Load {
    uint64_t start = 0;
    uint64_t count = 0;
    std::vector<uint8_t> request;
};

// A user of the driver. Its channel picks the quietest queue, and is subject to RSA's quota.
class User : ChannelOwner {
public:
    User(eccp_device& device, Load load)
        : load_(std::move(load)),
          channel_(eccp_channel_open(&device, static_cast<ChannelOwner*>(this))) {
        if (!channel_) throw std::bad_alloc();
    }
    User(const User&) = delete;
    ~User() override { eccp_channel_close(channel_); }

    bool begun() const { return submitted_ > 0; }
    bool done() const { return completed_ == load_.count; }

    // Keeps as many requests pending as a channel may, which is more than its ring holds.
    void top_up(uint64_t now) {
        if (now < load_.start) return;
        const uint64_t wanted = std::min(load_.count, completed_ + ECCP_CHANNEL_DEPTH);
        std::vector<uint8_t> batch;
        for (; submitted_ < wanted; submitted_++)
            batch.insert(batch.end(), load_.request.begin(), load_.request.end());
        if (batch.empty()) return;
        iov_iter from{batch.data(), batch.size()};
        if (eccp_channel_write(channel_, &from, false) != std::ssize(batch))
            throw std::runtime_error("the driver refuses a request");
    }

    void collect() {
        while (eccp_channel_poll(channel_) & ECCP_CHANNEL_READABLE) {
            iov_iter to{completions_.data(), completions_.size()};
            const ssize_t size = eccp_channel_read(channel_, &to);
            if (size <= 0) throw std::runtime_error("the driver withholds a completion");
            for (ssize_t at = 0; at < size; completed_++) at += checked_length(&completions_[at]);
        }
    }

private:
    void wake() override {}

    static uint16_t checked_length(const uint8_t* completion) {
        eccp_header header{};
        std::memcpy(&header, completion, sizeof(header));
        const uint16_t status = le16toh(header.status);
        if (status != ECCP_RECORD_STATUS_OK && status != ECCP_RECORD_STATUS_BAD_SIGNATURE)
            throw std::runtime_error("a request ended with status " + std::to_string(status));
        return le16toh(header.length);
    }

    Load load_;
    eccp_channel* channel_;
    std::vector<uint8_t> completions_ = std::vector<uint8_t>(ECCP_MAX_BATCH_BYTES);
    uint64_t submitted_ = 0;
    uint64_t completed_ = 0;
};

std::vector<Load> read_loads(std::istream& in) {
    std::vector<Load> loads;
    std::string hex;
    for (Load load; in >> load.start >> load.count >> hex; load = Load()) {
        for (size_t i = 0; i < hex.size(); i += 2)
            load.request.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
        eccp_header header{};
        std::memcpy(&header, load.request.data(), std::min(load.request.size(), sizeof(header)));
        if (load.request.size() < sizeof(header) || load.request.size() != le16toh(header.length))
            throw std::runtime_error("a request is not as long as its header says");
        loads.push_back(load);
    }
    return loads;
}

uint64_t time_last(const std::string& profile, const std::vector<Load>& loads) {
    if (loads.empty()) throw std::runtime_error("give one load or more");
    const auto model = load_model(profile);
    RootComplex root_complex(*model, host, {});
    DriverHost driver(root_complex);
    std::list<User> users;
    for (const Load& load : loads) users.emplace_back(driver.device(), load);

    const uint64_t origin = model->processor_cycles();
    const auto now = [&] { return model->processor_cycles() - origin; };
    const User& timed = users.back();
    uint64_t began = 0;
    while (!timed.done()) {
        if (!timed.begun()) began = now();
        for (User& user : users) user.top_up(now());
        driver.run();
        for (User& user : users) user.collect();
    }
    return now() - began;
}

}  // namespace

int main(int argc, char** argv) {
    try {
        if (argc != 2) throw std::runtime_error("give a profile");
        std::cout << time_last(argv[1], read_loads(std::cin)) << '\n';
        return EXIT_SUCCESS;
    } catch (const std::exception& error) {
        std::cerr << "stopwatch: " << error.what() << '\n';
        return EXIT_FAILURE;
    }
}
