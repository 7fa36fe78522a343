// One client's socket. The driver's read() returns every completion that waits, but a socket's
// returns one message. So completions gather here until the client has read the last message.
#pragma once

#include <span>
#include <vector>

#include "pace.h"
#include "posix.h"
#include "record.h"

class Channel {
public:
    struct Received {
        enum class Outcome { message, nothing_yet, closed };

        Outcome outcome = Outcome::message;
        std::span<const uint8_t> bytes{};  // valid until any channel receives again
        Time sent{};
        Descriptor passed{};
    };

    // The card's queue that it uses, for as long as it has requests there.
    size_t queue = 0;
    size_t outstanding = 0;

    explicit Channel(Descriptor socket);

    int socket() const { return socket_.get(); }
    bool full() const { return held_ > ECCP_CHANNEL_DEPTH; }
    bool has_unsent() const { return !unsent_.empty(); }

    Received receive();
    // Each request takes a place, until its completion is sent.
    void reserve() { held_++; }
    void complete(const Record& completion);
    void send();
    void close() { socket_ = Descriptor(); }

private:
    Descriptor socket_;
    size_t held_ = 0;
    std::vector<uint8_t> unsent_;
};
