#include "channel.h"

#include <linux/sockios.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <array>
#include <cstring>

Channel::Channel(Descriptor socket) : socket_(std::move(socket)) {
    const int on = 1;
    setsockopt(socket_.get(), SOL_SOCKET, SO_TIMESTAMPNS, &on, sizeof(on));
}

Channel::Received Channel::receive() {
    using Outcome = Received::Outcome;
    static std::array<uint8_t, ECCP_MAX_BATCH_BYTES> bytes;
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(timespec)) + CMSG_LEN(sizeof(int))> control;
    iovec buffer{bytes.data(), bytes.size()};
    msghdr header{};
    header.msg_iov = &buffer;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();

    const ssize_t size = recvmsg(socket(), &header, MSG_DONTWAIT | MSG_CMSG_CLOEXEC);
    if (size < 0 && (errno == EAGAIN || errno == EINTR || errno == ECONNRESET))
        return {.outcome = Outcome::nothing_yet};
    // Even an empty message has a time, which tells it from the end of the stream.
    if (size < 0 || !CMSG_FIRSTHDR(&header)) return {.outcome = Outcome::closed};

    Received received{.bytes = std::span(bytes).first(header.msg_flags & MSG_TRUNC ? 0 : size)};
    for (cmsghdr* item = CMSG_FIRSTHDR(&header); item; item = CMSG_NXTHDR(&header, item)) {
        if (item->cmsg_type == SCM_TIMESTAMPNS) {
            timespec sent{};
            std::memcpy(&sent, CMSG_DATA(item), sizeof(sent));
            received.sent += std::chrono::seconds(sent.tv_sec) + Duration(sent.tv_nsec);
        } else if (item->cmsg_type == SCM_RIGHTS) {
            int fd = -1;
            std::memcpy(&fd, CMSG_DATA(item), sizeof(fd));
            received.passed = Descriptor(fd);
        }
    }
    return received;
}

void Channel::complete(const Record& completion) {
    unsent_.insert(unsent_.end(), completion.bytes,
                   completion.bytes + completion.length());
}

void Channel::send() {
    int unread = 0;
    if (ioctl(socket(), SIOCOUTQ, &unread) == 0 && unread > 0) return;

    size_t size = 0;
    for (eccp_header next{}; size < unsent_.size(); size += le16toh(next.length), held_--) {
        std::memcpy(&next, &unsent_[size], sizeof(next));
        if (size + le16toh(next.length) > ECCP_MAX_BATCH_BYTES) break;
    }
    // The socket is empty, so this fails only if the client has gone.
    ::send(socket(), unsent_.data(), size, MSG_DONTWAIT | MSG_NOSIGNAL);
    unsent_.erase(unsent_.begin(), unsent_.begin() + ptrdiff_t(size));
}
