// Times requests on a simulated card in its processor's cycles, from the doorbell to the interrupt.
// It is the card's only host and takes none of the card's time, so every run gives the same answer.
//
// Usage: stopwatch PROFILE
// Each line in, "START COUNT HEX", is the load of one queue: from cycle START on, the queue is kept
// full until it has had COUNT copies of the request HEX. It prints the last load's cycles.
#include <algorithm>
#include <cstring>
#include <iostream>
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
    eccp_client client{};
    uint64_t submitted = 0;
    uint64_t completed = 0;
    uint16_t failure = ECCP_RECORD_STATUS_OK;
};

void complete(list_head* requests) {
    while (eccp_request* request = eccp_requests_pop(requests)) {
        Load& load = *static_cast<Load*>(request->context);
        const uint16_t status = eccp_record_status(request->record);
        if (status != ECCP_RECORD_STATUS_OK && status != ECCP_RECORD_STATUS_BAD_SIGNATURE)
            load.failure = status;
        load.completed++;
        eccp_request_wipe(request);
        eccp_os_free_request(request);
    }
}

// Keeps as many requests pending as a channel may, which is more than its ring holds.
void top_up(Load& load) {
    LIST_HEAD(batch);
    const uint64_t wanted = std::min(load.count, load.completed + ECCP_CHANNEL_DEPTH);
    for (; load.submitted < wanted; load.submitted++) {
        eccp_request* request = eccp_os_alloc_request();
        eccp_request_init(request, complete, &load);
        std::memcpy(&request->fixed.header, load.request.data(), sizeof(eccp_header));
        if (eccp_request_make_room(request) != 0) throw std::bad_alloc();
        std::memcpy(request->record, load.request.data(), load.request.size());
        list_add_tail(&request->node, &batch);
    }
    if (eccp_client_submit(&load.client, &batch) != 0) eccp_requests_abort(&batch);
}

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

uint64_t time_last(const std::string& profile, std::vector<Load> loads) {
    const auto model = load_model(profile);
    RootComplex root_complex(*model, host, {});
    DriverHost driver(root_complex);
    const eccp_device& device = driver.device();
    if (loads.empty() || loads.size() > device.queue_count)
        throw std::runtime_error("give one load or more, and at most one for each queue");
    for (size_t i = 0; i < loads.size(); i++) eccp_client_init(&loads[i].client, &device.queues[i]);

    const uint64_t origin = model->processor_cycles();
    const auto now = [&] { return model->processor_cycles() - origin; };
    const Load& timed = loads.back();
    uint64_t began = 0;
    while (timed.completed < timed.count) {
        if (timed.submitted == 0) began = now();
        for (Load& load : loads)
            if (now() >= load.start) top_up(load);
        driver.run();
    }
    for (const Load& load : loads)
        if (load.failure != ECCP_RECORD_STATUS_OK)
            throw std::runtime_error("a request ended with status " + std::to_string(load.failure));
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
