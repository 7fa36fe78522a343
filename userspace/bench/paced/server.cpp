#include "server.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>

#include "message.h"

namespace {

constexpr size_t events_per_wait = 64;
constexpr int messages_per_turn = 8;
constexpr Duration spin_after_work = std::chrono::milliseconds(20);

bool is_attach(const Channel::Received& message) {
    return message.passed && message.bytes.size() == ECCP_RECORD_ALIGN &&
           message.bytes[offsetof(eccp_header, op)] == ECCP_CHANNEL_OP_ATTACH &&
           is_message_socket(message.passed.get());
}

}  // namespace

Server::Server(const Pace& pace, int listener, int signals)
    : card_(pace, std::bind_front(&Server::deliver, this)),
      listener_(listener),
      signals_(signals),
      epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "cannot serve clients")) {
    watch(signals_);
    watch(listener_);
}

void Server::serve() {
    std::array<epoll_event, events_per_wait> events{};
    for (;;) {
        const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout_ms());
        if (count < 0 && errno != EINTR) checked(count, "cannot wait for clients");
        for (int i = 0; i < count; i++) {
            const int fd = events[i].data.fd;
            if (fd == signals_) return;
            if (fd == listener_)
                attach(Descriptor(checked(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC),
                                          "cannot accept a client")));
            else
                receive(fd);
        }
        card_.run();
        std::erase_if(sending_, [](const auto& channel) {
            channel->send();
            return !channel->has_unsent();
        });
    }
}

int Server::timeout_ms() {
    const Time now = Clock::now();
    if (!card_.idle()) last_work_ = now;
    if (now - last_work_ < spin_after_work) return 0;
    return sending_.empty() ? -1 : 1;
}

void Server::watch(int fd) {
    epoll_event event{.events = EPOLLIN, .data = {.fd = fd}};
    checked(epoll_ctl(epoll_.get(), EPOLL_CTL_ADD, fd, &event), "cannot wait for a socket");
}

void Server::attach(Descriptor socket) {
    const int fd = socket.get();
    channels_[fd] = std::make_shared<Channel>(std::move(socket));
    watch(fd);
}

void Server::receive(int socket) {
    using Outcome = Channel::Received::Outcome;
    const auto channel = channels_.at(socket);
    for (int i = 0; i < messages_per_turn && !channel->full(); i++) {
        Channel::Received message = channel->receive();
        if (message.outcome == Outcome::nothing_yet) return;
        if (message.outcome == Outcome::closed) {
            // Closing would not take it out of the set, if its sender has kept a copy.
            epoll_ctl(epoll_.get(), EPOLL_CTL_DEL, socket, nullptr);
            channels_.erase(socket);
            return channel->close();
        }
        if (is_attach(message))
            attach(std::move(message.passed));
        else
            card_.accept(channel, message.bytes, message.sent);
    }
}

void Server::deliver(const std::shared_ptr<Channel>& channel, const Record& completion) {
    if (!channel->has_unsent()) sending_.push_back(channel);
    channel->complete(completion);
}
