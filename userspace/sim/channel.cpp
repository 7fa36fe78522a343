#include "channel.h"

#include <sys/socket.h>

#include <algorithm>
#include <array>

#include "message.h"

namespace {

constexpr int messages_per_turn = 64;

struct EmptyRecord {
    eccp_header header;
    std::array<uint8_t, ECCP_RECORD_ALIGN - sizeof(eccp_header)> padding;
};

// As much of a header as there is.
eccp_header header_of(std::span<const uint8_t> bytes) {
    eccp_header header{};
    std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof(header)),
                reinterpret_cast<uint8_t*>(&header));
    return header;
}

// The status of a request that the channel answers itself, judged as the card would.
uint16_t check_channel_request(std::span<const uint8_t> record) {
    const eccp_header header = header_of(record);
    if (header.version != ECCP_CONTRACT_VERSION) return ECCP_RECORD_STATUS_UNSUPPORTED;
    if (record.size() != ECCP_RECORD_ALIGN || header.curve || header.status)
        return ECCP_RECORD_STATUS_BAD_RECORD;
    const auto reserved = record.subspan(offsetof(eccp_header, flags));
    const bool zero = std::all_of(reserved.begin(), reserved.end(), [](uint8_t b) { return !b; });
    return zero ? ECCP_RECORD_STATUS_OK : ECCP_RECORD_STATUS_BAD_RECORD;
}

bool is_attach(const Message& message) {
    return header_of(message.bytes).op == ECCP_CHANNEL_OP_ATTACH &&
           check_channel_request(message.bytes) == ECCP_RECORD_STATUS_OK &&
           eccp_request_length(message.bytes.data(), message.bytes.size()) != 0;
}

bool brings_channel(const Message& message) {
    return message.descriptors.size() == 1 && !message.lost_descriptors &&
           is_message_socket(message.descriptors[0].get());
}

}  // namespace

Channel::Channel(Descriptor socket) : socket_(std::move(socket)) {
    prepare_for_messages(socket_.get());
}

// A channel that is exactly full still reads, so that a forked child's ATTACH gets through.
bool Channel::may_receive() const { return reading_ && held() <= ECCP_CHANNEL_DEPTH; }

pollfd Channel::interest() const {
    const auto events = short((may_receive() ? POLLIN : 0) | (unsent_.empty() ? 0 : POLLOUT));
    // A hang-up is always reported, so stop asking once it is known.
    return {.fd = events || !abandoned_ ? socket_.get() : -1, .events = events, .revents = 0};
}

void Channel::receive(short events, Services& services) {
    if (events & POLLHUP) abandon();
    if (!(events & (POLLIN | POLLHUP | POLLERR))) return;
    for (int i = 0; i < messages_per_turn && may_receive(); i++)
        if (!take_message(services)) break;
}

bool Channel::take_message(Services& services) {
    Message message = receive_message(socket_.get(), ECCP_MAX_BATCH_BYTES);
    if (message.outcome == Message::Outcome::closed) reading_ = false;
    if (message.outcome != Message::Outcome::received) return false;

    // An ATTACH counts even if its sender has closed this channel since.
    if (is_attach(message) && brings_channel(message))
        services.attached.push_back(std::move(message.descriptors[0]));
    else if (is_attach(message) && message.lost_descriptors && message.descriptors.empty())
        services.turned_away = true;  // its end hangs up; nobody may be reading this channel
    else if (message.truncated || message.bytes.empty())
        refuse(message.bytes, ECCP_RECORD_STATUS_BAD_RECORD);
    else if (!abandoned_)
        take_records(message.bytes, services);
    return true;
}

void Channel::take_records(std::span<const uint8_t> message, Services& services) {
    while (const size_t length = eccp_request_length(message.data(), message.size())) {
        take_record(message.first(length), services);
        message = message.subspan(length);
    }
    if (!message.empty()) refuse(message, ECCP_RECORD_STATUS_BAD_RECORD);
}

void Channel::take_record(std::span<const uint8_t> record, Services& services) {
    const eccp_header header = header_of(record);
    if (header.op == ECCP_CHANNEL_OP_ATTACH) {
        refuse(record, ECCP_RECORD_STATUS_BAD_RECORD);
    } else if (header.op != ECCP_CHANNEL_OP_DESCRIBE && header.op != ECCP_CHANNEL_OP_COUNTERS) {
        waiting_.emplace_back(record.begin(), record.end());
    } else if (const uint16_t status = check_channel_request(record)) {
        refuse(record, status);
    } else if (header.op == ECCP_CHANNEL_OP_DESCRIBE) {
        answer(header, ECCP_RECORD_STATUS_OK, services.driver.description());
    } else {
        answer_counters(record, services);
    }
}

void Channel::answer_counters(std::span<const uint8_t> request, Services& services) {
    if (!services.counters) services.counters = services.driver.read_counters();
    if (!services.counters) return refuse(request, ECCP_CHANNEL_STATUS_ABORTED);
    eccp_counters_record counters = *services.counters;
    counters.pending = htole32(le32toh(counters.pending) + services.count_waiting());
    answer(header_of(request), ECCP_RECORD_STATUS_OK, counters);
}

template <typename Record>
void Channel::answer(const eccp_header& request, uint16_t status, Record record) {
    record.header = {.version = ECCP_CONTRACT_VERSION,
                     .op = request.op,
                     .curve = request.curve,
                     .length = htole16(sizeof(record)),
                     .status = htole16(status),
                     .tag = request.tag,
                     .flags = 0, .data_length = 0, .reserved = {}, .sequence = 0, .checksum = 0};
    const auto* bytes = reinterpret_cast<const uint8_t*>(&record);
    if (!abandoned_) unsent_.emplace_back(bytes, bytes + sizeof(record));
}

void Channel::refuse(std::span<const uint8_t> request, uint16_t status) {
    answer(header_of(request), status, EmptyRecord{});
}

bool Channel::submit_next(CardDriver& driver, size_t queue) {
    if (!driver.submit(queue, waiting_.front(), *this)) return false;
    waiting_.pop_front();
    in_flight_++;
    return true;
}

void Channel::complete(std::span<const uint8_t> completion) {
    in_flight_--;
    if (!abandoned_) unsent_.emplace_back(completion.begin(), completion.end());
}

void Channel::send() {
    while (!unsent_.empty()) {
        std::vector<iovec> batch;
        size_t bytes = 0;
        for (auto& record : unsent_) {
            bytes += record.size();
            if (bytes > ECCP_MAX_BATCH_BYTES) break;
            batch.push_back({record.data(), record.size()});
        }
        msghdr header{};
        header.msg_iov = batch.data();
        header.msg_iovlen = batch.size();
        if (sendmsg(socket_.get(), &header, MSG_DONTWAIT | MSG_NOSIGNAL) >= 0)
            unsent_.erase(unsent_.begin(), unsent_.begin() + std::ssize(batch));
        else if (errno == EAGAIN)
            return;
        else if (errno != EINTR)
            hang_up();
    }
}

// The client learns that its completions are not coming, and does not wait for them.
void Channel::hang_up() {
    shutdown(socket_.get(), SHUT_WR);
    abandon();
}

void Channel::abandon() {
    abandoned_ = true;
    waiting_.clear();
    unsent_.clear();
}
