#include "qemu_proxy.h"

#include <sys/socket.h>

#include <cstring>
#include <stdexcept>

namespace {

struct Header {
    ProxyMessage::Command command;
    uint32_t padding;
    uint64_t payload_bytes;
};

// Returns false at the end of the stream.
bool receive_all(int socket, void* bytes, size_t size, std::vector<Descriptor>& descriptors) {
    alignas(cmsghdr) std::array<char, CMSG_SPACE(ProxyMessage::max_regions * sizeof(int))> control{};
    for (iovec rest{bytes, size}; rest.iov_len;) {
        msghdr header{};
        header.msg_iov = &rest;
        header.msg_iovlen = 1;
        header.msg_control = control.data();
        header.msg_controllen = control.size();
        const ssize_t received = recvmsg(socket, &header, MSG_CMSG_CLOEXEC);
        if (received == 0 || (received < 0 && errno == ECONNRESET)) return false;
        checked(received, "cannot read from QEMU");
        rest = {static_cast<char*>(rest.iov_base) + received, rest.iov_len - received};

        const cmsghdr* rights = CMSG_FIRSTHDR(&header);
        for (size_t at = 0; rights && CMSG_LEN(at) < rights->cmsg_len; at += sizeof(int)) {
            int fd = -1;
            std::memcpy(&fd, CMSG_DATA(rights) + at, sizeof(fd));
            descriptors.emplace_back(fd);
        }
    }
    return true;
}

}  // namespace

std::optional<ProxyMessage> receive_from_proxy(int socket) {
    ProxyMessage message;
    Header header{};
    if (!receive_all(socket, &header, sizeof(header), message.descriptors)) return {};
    if (header.payload_bytes > sizeof(message.payload))
        throw std::runtime_error("the peer is not QEMU's x-pci-proxy-dev");
    message.command = header.command;
    if (!receive_all(socket, &message.payload, header.payload_bytes, message.descriptors)) return {};
    return message;
}

void reply_to_proxy(int socket, uint64_t value) {
    const struct {
        Header header;
        uint64_t value;
    } reply{{ProxyMessage::Command::reply, 0, sizeof(value)}, value};
    // If QEMU has gone, the next read says so.
    if (send(socket, &reply, sizeof(reply), MSG_NOSIGNAL) < 0 && errno != EPIPE)
        checked(-1, "cannot write to QEMU");
}
