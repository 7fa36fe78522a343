// Times requests on a simulated card in its processor's cycles, from the doorbell to the interrupt.
// It is the card's only host and takes none of the card's time, so every run gives the same answer.
//
// Usage: stopwatch PROFILE
// Each line in, "START COUNT HEX", is the load of one queue: from cycle START on, the queue is kept
// full until it has had COUNT copies of the request HEX. It prints the last load's cycles.
#include <iostream>
#include <stdexcept>
#include <string>
#include <vector>

#include "card_driver.h"
#include "model_loader.h"

namespace {

constexpr const HostTraits& host = hosts[0];
static_assert(host.read_latency_ns == 1000, "the figures are stated for this latency");

struct Load final : Requester {
    uint64_t start = 0;
    uint64_t count = 0;
    std::vector<uint8_t> request;
    uint64_t submitted = 0;
    uint64_t completed = 0;

    void complete(std::span<const uint8_t> completion) override {
        eccp_header header{};
        std::memcpy(&header, completion.data(), sizeof(header));
        const uint16_t status = le16toh(header.status);
        if (status != ECCP_RECORD_STATUS_OK && status != ECCP_RECORD_STATUS_BAD_SIGNATURE)
            throw std::runtime_error("a request ended with status " + std::to_string(status));
        completed++;
    }
};

std::vector<Load> read_loads(std::istream& in) {
    std::vector<Load> loads;
    std::string hex;
    for (Load load; in >> load.start >> load.count >> hex; load = Load()) {
        for (size_t i = 0; i < hex.size(); i += 2)
            load.request.push_back(std::stoi(hex.substr(i, 2), nullptr, 16));
        loads.push_back(load);
    }
    return loads;
}

uint64_t time_last(const std::string& profile, std::vector<Load> loads) {
    const auto model = load_model(profile);
    RootComplex root_complex(*model, host, {});
    CardDriver driver(root_complex);
    if (loads.empty() || loads.size() > driver.queues())
        throw std::runtime_error("give one load or more, and at most one for each queue");

    const uint64_t origin = model->processor_cycles();
    const auto now = [&] { return model->processor_cycles() - origin; };
    const Load& timed = loads.back();
    uint64_t began = 0;
    while (timed.completed < timed.count) {
        if (timed.submitted == 0) began = now();
        for (size_t queue = 0; queue < loads.size(); queue++) {
            Load& load = loads[queue];
            while (now() >= load.start && load.submitted < load.count &&
                   driver.submit(queue, load.request, load))
                load.submitted++;
        }
        driver.run();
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
