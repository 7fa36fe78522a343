#include "root_complex.h"

#include <endian.h>

#include <algorithm>
#include <stdexcept>

namespace {

constexpr uint64_t bar0_address = 0xc000'0000;
constexpr uint64_t page_bytes = 4096;
constexpr uint8_t tags = 32;
constexpr uint64_t register_latency_ns = 200;
constexpr uint64_t register_timeout_ns = 1'000'000;

void require(bool condition, const char* offence) {
    if (!condition) throw std::runtime_error(std::string("the card broke a PCIe rule: ") + offence);
}

}  // namespace

RootComplex::RootComplex(Model& model, const HostTraits& traits, std::vector<Fault> faults)
    : traits_(traits), faults_(std::move(faults)), link_(model) {
    model.configure({.id = card_id, .max_read_bytes = traits.max_read_bytes, .bus_master = true});
}

uint32_t RootComplex::read32(uint32_t offset) {
    register_tag_ = (register_tag_ + 1) % tags;
    register_value_.reset();
    link_.send({.tag = register_tag_, .address = bar0_address + offset, .bytes = sizeof(uint32_t)},
               link_.cycles_in(register_latency_ns));
    const uint64_t deadline = link_.now() + link_.cycles_in(register_timeout_ns);
    while (!register_value_ && link_.now() < deadline) cycle();
    return register_value_.value_or(UINT32_MAX);
}

void RootComplex::write32(uint32_t offset, uint32_t value, bool poisoned) {
    Tlp write{.kind = Tlp::Kind::write,
              .address = bar0_address + offset,
              .bytes = sizeof(value),
              .poisoned = poisoned};
    for (int shift = 0; shift < 32; shift += 8) write.payload.push_back(uint8_t(value >> shift));
    link_.send(write, link_.cycles_in(register_latency_ns));
}

void RootComplex::run(uint64_t cycles) {
    for (uint64_t i = 0; i < cycles && !interrupted_; i++) cycle();
}

void RootComplex::cycle() {
    const auto [tlp, interrupt] = link_.cycle(random_() % 100 >= traits_.stall_percent);
    if (interrupt) {
        interrupted_ = true;
        traffic_.interrupts++;
    }
    if (!tlp) return;
    if (tlp->is_completion())
        take_register_value(*tlp);
    else if (tlp->kind == Tlp::Kind::read)
        serve_read(*tlp);
    else
        serve_write(*tlp);
}

std::span<uint8_t> RootComplex::target_of(const Tlp& request, uint32_t max_bytes) const {
    require(request.requester == card_id, "a request under another's id");
    require(request.bytes <= max_bytes, "a request larger than the host allows");
    require(request.address % page_bytes + request.bytes <= page_bytes, "a request across 4 KiB");
    const auto target = memory_.find(request.address, request.bytes);
    require(!target.empty(), "DMA outside the memory that it was given");
    return target;
}

void RootComplex::serve_read(const Tlp& request) {
    require(request.tag < tags, "an extended tag");
    auto data = target_of(request, traits_.max_read_bytes);
    std::vector<Tlp> answer;
    for (uint64_t address = request.address; !data.empty();) {
        const size_t to_boundary = traits_.completion_bytes - address % traits_.completion_bytes;
        const auto part = data.first(std::min(data.size(), to_boundary));
        answer.push_back({.kind = Tlp::Kind::completion_with_data,
                          .requester = request.requester,
                          .tag = request.tag,
                          .address = address,
                          .bytes = uint32_t(data.size()),
                          .payload = SecretBytes(part.begin(), part.end())});
        address += part.size();
        data = data.subspan(part.size());
    }

    traffic_.reads++;
    for (const auto& fault : faults_)
        if (fault.read == traffic_.reads && !answer.empty()) fault.spoil(answer);

    // The parts of one answer stay in order, but other answers may come between them.
    uint64_t latency_ns = traits_.read_latency_ns;
    for (const auto& part : answer) {
        latency_ns += random_() % (traits_.read_jitter_ns / answer.size() + 1);
        link_.send(part, link_.cycles_in(latency_ns));
    }
}

void RootComplex::serve_write(const Tlp& request) {
    std::ranges::copy(request.payload, target_of(request, traits_.max_write_bytes).begin());
    traffic_.writes++;
}

void RootComplex::take_register_value(const Tlp& completion) {
    uint32_t value = 0;
    require(!register_value_ && completion.tag == register_tag_, "an unsolicited completion");
    require(completion.payload.size() == sizeof(value), "a register read that failed");
    std::memcpy(&value, completion.payload.data(), sizeof(value));
    register_value_ = le32toh(value);
}
