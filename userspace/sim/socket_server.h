// The socket front end: accepts clients, and serves those that have something to do.
#pragma once

#include <deque>
#include <memory>
#include <unordered_map>

#include "connection.h"

class SocketServer final : public Connection::Server {
public:
    // It stops whenever `signals` is readable.
    SocketServer(DriverHost& driver, int listener, int signals);
    ~SocketServer() override;

    // Serves clients until a signal comes. It sleeps whenever the card is idle.
    void serve();

private:
    struct Client {
        std::unique_ptr<Connection> connection;
        std::optional<uint32_t> watched{};  // what epoll has been asked for
        uint32_t events = 0;                // what it has reported since the last turn
        bool scheduled = false;
    };

    void schedule(Connection& connection) override;
    void attach(Descriptor socket, bool privileged) override;

    bool wait();
    void watch(int operation, int fd, uint32_t events);
    void take_turn(int socket);
    void accept_clients();
    void refuse_client();
    void report_shortage();

    DriverHost& driver_;
    int listener_;
    int signals_;
    Descriptor epoll_;
    Descriptor spare_;  // given up for a moment to refuse a client when no other is free
    bool shortage_reported_ = false;
    std::deque<int> turns_;
    std::unordered_map<int, Client> clients_;  // by socket
};
