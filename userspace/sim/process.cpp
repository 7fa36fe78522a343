#include "process.h"

#include <spawn.h>
#include <sys/wait.h>

namespace {

constexpr int killed_status_base = 128;

bool is_ignored(int signal) {
    struct sigaction action {};
    sigaction(signal, nullptr, &action);
    return action.sa_handler == SIG_IGN;
}

}  // namespace

Signals::Signals() {
    sigset_t taken;
    sigemptyset(&taken);
    for (const int signal : {SIGCHLD, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2})
        sigaddset(&taken, signal);
    if (!is_ignored(SIGHUP)) sigaddset(&taken, SIGHUP);  // respects nohup
    std::signal(SIGCHLD, SIG_DFL);                       // if ignored, it loses the exit status

    sigset_t blocked = taken;
    sigaddset(&blocked, SIGPIPE);  // a closed standard error must not stop the card
    sigprocmask(SIG_BLOCK, &blocked, &original_mask_);
    descriptor_ = Descriptor(checked(signalfd(-1, &taken, SFD_CLOEXEC), "cannot watch signals"));
}

signalfd_siginfo Signals::take() const {
    signalfd_siginfo signal{};
    checked(read(get(), &signal, sizeof(signal)), "cannot read a signal");
    return signal;
}

Command::Command(std::vector<std::string> arguments, const Signals& signals) {
    std::vector<char*> argv;
    argv.reserve(arguments.size() + 1);
    for (auto& argument : arguments) argv.push_back(argument.data());
    argv.push_back(nullptr);

    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &signals.original_mask());
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);
    const int error = posix_spawnp(&pid_, argv[0], nullptr, &attributes, argv.data(), environ);
    posix_spawnattr_destroy(&attributes);
    if (error) throw StartError(error, std::generic_category(), "cannot run " + arguments[0]);
}

Command::~Command() {
    if (pid_) kill(pid_, SIGTERM);
}

std::optional<int> Command::handle(const signalfd_siginfo& signal) {
    if (signal.ssi_signo != SIGCHLD) {
        // The terminal's keys signal the whole process group, so the command has those already.
        const bool typed = signal.ssi_code == SI_KERNEL && signal.ssi_signo != SIGHUP;
        if (!typed) kill(pid_, int(signal.ssi_signo));
        return std::nullopt;
    }
    int status = 0;
    if (checked(waitpid(pid_, &status, WNOHANG), "cannot wait for the command") == 0)
        return std::nullopt;
    pid_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : killed_status_base + WTERMSIG(status);
}
