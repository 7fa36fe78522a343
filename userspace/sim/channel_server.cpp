#include "channel_server.h"

#include <sys/socket.h>

#include <algorithm>
#include <iostream>

#include "secret.h"

namespace {

enum PollIndex : size_t { wake_index, listener_index, first_client_index };

Descriptor duplicate(int fd) { return Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 0)); }

}  // namespace

ChannelServer::ChannelServer(CardDriver& driver, int listener)
    : driver_(driver), listener_(listener), spare_(duplicate(listener)), turns_(driver.queues()) {
    checked(spare_.get(), "cannot serve clients");
}

void ChannelServer::serve_until(int wake) {
    for (;;) {
        const std::vector<pollfd> ready = wait(wake);
        if (ready[wake_index].revents) return;
        receive(std::span(ready).subspan(first_client_index));
        if (ready[listener_index].revents) accept_clients();
        if (!driver_.idle()) driver_.run();
        fill_queues();
        send();
        wipe_stack_below_caller();
    }
}

std::vector<pollfd> ChannelServer::wait(int wake) {
    std::vector<pollfd> fds{{wake, POLLIN, 0}, {listener_, POLLIN, 0}};
    for (const auto& client : clients_) fds.push_back(client.channel.interest());
    if (poll(fds.data(), fds.size(), driver_.idle() ? -1 : 0) < 0 && errno != EINTR)
        checked(-1, "cannot wait for clients");
    return fds;
}

void ChannelServer::receive(std::span<const pollfd> ready) {
    Channel::Services services{driver_, [this] { return count_waiting(); }};
    auto client = clients_.begin();
    for (const pollfd& fd : ready) (client++)->channel.receive(fd.revents, services);
    for (auto& socket : services.attached) clients_.emplace_back(std::move(socket));
    if (services.turned_away) report_shortage();
}

void ChannelServer::accept_clients() {
    while (Descriptor socket{accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)})
        clients_.emplace_back(std::move(socket));
    if (errno == EMFILE || errno == ENFILE) refuse_client();
}

// Hangs up on a newcomer, which could not tell a wait in the backlog from a silent card.
void ChannelServer::refuse_client() {
    spare_ = Descriptor();
    if (Descriptor(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC))) report_shortage();
    spare_ = duplicate(listener_);
}

void ChannelServer::report_shortage() {
    if (!std::exchange(shortage_reported_, true))
        std::cerr << "eccp-sim: too many open files; refusing new clients until others leave\n";
}

size_t ChannelServer::count_waiting() const {
    size_t count = 0;
    for (const auto& client : clients_) count += client.channel.waiting();
    return count;
}

size_t ChannelServer::quietest_queue() const {
    const auto load = [&](size_t i) { return std::pair(turns_[i].size(), driver_.in_flight(i)); };
    size_t quietest = 0;
    for (size_t i = 1; i < turns_.size(); i++)
        if (load(i) < load(quietest)) quietest = i;
    return quietest;
}

// A busy client stays on one queue, so it cannot crowd the others. The card serves the queues in
// turn, and the clients that share a queue take turns here.
void ChannelServer::fill_queues() {
    for (auto& client : clients_) {
        if (client.has_turn || !client.channel.has_waiting()) continue;
        if (!client.channel.has_in_flight()) client.queue = quietest_queue();
        turns_[client.queue].push_back(&client);
        client.has_turn = true;
    }
    for (auto& turns : turns_) {
        while (!turns.empty()) {
            Client& client = *turns.front();
            if (client.channel.has_waiting() && !client.channel.submit_next(driver_, client.queue))
                break;
            turns.pop_front();
            client.has_turn = client.channel.has_waiting();
            if (client.has_turn) turns.push_back(&client);
        }
    }
}

void ChannelServer::send() {
    for (auto& client : clients_) client.channel.send();
    clients_.remove_if([](const Client& c) { return !c.has_turn && c.channel.finished(); });
}
