// paced-card: software that answers at a board's pace, so that the host's cost can be measured.
//
//   clients <-> Server <-> Channel <-> Card, which keeps the Pace <-> Solver <-> libcrypto
#include <getopt.h>
#include <sched.h>
#include <sys/resource.h>

#include <array>
#include <iostream>

#include "listener.h"
#include "process.h"
#include "server.h"

namespace {

constexpr int error_status = 2;
constexpr const char* usage = R"(Usage: paced-card [--pace FILE] -- COMMAND [ARGUMENT]...
       paced-card [--pace FILE] --socket PATH

Answers for a card with libcrypto, no sooner than the gateware's measured cycles allow.
It is for benchmarks alone. ITS SIGNATURES SHARE ONE NONCE, AND GIVE THE KEY AWAY.

  --pace FILE     the measured cycles; by default pace.json beside this program
  --socket PATH   serve here until stopped, and print how late it has been on each SIGUSR1

It takes the last CPU that it may use. A command gets the others, and ECCP_DEVICE; how late
the answers were then goes to standard error.
)";

struct Options {
    std::filesystem::path pace;
    std::string socket{};
    std::vector<std::string> command{};
};

std::optional<Options> parse_options(int argc, char** argv) {
    constexpr std::array<option, 4> long_options{{
        {"pace", required_argument, nullptr, 'p'},
        {"socket", required_argument, nullptr, 's'},
        {"help", no_argument, nullptr, 'h'},
        {},
    }};
    Options options{std::filesystem::read_symlink("/proc/self/exe").replace_filename("pace.json")};
    for (int key = 0; (key = getopt_long(argc, argv, "+h", long_options.data(), nullptr)) != -1;) {
        switch (key) {
            case 'p': options.pace = optarg; break;
            case 's': options.socket = optarg; break;
            case 'h': std::cout << usage; return std::nullopt;
            default: throw std::runtime_error("see paced-card --help");
        }
    }
    options.command.assign(argv + optind, argv + argc);
    if (options.command.empty() == options.socket.empty())
        throw std::runtime_error("give either a command or --socket");
    return options;
}

// The last CPU for the card, and the rest for its callers. A lone one is shared.
struct Cpus {
    cpu_set_t card{}, callers{};

    Cpus() {
        checked(sched_getaffinity(0, sizeof(callers), &callers), "cannot list the CPUs");
        int last = CPU_SETSIZE - 1;
        while (!CPU_ISSET(last, &callers)) last--;
        CPU_SET(last, &card);
        if (CPU_COUNT(&callers) > 1) CPU_CLR(last, &callers);
    }
};

void move_to(const cpu_set_t& cpus) {
    checked(sched_setaffinity(0, sizeof(cpus), &cpus), "cannot choose a CPU");
}

// Called after the command has started, so that it keeps the limit that it was given.
void settle_on(const cpu_set_t& cpus) {
    move_to(cpus);
    rlimit descriptors{};
    getrlimit(RLIMIT_NOFILE, &descriptors);
    descriptors.rlim_cur = descriptors.rlim_max;
    setrlimit(RLIMIT_NOFILE, &descriptors);
}

int serve_socket(const Pace& pace, const Signals& signals, const std::string& path) {
    settle_on(Cpus().card);
    const Listener listener(path);
    Server server(pace, listener.get(), signals.get());
    for (;;) {
        server.serve();
        if (signals.take().ssi_signo != SIGUSR1) return EXIT_SUCCESS;
        server.card().report(std::cout);
    }
}

int serve_command(const Pace& pace, const Signals& signals,
                  const std::vector<std::string>& arguments) {
    const PrivateDirectory directory;
    const Listener listener(directory.socket_path());
    checked(setenv("ECCP_DEVICE", directory.socket_path().c_str(), 1), "cannot set ECCP_DEVICE");
    Server server(pace, listener.get(), signals.get());
    const Cpus cpus;
    move_to(cpus.callers);
    Command command(arguments, signals);
    settle_on(cpus.card);
    for (;;) {
        server.serve();
        if (const auto status = command.handle(signals.take())) {
            server.card().report(std::cerr << "paced-card: ");
            return *status;
        }
    }
}

}  // namespace

int main(int argc, char** argv) {
    try {
        const auto options = parse_options(argc, argv);
        if (!options) return EXIT_SUCCESS;
        const Pace pace(options->pace);
        const Signals signals;
        return options->command.empty() ? serve_socket(pace, signals, options->socket)
                                        : serve_command(pace, signals, options->command);
    } catch (const StartError& error) {
        std::cerr << "paced-card: " << error.what() << '\n';
        return error.exit_status();
    } catch (const std::exception& error) {
        std::cerr << "paced-card: " << error.what() << '\n';
        return error_status;
    }
}
