#include "card.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <ostream>

namespace {

static_assert(std::endian::native == std::endian::little, "the counters are sent as they are kept");

constexpr Duration interrupt_delay = std::chrono::nanoseconds(ECCP_INTERRUPT_DELAY_NS);
constexpr Duration solving_slice = std::chrono::microseconds(4);  // between looks at the sockets

constexpr auto finishes_later = [](const auto& one, const auto& other) {
    return one->finished > other->finished;
};

}  // namespace

Card::Card(const Pace& pace, Deliver deliver)
    : pace_(pace),
      deliver_(std::move(deliver)),
      solver_(le64toh(pace.description().curves)),
      outstanding_(le32toh(pace.description().queues) - ECCP_FIRST_USER_QUEUE) {}

void Card::accept(const std::shared_ptr<Channel>& channel, std::span<const uint8_t> message,
                  Time sent) {
    const size_t first = unsolved_.size();
    do {
        auto job = std::make_unique<Job>();
        job->channel = channel;
        job->sent = sent;
        channel->reserve();
        std::memcpy(&job->record, message.data(), std::min(message.size(), sizeof(eccp_header)));
        const size_t length = job->record.length();
        if (!length || length > message.size() || length % ECCP_RECORD_ALIGN) {
            answer(*job, ECCP_RECORD_STATUS_BAD_RECORD);
            break;
        }
        std::memcpy(&job->record, message.data(), std::min(length, sizeof(Record)));
        message = message.subspan(length);
        admit(std::move(job));
    } while (!message.empty());
    set_keys_aside(first);
}

uint16_t Card::check(const eccp_header& request) const {
    const size_t length = le16toh(request.length);
    if (length > sizeof(Record)) return ECCP_RECORD_STATUS_UNSUPPORTED;
    if (eccp_is_checksummed(&request) && !eccp_request_is_intact(&request))
        return ECCP_RECORD_STATUS_CORRUPTED;
    if (request.version != ECCP_CONTRACT_VERSION) return ECCP_RECORD_STATUS_UNSUPPORTED;
    if (request.op == ECCP_CHANNEL_OP_DESCRIBE || request.op == ECCP_CHANNEL_OP_COUNTERS)
        return ECCP_RECORD_STATUS_OK;
    if (request.op == ECCP_CHANNEL_OP_ATTACH) return ECCP_RECORD_STATUS_BAD_RECORD;
    if (!pace_.timing_of(request)) return ECCP_RECORD_STATUS_UNSUPPORTED;
    const eccp_layout& operands = eccp_format_of(request.op, le16toh(request.curve))->operands;
    return length == eccp_layout_length(&operands, 0) ? ECCP_RECORD_STATUS_OK
                                                      : ECCP_RECORD_STATUS_BAD_RECORD;
}

void Card::admit(std::unique_ptr<Job> job) {
    const uint16_t status = check(job->record.header);
    const Timing* timing = pace_.timing_of(job->record.header);
    if (status == ECCP_RECORD_STATUS_OK && timing)
        start(std::move(job), *timing);
    else
        answer(*job, status);
}

// Answers a query, or refuses a request.
void Card::answer(Job& job, uint16_t status) {
    Record& record = job.record;
    const eccp_header request = record.header;
    size_t length = ECCP_RECORD_ALIGN;
    std::memset(&record, 0, sizeof(record));
    if (status != ECCP_RECORD_STATUS_OK) {
        counters_.refused++;
        counters_.corrupted += status == ECCP_RECORD_STATUS_CORRUPTED;
    } else if (request.op == ECCP_CHANNEL_OP_DESCRIBE) {
        record.description = pace_.description();
        length = sizeof(record.description);
    } else {
        counters_.busy_cycles = pace_.cycles_in(busy_);
        counters_.pending = pending_;
        record.counters = counters_;
        length = sizeof(record.counters);
    }
    eccp_answer(&record.header, &request, status, length);
    deliver_(job.channel, record);
}

void Card::start(std::unique_ptr<Job> job, const Timing& timing) {
    const Time started = std::max(job->sent, next_start_);
    next_start_ = started + timing.full;
    job->finished = started + timing.alone;
    if (job->finished > busy_until_) {
        busy_ += job->finished - std::max(started, busy_until_);
        busy_until_ = job->finished;
    }
    Channel& channel = *job->channel;
    if (channel.outstanding++ == 0)
        channel.queue = std::ranges::min_element(outstanding_) - outstanding_.begin();
    outstanding_[channel.queue]++;
    unsolved_.push_back(std::move(job));
    pending_++;
}

// Looks at the unsolved jobs from `first` on, which one message has brought.
void Card::set_keys_aside(size_t first) {
    const auto is_key = [](const auto& job) {
        return job->record.header.op == ECCP_RECORD_OP_KEYGEN;
    };
    const auto begin = unsolved_.begin() + ptrdiff_t(first), end = unsolved_.end();
    if (std::count_if(begin, end, is_key) < 2) return;
    const auto keys = std::stable_partition(begin, end, std::not_fn(is_key));
    key_batches_.emplace_back(std::make_move_iterator(keys), std::make_move_iterator(end));
    unsolved_.erase(keys, end);
}

void Card::solve_key() {
    Jobs& batch = key_batches_.front();
    solver_.solve(batch[keys_solved_++]->record);
    if (keys_solved_ < batch.size()) return;

    const Duration late = std::max(Clock::now() - batch.front()->finished, Duration::zero());
    batches_++;
    batches_late_ += late;
    for (auto& job : batch) {
        job->in_batch = true;
        job->finished += late;
        hold(std::move(job));
    }
    key_batches_.pop_front();
    keys_solved_ = 0;
}

void Card::hold(std::unique_ptr<Job> job) {
    solved_.push_back(std::move(job));
    std::ranges::push_heap(solved_, finishes_later);
}

// As gateware/shell/interrupts.py decides.
void Card::finish(std::unique_ptr<Job> job) {
    job->channel->outstanding--;
    const size_t left =
        std::min<size_t>(--outstanding_[job->channel->queue], ECCP_SMALL_CARD_DEPTH);
    const bool ends_batch = unannounced_.size() + 1 >= ECCP_INTERRUPT_BATCH;
    const Duration wait = interrupt_delay * int64_t(ends_batch ? 0 : left);
    interrupt_due_ = std::min<Time>(interrupt_due_, job->finished + wait);
    unannounced_.push_back(std::move(job));
}

void Card::run() {
    if (unsolved_.empty() && !key_batches_.empty()) solve_key();
    Time now = Clock::now();
    const Time end = now + solving_slice;
    for (; !unsolved_.empty() && now < end; now = Clock::now()) {
        solver_.solve(unsolved_.front()->record);
        hold(std::move(unsolved_.front()));
        unsolved_.pop_front();
    }
    while (!solved_.empty() && solved_.front()->finished <= now) {
        std::ranges::pop_heap(solved_, finishes_later);
        finish(std::move(solved_.back()));
        solved_.pop_back();
    }
    if (interrupt_due_ <= now) interrupt(now);
}

void Card::interrupt(Time now) {
    for (const auto& job : unannounced_) {
        count(job->record.header);
        deliver_(job->channel, job->record);
        if (job->in_batch) continue;
        const Time due = std::max(job->finished, interrupt_due_);
        answers_++;
        on_a_board_ += due - job->sent;
        late_ += now - due;
    }
    pending_ -= unannounced_.size();
    unannounced_.clear();
    interrupt_due_ = Time::max();
}

void Card::count(const eccp_header& completion) {
    const uint16_t status = le16toh(completion.status);
    const bool by_table = completion.op == ECCP_RECORD_OP_VERIFY_BY_TABLE;
    if (status == ECCP_RECORD_STATUS_OK || status == ECCP_RECORD_STATUS_BAD_SIGNATURE)
        counters_.completed[by_table ? uint8_t(ECCP_RECORD_OP_VERIFY) : completion.op]++;
    else
        counters_.refused++;
}

void Card::report(std::ostream& out) const {
    using std::chrono::nanoseconds;
    out << R"({"answers": )" << answers_ << R"(, "board_ns": )" << nanoseconds(on_a_board_).count()
        << R"(, "late_ns": )" << nanoseconds(late_).count() << R"(, "batches": )" << batches_
        << R"(, "batches_late_ns": )" << nanoseconds(batches_late_).count() << '}' << std::endl;
}
