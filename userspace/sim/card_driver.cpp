#include "card_driver.h"

#include <sys/random.h>

#include <algorithm>
#include <iostream>
#include <stdexcept>

// The driver's C files are built with -fexceptions, so an error here unwinds through them.
u32 eccp_read32(eccp_bus* bus, u32 reg) { return bus->root_complex.read32(reg); }
void eccp_write32(eccp_bus* bus, u32 reg, u32 value) { bus->root_complex.write32(reg, value); }
void get_random_bytes(void* bytes, size_t size) {
    checked(getrandom(bytes, size, 0), "cannot get random bytes");
}

namespace {

constexpr uint8_t interrupt_batch = 32;
constexpr uint8_t interrupt_delay_us = 2;
constexpr int start_attempts = 3;
constexpr std::chrono::seconds retry_delay{1};

// All in the card's time.
constexpr uint64_t slice_ns = 2'000;   // between looks at the sockets
constexpr uint64_t settle_ns = 2'000;  // to finish wiping after the last completion
constexpr uint64_t reset_timeout_ns = 1'000'000;
constexpr uint64_t watchdog_period_ns = 150'000;

void deliver(void* owner, const eccp_header* completion) {
    static_cast<Requester*>(owner)->complete(
        {reinterpret_cast<const uint8_t*>(completion), le16toh(completion->length)});
}

void log(const std::string& line) { std::cerr << "eccp-sim: " + line + "\n"; }

}  // namespace

void CardDriver::Trial::complete(std::span<const uint8_t> completion) {
    record = {};
    std::copy(completion.begin(), completion.end(), record.bytes);
}

CardDriver::CardDriver(RootComplex& root_complex)
    : root_complex_(root_complex), bus_{root_complex} {
    if (eccp_card_describe(&bus_, &description_) != 0)
        throw std::runtime_error("the gateware follows another contract than this program");
    description_.flags = htole32(ECCP_DESCRIPTION_SIMULATED);

    rings_.resize(le32toh(description_.queues));
    submitted_.resize(queues());
    for (size_t i = 0; i < queues(); i++) {
        const eccp_ring_memory requests = allocate_ring();
        eccp_ring_init(&rings_[i], &bus_, i, requests, allocate_ring());
    }
    if (!restart()) throw std::runtime_error("the card does not start");
    probe_queues();
    while (has_requests()) run();
}

eccp_ring_memory CardDriver::allocate_ring() {
    const uint64_t address =
        root_complex_.traits().memory_base + ring_memory_.size() * ECCP_RING_BYTES;
    auto& bytes = ring_memory_.emplace_back(ECCP_RING_BYTES);
    root_complex_.memory().map(address, bytes);
    return {bytes.data(), address};
}

// A new card is spared the self-test, so that it starts quickly and its counters start at zero.
// The processor takes no request until it has scrubbed its memories, so these wait for that.
void CardDriver::probe_queues() {
    eccp_record nop{};
    nop.header.version = ECCP_CONTRACT_VERSION;
    nop.header.op = ECCP_RECORD_OP_NOP;
    nop.header.length = htole16(ECCP_RECORD_ALIGN);
    for (auto& ring : rings_) eccp_ring_submit(&ring, &nop, ECCP_RECORD_ALIGN, trials_.data());
}

std::optional<eccp_counters_record> CardDriver::read_counters() {
    eccp_counters_record counters{};
    if (eccp_card_read_counters(&bus_, &counters) != 0) return std::nullopt;
    uint32_t pending = 0;
    for (const auto& ring : rings_) pending += ring.in_flight;
    counters.pending = htole32(state_ == State::running ? pending : 0);
    counters.resets = htole32(resets_);
    return counters;
}

uint32_t CardDriver::unsolicited_completions() {
    eccp_write32(&bus_, ECCP_REG_COUNTER_LATCH, 1);
    return eccp_read32(&bus_, ECCP_REG_COUNTER_UNSOLICITED);
}

bool CardDriver::submit(size_t queue, std::span<const uint8_t> request, Requester& requester) {
    if (state_ == State::failed) retry();
    if (state_ == State::testing) return false;
    if (!has_requests()) wind_watchdog();

    const int error = eccp_ring_submit(&rings_[queue], request.data(), request.size(), &requester);
    if (error == -ENOSPC) return false;
    if (error) throw std::logic_error("a request was submitted without being framed");
    submitted_[queue]++;
    if (state_ == State::failed) eccp_ring_abort(&rings_[queue], deliver);
    return true;
}

void CardDriver::run() {
    const Link& link = root_complex_.link();
    for (auto& ring : rings_) eccp_ring_kick(&ring);
    root_complex_.run(link.cycles_in(slice_ns));

    const bool interrupted = root_complex_.take_interrupt();
    if (state_ == State::failed) return;
    // The watchdog's look also makes up for a lost interrupt.
    const bool look = link.now() >= next_look_;
    const char* trouble = interrupted || look ? reap() : nullptr;
    if (!trouble && look) trouble = check_progress();

    if (trouble)
        recover(trouble);
    else if (state_ == State::testing && !has_requests())
        judge_test();
}

// These two return why the card needs a reset, if it does.
const char* CardDriver::reap() {
    int error = 0;
    for (auto& ring : rings_) {
        const int reaped = eccp_ring_reap(&ring, deliver);
        if (reaped < 0) error = reaped;
        if (reaped > 0) last_completion_ = root_complex_.link().now();
    }
    return eccp_card_error(&bus_, error);
}

const char* CardDriver::check_progress() {
    std::array<u64, ECCP_MAX_QUEUES> oldest{};
    for (size_t i = 0; i < queues(); i++) oldest.at(i) = eccp_ring_oldest(&rings_[i]);
    const u64 cycles_per_us = le32toh(description_.clock_hz) / USEC_PER_SEC;
    wind_watchdog();
    return eccp_hang_check(&watch_, &bus_, oldest.data(), queues(),
                           ECCP_REQUEST_TIMEOUT_US * cycles_per_us);
}

void CardDriver::wind_watchdog() {
    next_look_ = root_complex_.link().now() + root_complex_.link().cycles_in(watchdog_period_ns);
}

bool CardDriver::reset_card() {
    const Link& link = root_complex_.link();
    const uint64_t deadline = link.now() + link.cycles_in(reset_timeout_ns);
    eccp_write32(&bus_, ECCP_REG_CONTROL_READ_TIMEOUT, link.cycles_in(read_timeout_ns));
    eccp_card_begin_reset(&bus_);
    while (eccp_card_is_resetting(&bus_))
        if (link.now() > deadline || !eccp_card_is_present(&bus_)) return false;
    return true;
}

// Takes the rings away from the card, whether or not it obeys, and aborts what they hold.
bool CardDriver::halt() {
    const bool obeyed = reset_card();
    root_complex_.set_bus_master(false);
    for (auto& ring : rings_) eccp_ring_abort(&ring, deliver);
    watch_ = {};
    return obeyed;
}

bool CardDriver::restart() {
    if (!halt()) return false;
    root_complex_.set_bus_master(true);
    for (auto& ring : rings_) eccp_ring_start(&ring);
    eccp_card_enable_interrupt(&bus_, interrupt_batch, interrupt_delay_us);
    wind_watchdog();
    return true;
}

void CardDriver::recover(const std::string& trouble) {
    if (state_ == State::running) {
        log("resetting the card: " + trouble);
        resets_++;
        attempts_left_ = start_attempts;
    } else {
        log("self-test: " + trouble);
    }
    if (attempts_left_ > 0)
        begin_test();
    else
        fail("it breaks down in every self-test", Clock::now() + retry_delay);
}

// Requests that have not reached the card wait until it has passed.
void CardDriver::begin_test() {
    attempts_left_--;
    if (!restart()) return fail(ECCP_NO_ANSWER, Clock::now());
    state_ = State::testing;
    for (unsigned i = 0; i < trials_.size(); i++) {
        eccp_record request;
        eccp_kat_prepare(i, &request);
        eccp_ring_submit(&rings_[i % queues()], &request, eccp_record_length(&request),
                         &trials_.at(i));
    }
}

// A fault may pass, but a card that gave a wrong answer is not trusted again.
void CardDriver::judge_test() {
    for (unsigned i = 0; i < trials_.size(); i++) {
        const int error = eccp_kat_judge(i, &trials_.at(i).record);
        if (error == -EIO) return recover("the card caught a fault in its own work");
        if (error)
            return fail(std::string("wrong answer for ") + eccp_kat_name(i) + " on " +
                            eccp_kat_curve(i),
                        Clock::time_point::max());
    }
    state_ = State::running;
    if (std::exchange(retry_at_, std::nullopt)) log("back in service");
}

void CardDriver::fail(const std::string& cause, Clock::time_point retry_at) {
    halt();
    log("out of service: " + cause);
    state_ = State::failed;
    retry_at_ = retry_at;
}

// Only a request calls for this, so the simulator sleeps while nobody misses the card.
void CardDriver::retry() {
    if (Clock::now() < retry_at_ || !eccp_card_is_present(&bus_)) return;
    attempts_left_ = start_attempts;
    begin_test();
}

bool CardDriver::has_requests() const {
    return std::any_of(rings_.begin(), rings_.end(),
                       [](const eccp_ring& ring) { return ring.in_flight > 0; });
}

bool CardDriver::idle() const {
    const Link& link = root_complex_.link();
    return !has_requests() && link.idle() &&
           link.now() - last_completion_ >= link.cycles_in(settle_ns);
}
