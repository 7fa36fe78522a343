// Signals, and the command that runs with the card attached.
#pragma once

#include <sys/signalfd.h>

#include <csignal>
#include <optional>
#include <string>
#include <vector>

#include "posix.h"

// Turns the signals that would end this process, and SIGCHLD, into a descriptor to poll.
class Signals {
public:
    Signals();

    int get() const { return descriptor_.get(); }
    signalfd_siginfo take() const;
    const sigset_t& original_mask() const { return original_mask_; }

private:
    sigset_t original_mask_{};
    Descriptor descriptor_;
};

// The command could not be started. Its exit status is the one that a shell would give.
struct StartError : std::system_error {
    using std::system_error::system_error;
    int exit_status() const { return code().value() == ENOENT ? 127 : 126; }
};

class Command {
public:
    Command(std::vector<std::string> arguments, const Signals& signals);
    Command(const Command&) = delete;
    ~Command();

    // Passes a signal on. Returns the command's exit status once it has ended.
    std::optional<int> handle(const signalfd_siginfo& signal);

private:
    pid_t pid_ = 0;
};
