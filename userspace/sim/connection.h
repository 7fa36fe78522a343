// One client's socket, joined to a channel of the driver's core. It never blocks, and holds at
// most one message in each direction.
#pragma once

#include <cstdint>
#include <optional>

#include "driver_host.h"
#include "message.h"

class Connection final : public ChannelOwner {
public:
    class Server {
    public:
        virtual ~Server() = default;
        // Has serve() called again soon.
        virtual void schedule(Connection& connection) = 0;
        // Takes the socket of an ATTACH. It is not open if no descriptor was free.
        virtual void attach(Descriptor socket, bool privileged) = 0;
    };

    // It is `privileged` if an administrator made it, and every connection that it comes from.
    Connection(Server& server, DriverHost& driver, Descriptor socket, bool privileged);
    Connection(const Connection&) = delete;
    ~Connection() override { abandon(); }

    int socket() const { return socket_.get(); }
    // The epoll events to wait for, or nothing if not even a hang-up would be news.
    std::optional<uint32_t> interest() const;
    // Moves what it can in both directions. `events` are epoll's, if any.
    void serve(uint32_t events);
    bool finished() const;

    void wake() override { server_.schedule(*this); }

private:
    bool receive();
    bool pass_on();
    void send();
    void abandon();

    Server& server_;
    DriverHost& driver_;
    Descriptor socket_;
    bool privileged_;
    eccp_channel* channel_ = nullptr;  // null once nobody will read a completion
    bool reading_ = true;
    std::optional<Message> incoming_;  // it waits for room in the channel
    size_t taken_ = 0;                 // of its bytes
    SecretBytes outgoing_;             // it waits for room in the socket
};
