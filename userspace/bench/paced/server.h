// Serves the paced card on a socket. It spins while there is work and a little longer: a timer
// would be late, and a client that had to wake it would pay for that, which no board's does.
#pragma once

#include <unordered_map>

#include "card.h"

class Server {
public:
    Server(const Pace& pace, int listener, int signals);

    // Returns when `signals` is readable.
    void serve();
    const Card& card() const { return card_; }

private:
    int timeout_ms();
    void watch(int fd);
    void attach(Descriptor socket);
    void receive(int socket);
    void deliver(const std::shared_ptr<Channel>& channel, const Record& completion);

    Card card_;
    int listener_;
    int signals_;
    Descriptor epoll_;
    Time last_work_{};
    std::unordered_map<int, std::shared_ptr<Channel>> channels_;  // by socket
    std::vector<std::shared_ptr<Channel>> sending_;               // those with unsent completions
};
