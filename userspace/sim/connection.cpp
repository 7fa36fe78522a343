#include "connection.h"

#include <sys/epoll.h>
#include <sys/socket.h>

namespace {

constexpr int messages_per_turn = 64;

}  // namespace

Connection::Connection(Server& server, DriverHost& driver, Descriptor socket, bool privileged)
    : server_(server), driver_(driver), socket_(std::move(socket)), privileged_(privileged) {
    prepare_for_messages(socket_.get());
    channel_ = eccp_channel_open(&driver.device(), static_cast<ChannelOwner*>(this));
}

std::optional<uint32_t> Connection::interest() const {
    const uint32_t events = (reading_ && !incoming_ ? uint32_t{EPOLLIN} : 0) |
                            (outgoing_.empty() ? 0 : uint32_t{EPOLLOUT});
    return events || channel_ ? std::optional(events) : std::nullopt;
}

bool Connection::finished() const {
    return !reading_ && outgoing_.empty() &&
           (!channel_ || eccp_channel_poll(channel_) & ECCP_CHANNEL_EMPTY);
}

void Connection::serve(uint32_t events) {
    if (events & EPOLLHUP) abandon();
    const bool readable = events & (EPOLLIN | EPOLLHUP | EPOLLERR);
    // A channel that is exactly full still receives, so that a forked child's ATTACH gets through.
    for (int i = 0; pass_on() && readable && reading_ && i < messages_per_turn; i++)
        if (!receive()) break;
    send();
}

// Returns false if no message has come.
bool Connection::receive() {
    Message message = receive_message(socket_.get(), ECCP_MAX_BATCH_BYTES);
    if (message.outcome == Message::Outcome::closed) reading_ = false;
    if (message.outcome != Message::Outcome::received) return false;

    // Neither is enough alone: a server's workers inherit the connections that root has made.
    message.privileged = message.privileged && privileged_;

    // An ATTACH counts even if its sender has closed this channel since.
    auto& passed = message.descriptors;
    const bool attach = eccp_is_attach(message.bytes.data(), message.bytes.size());
    if (attach && message.lost_descriptors && passed.empty()) {
        server_.attach(Descriptor(), false);  // its end hangs up; nobody may be reading this one
    } else if (attach && !message.lost_descriptors && passed.size() == 1 &&
               is_message_socket(passed[0].get())) {
        server_.attach(std::move(passed[0]), message.privileged);
    } else if (channel_) {
        passed.clear();
        incoming_ = std::move(message);
        taken_ = 0;
    }
    return true;
}

// Writes the incoming message to the channel. Returns false if some of it has to wait.
bool Connection::pass_on() {
    if (!incoming_) return true;
    driver_.retry_if_due();
    do {
        const auto rest = std::span(incoming_->bytes).subspan(taken_);
        iov_iter from{rest.data(), rest.size()};
        const ssize_t written =
            incoming_->truncated ? 0 : eccp_channel_write(channel_, &from, incoming_->privileged);
        if (written > 0)
            taken_ += written;
        else if (written != -EAGAIN && eccp_channel_reject(channel_, rest.data(), rest.size()) == 0)
            break;
        else
            return false;
    } while (taken_ < incoming_->bytes.size());
    incoming_.reset();
    return true;
}

void Connection::send() {
    while (channel_) {
        if (outgoing_.empty()) {
            if (!(eccp_channel_poll(channel_) & ECCP_CHANNEL_READABLE)) return;
            outgoing_.resize(ECCP_MAX_BATCH_BYTES);
            iov_iter to{outgoing_.data(), outgoing_.size()};
            outgoing_.resize(eccp_channel_read(channel_, &to));
        }
        const int flags = MSG_DONTWAIT | MSG_NOSIGNAL;
        if (::send(socket(), outgoing_.data(), outgoing_.size(), flags) >= 0) {
            outgoing_ = SecretBytes();
        } else if (errno == EAGAIN) {
            return;
        } else if (errno != EINTR) {
            shutdown(socket(), SHUT_WR);  // so that the client does not wait for its completions
            abandon();
        }
    }
}

void Connection::abandon() {
    if (channel_) eccp_channel_close(channel_);
    channel_ = nullptr;
    incoming_.reset();
    outgoing_ = SecretBytes();
}
