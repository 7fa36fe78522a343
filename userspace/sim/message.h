// One message from a SOCK_SEQPACKET socket, with what came beside it.
#pragma once

#include <vector>

#include "posix.h"
#include "secret.h"

struct Message {
    enum class Outcome { received, nothing_yet, closed };

    Outcome outcome = Outcome::received;
    bool privileged = false;  // an administrator sent it
    SecretBytes bytes{};
    bool truncated = false;
    std::vector<Descriptor> descriptors{};
    bool lost_descriptors = false;  // too many came, or this process has too many open files
};

// Must be called on a socket before receive_message().
void prepare_for_messages(int socket);
Message receive_message(int socket, size_t max_bytes);
bool is_message_socket(int fd);
// Whether it was an administrator who connected. That is root, or the simulator's own user.
bool is_privileged_socket(int fd);
