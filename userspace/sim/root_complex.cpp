#include "root_complex.h"

#include <endian.h>

#include <algorithm>
#include <iostream>
#include <stdexcept>

namespace {

constexpr uint64_t bar0_address = 0xc000'0000;
constexpr uint64_t page_bytes = 4096;
constexpr uint8_t tags = 32;
constexpr uint64_t register_latency_ns = 200;
constexpr uint64_t register_timeout_ns = 1'000'000;
constexpr unsigned all_ones_reads = 4;
constexpr std::chrono::milliseconds reseating_time{500};

void require(bool condition, const char* offence) {
    if (!condition) throw std::runtime_error(std::string("the card broke a PCIe rule: ") + offence);
}

}  // namespace

RootComplex::RootComplex(Model& model, const HostTraits& traits, const FaultPlan& faults,
                         const BoardPlan& board)
    : model_(model),
      traits_(traits),
      board_(board),
      link_(model, oscillators_, board_, traits.mid_beat_percent),
      schedule_(faults) {
    set_bus_master(true);
}

// The driver turns bus mastering off for each reset, and on again to restart the card.
void RootComplex::set_bus_master(bool enabled) {
    model_.configure(
        {.id = card_id, .max_read_bytes = traits_.max_read_bytes, .bus_master = enabled});
    if (std::exchange(bus_master_, enabled) || !enabled) return;
    take_requested_faults();
    if (const auto due = schedule_.due_at_restart()) inject(*due);
}

// Commits the first armed fault for which `commit` returns true.
template <typename Commit>
bool RootComplex::commit_armed(Commit commit) {
    const auto fault = std::find_if(armed_.begin(), armed_.end(), commit);
    if (fault == armed_.end()) return false;
    armed_.erase(fault);
    settled_at_ = link_.now() + link_.cycles_in(2 * read_timeout_ns);
    return true;
}

uint32_t RootComplex::read32(uint32_t offset) {
    const uint32_t value = read32_intact(offset);
    if (!all_ones_left_) return value;
    all_ones_left_--;
    return UINT32_MAX;
}

uint32_t RootComplex::read32_intact(uint32_t offset) {
    if (!card_present()) return UINT32_MAX;
    register_tag_ = (register_tag_ + 1) % tags;
    register_value_.reset();
    link_.send({.tag = register_tag_, .address = bar0_address + offset, .bytes = sizeof(uint32_t)},
               link_.cycles_in(register_latency_ns));
    const uint64_t deadline = link_.now() + link_.cycles_in(register_timeout_ns);
    while (!register_value_ && link_.now() < deadline) cycle();
    return register_value_.value_or(UINT32_MAX);
}

void RootComplex::write32(uint32_t offset, uint32_t value, bool poisoned) {
    if (!card_present()) return;
    Tlp write{.kind = Tlp::Kind::write,
              .address = bar0_address + offset,
              .bytes = sizeof(value),
              .poisoned = poisoned};
    for (int shift = 0; shift < 32; shift += 8) write.payload.push_back(uint8_t(value >> shift));
    link_.send(write, link_.cycles_in(register_latency_ns));
}

void RootComplex::run(uint64_t cycles) {
    take_requested_faults();
    send_late_answers();
    if (commit_armed([](const Injection& armed) { return armed.fault == Fault::vault_bit; }))
        model_.flip_vault_bit();
    commit_armed([&](const Injection& armed) {
        return link_.up() && ((armed.fault == Fault::stuck_core && model_.stop_core()) ||
                              (armed.fault == Fault::core_bit && model_.flip_core_bit(random_())));
    });
    for (uint64_t i = 0; i < cycles && !interrupted_; i++) cycle();
}

void RootComplex::cycle() {
    const auto [tlp, interrupt] = link_.cycle(random_() % 100 >= traits_.stall_percent);
    const auto is_lost = [](const Injection& armed) { return armed.fault == Fault::lost_interrupt; };
    if (interrupt && !commit_armed(is_lost)) {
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

// Empty if the IOMMU blocks the request.
std::span<uint8_t> RootComplex::target_of(const Tlp& request, uint32_t max_bytes) const {
    require(request.requester == card_id, "a request under another's id");
    require(request.bytes <= max_bytes, "a request larger than the host allows");
    require(request.address % page_bytes + request.bytes <= page_bytes, "a request across 4 KiB");
    const auto address = translation_(request);
    if (!address) return {};
    const auto target = memory_.find(*address, request.bytes);
    require(!target.empty(), "DMA outside the memory that it was given");
    return target;
}

void RootComplex::serve_read(const Tlp& request) {
    require(request.tag < tags, "an extended tag");
    auto data = target_of(request, traits_.max_read_bytes);
    Answer answer{.parts = {}, .latency_ns = traits_.read_latency_ns};
    if (data.empty())
        answer.parts.push_back({.kind = Tlp::Kind::completion,
                                .requester = request.requester,
                                .tag = request.tag,
                                .address = request.address,
                                .bytes = request.bytes,
                                .status = Tlp::Status::unsupported_request});
    for (uint64_t address = request.address; !data.empty();) {
        const size_t to_boundary = traits_.completion_bytes - address % traits_.completion_bytes;
        const auto part = data.first(std::min(data.size(), to_boundary));
        answer.parts.push_back({.kind = Tlp::Kind::completion_with_data,
                                .requester = request.requester,
                                .tag = request.tag,
                                .address = address,
                                .bytes = uint32_t(data.size()),
                                .payload = SecretBytes(part.begin(), part.end())});
        address += part.size();
        data = data.subspan(part.size());
    }

    for (const Injection& due : schedule_.due_at_read(++traffic_.reads)) inject(due);
    commit_armed([&](Injection& armed) { return corrupt_answer(answer, armed); });
    last_read_at_ = link_.now();
    if (answer.late) {
        late_.insert(late_.end(), answer.parts.begin(), answer.parts.end());
        return;
    }

    // The parts of one answer stay in order, but other answers may come between them.
    for (const auto& part : answer.parts) {
        answer.latency_ns += random_() % (traits_.read_jitter_ns / answer.parts.size() + 1);
        link_.send(part, link_.cycles_in(answer.latency_ns));
    }
}

// The card's timeout starts anew with each read, and with each answer that it can use.
void RootComplex::send_late_answers() {
    if (link_.now() - last_read_at_ < link_.cycles_in(read_timeout_ns + read_timeout_ns / 4)) return;
    for (const auto& part : std::exchange(late_, {})) link_.send(part, 0);
}

void RootComplex::serve_write(Tlp request) {
    commit_armed([&](Injection& armed) {
        if (!holds_completion(request)) return false;
        return (armed.fault == Fault::nonsense && garbler_.garble(request)) ||
               (armed.fault == Fault::flipped_completion && flip_bit(request, armed)) ||
               (armed.fault == Fault::wrong_result && falsify_result(request));
    });
    const auto target = target_of(request, traits_.max_write_bytes);
    if (!target.empty()) std::ranges::copy(request.payload, target.begin());
    traffic_.writes++;
}

void RootComplex::take_register_value(const Tlp& completion) {
    uint32_t value = 0;
    require(!register_value_ && completion.tag == register_tag_, "an unsolicited completion");
    require(completion.payload.size() == sizeof(value), "a register read that failed");
    std::memcpy(&value, completion.payload.data(), sizeof(value));
    register_value_ = le32toh(value);
}

void RootComplex::reset_card() {
    model_.reset();
    link_.retrain(link_.up());
    register_value_ = UINT32_MAX;  // for a read that was under way
    interrupted_ = false;
    card_reset_ = true;
}

bool RootComplex::card_present() {
    take_requested_faults();
    return link_.up();
}

void RootComplex::set_card_present(bool present) {
    returns_at_.reset();
    if (present == link_.up()) return;
    if (present) board_.flash().restore_power();
    link_.retrain(present);
    reset_card();
}

// A sleeping card needs no waking for these, since it is asked before anybody can see it.
void RootComplex::take_requested_faults() {
    for (const Injection& due : schedule_.requested()) inject(due);
    if (!board_.flash().powered()) set_card_present(false);
    if (returns_at_ && std::chrono::steady_clock::now() >= *returns_at_) set_card_present(true);
}

void RootComplex::inject(Injection injection) {
    const Fault fault = injection.fault;
    std::cerr << "eccp-sim: injecting " + std::string(name_of(fault)) + "\n";
    traffic_.faults[fault]++;
    switch (fault) {
        case Fault::spurious_interrupt: interrupted_ = true; break;
        case Fault::all_ones: all_ones_left_ = all_ones_reads; break;
        case Fault::stuck_noise: oscillators_.set_condition(Oscillators::Condition::stuck); break;
        case Fault::biased_noise: oscillators_.set_condition(Oscillators::Condition::biased); break;
        case Fault::hot:
            board_.monitor().set_temperature(injection.number.value_or(SystemMonitor::hot_celsius));
            break;
        case Fault::cooled: board_.monitor().set_temperature(SystemMonitor::cool_celsius); break;
        case Fault::unconverted: board_.monitor().set_temperature(std::nullopt); break;
        case Fault::reloaded:
            board_.set_user_access(injection.number.value_or(0));
            reset_card();
            break;
        case Fault::power_cut: board_.flash().cut_power_after(injection.number.value_or(1)); break;
        case Fault::worn_flash: board_.flash().wear(); break;
        case Fault::protected_flash: board_.flash().protect(); break;
        case Fault::reset: reset_card(); break;
        case Fault::removed: set_card_present(false); break;
        case Fault::returned: set_card_present(true); break;
        case Fault::reseated:
            set_card_present(false);
            returns_at_ = std::chrono::steady_clock::now() + reseating_time;
            break;
        default: armed_.push_back(injection);
    }
}
