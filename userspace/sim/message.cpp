#include "message.h"

#include <sys/socket.h>

#include <array>
#include <optional>

namespace {

// What Linux reports for a user that it cannot name, and for a message that has no credentials.
constexpr uid_t unknown_user = 65534;

// The simulator's own user could take any key from its memory anyway.
bool is_administrator(const ucred& user) {
    return user.uid != unknown_user && (user.uid == 0 || user.uid == geteuid());
}

int socket_option(int fd, int name) {
    int value = -1;
    socklen_t size = sizeof(value);
    getsockopt(fd, SOL_SOCKET, name, &value, &size);
    return value;
}

// Takes over the descriptors that came with a message, and returns its sender.
std::optional<ucred> take_ancillary(msghdr& header, std::vector<Descriptor>& descriptors) {
    std::optional<ucred> sender;
    for (cmsghdr* item = CMSG_FIRSTHDR(&header); item; item = CMSG_NXTHDR(&header, item)) {
        if (item->cmsg_type == SCM_CREDENTIALS) {
            std::memcpy(&sender.emplace(), CMSG_DATA(item), sizeof(ucred));
        } else if (item->cmsg_type == SCM_RIGHTS) {
            for (size_t at = 0; CMSG_LEN(at) < item->cmsg_len; at += sizeof(int)) {
                int fd = -1;
                std::memcpy(&fd, CMSG_DATA(item) + at, sizeof(fd));
                descriptors.emplace_back(fd);
            }
        }
    }
    return sender;
}

}  // namespace

// With this, even an empty message has a sender, which tells it from the end of the stream.
void prepare_for_messages(int socket) {
    const int on = 1;
    checked(setsockopt(socket, SOL_SOCKET, SO_PASSCRED, &on, sizeof(on)), "cannot set up a socket");
}

Message receive_message(int socket, size_t max_bytes) {
    Message message{.bytes = SecretBytes(max_bytes)};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(ucred)) + CMSG_SPACE(sizeof(int))> control{};
    iovec buffer{message.bytes.data(), message.bytes.size()};
    msghdr header{};
    header.msg_iov = &buffer;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();

    const ssize_t size = recvmsg(socket, &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0) {
        // ECONNRESET is reported once, ahead of the messages that the peer left behind.
        const bool passing = errno == EAGAIN || errno == EINTR || errno == ECONNRESET;
        return {.outcome = passing ? Message::Outcome::nothing_yet : Message::Outcome::closed};
    }
    // A client that attaches both ends of a pair would have us answer ourselves for ever.
    const auto sender = take_ancillary(header, message.descriptors);
    if (!sender || sender->pid == getpid()) return {.outcome = Message::Outcome::closed};

    message.privileged = is_administrator(*sender);
    message.bytes.resize(size);
    message.truncated = header.msg_flags & MSG_TRUNC;
    message.lost_descriptors = header.msg_flags & MSG_CTRUNC;
    return message;
}

bool is_privileged_socket(int fd) {
    ucred peer{};
    socklen_t size = sizeof(peer);
    return getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 && is_administrator(peer);
}

bool is_message_socket(int fd) {
    return socket_option(fd, SO_DOMAIN) == AF_UNIX &&
           socket_option(fd, SO_TYPE) == SOCK_SEQPACKET && socket_option(fd, SO_ACCEPTCONN) == 0;
}
