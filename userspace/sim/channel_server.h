// The socket front end: shares the card's queues among any number of channels.
#pragma once

#include <list>
#include <vector>

#include "card_driver.h"
#include "channel.h"

class ChannelServer {
public:
    ChannelServer(CardDriver& driver, int listener);

    // Serves clients until `wake` is readable. It sleeps whenever the card is idle.
    void serve_until(int wake);

private:
    struct Client {
        explicit Client(Descriptor socket) : channel(std::move(socket)) {}

        Channel channel;
        size_t queue = 0;
        bool has_turn = false;
    };

    std::vector<pollfd> wait(int wake);
    void receive(std::span<const pollfd> ready);
    void accept_clients();
    void refuse_client();
    void report_shortage();
    size_t count_waiting() const;
    size_t quietest_queue() const;
    void fill_queues();
    void send();

    CardDriver& driver_;
    int listener_;
    Descriptor spare_;  // given up for a moment to refuse a client when no other is free
    bool shortage_reported_ = false;
    std::list<Client> clients_;
    std::vector<std::deque<Client*>> turns_;  // for each queue, who waits to submit to it
};
