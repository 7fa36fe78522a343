#include "socket_server.h"

#include <sys/epoll.h>
#include <sys/socket.h>

#include <array>
#include <iostream>

#include "secret.h"

namespace {

constexpr size_t events_per_wait = 256;

Descriptor duplicate(int fd) { return Descriptor(fcntl(fd, F_DUPFD_CLOEXEC, 0)); }

}  // namespace

SocketServer::SocketServer(DriverHost& driver, int listener, int signals)
    : driver_(driver),
      listener_(listener),
      signals_(signals),
      epoll_(checked(epoll_create1(EPOLL_CLOEXEC), "cannot serve clients")),
      spare_(duplicate(listener)) {
    checked(spare_.get(), "cannot serve clients");
    prepare_for_messages(listener_);  // its clients' first messages then name their sender too
    watch(EPOLL_CTL_ADD, signals_, EPOLLIN);
    watch(EPOLL_CTL_ADD, listener_, EPOLLIN);
}

// Closing a channel aborts its backlog, and so wakes it.
SocketServer::~SocketServer() {
    for (auto& [socket, client] : clients_) client.connection.reset();
}

void SocketServer::serve() {
    while (wait()) {
        if (!driver_.idle()) driver_.run();
        for (const int socket : std::exchange(turns_, {})) take_turn(socket);
        wipe_stack_below_caller();
    }
}

// Schedules the clients whose sockets are ready. Returns false if a signal has come.
bool SocketServer::wait() {
    std::array<epoll_event, events_per_wait> events{};
    const int timeout = driver_.idle() && turns_.empty() ? -1 : 0;
    const int count = epoll_wait(epoll_.get(), events.data(), events.size(), timeout);
    if (count < 0 && errno == EINTR) return true;
    for (const auto& event : std::span(events).first(checked(count, "cannot wait for clients"))) {
        const int fd = event.data.fd;
        if (fd == signals_) return false;
        if (fd == listener_) {
            accept_clients();
        } else {
            Client& client = clients_.at(fd);
            client.events = event.events;
            schedule(*client.connection);
        }
    }
    return true;
}

void SocketServer::watch(int operation, int fd, uint32_t events) {
    epoll_event event{.events = events, .data = {.fd = fd}};
    checked(epoll_ctl(epoll_.get(), operation, fd, &event), "cannot wait for a socket");
}

void SocketServer::schedule(Connection& connection) {
    if (!std::exchange(clients_.at(connection.socket()).scheduled, true))
        turns_.push_back(connection.socket());
}

void SocketServer::take_turn(int socket) {
    Client& client = clients_.at(socket);
    client.scheduled = false;
    client.connection->serve(std::exchange(client.events, 0));

    // Closing the socket would not take it out of the set, if its sender has kept a copy.
    const bool finished = client.connection->finished();
    const auto wanted = finished ? std::nullopt : client.connection->interest();
    if (wanted && wanted != client.watched)
        watch(client.watched ? EPOLL_CTL_MOD : EPOLL_CTL_ADD, socket, *wanted);
    else if (!wanted && client.watched)
        watch(EPOLL_CTL_DEL, socket, 0);
    client.watched = wanted;
    if (finished && !client.scheduled) clients_.erase(socket);
}

void SocketServer::attach(Descriptor socket, bool privileged) {
    if (!socket) return report_shortage();
    auto connection = std::make_unique<Connection>(*this, driver_, std::move(socket), privileged);
    Client& client = clients_[connection->socket()];
    client.connection = std::move(connection);
    schedule(*client.connection);
}

void SocketServer::accept_clients() {
    while (Descriptor socket{accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)}) {
        const bool privileged = is_privileged_socket(socket.get());
        attach(std::move(socket), privileged);
    }
    if (errno == EMFILE || errno == ENFILE) refuse_client();
}

// Hangs up on a newcomer, which could not tell a wait in the backlog from a silent card.
void SocketServer::refuse_client() {
    spare_ = Descriptor();
    if (Descriptor(accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC))) report_shortage();
    spare_ = duplicate(listener_);
}

void SocketServer::report_shortage() {
    if (!std::exchange(shortage_reported_, true))
        std::cerr << "eccp-sim: too many open files; refusing new clients until others leave\n";
}
