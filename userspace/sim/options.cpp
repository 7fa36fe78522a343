#include "options.h"

#include <getopt.h>

#include <iostream>
#include <sstream>
#include <stdexcept>

namespace {

constexpr const char* usage = R"(Usage: eccp-sim [OPTION]... -- COMMAND [ARGUMENT]...
       eccp-sim [OPTION]... --socket PATH
       eccp-sim [OPTION]... --qemu FD,FD

Runs the eccp card's gateware under Verilator. With a command, sets ECCP_DEVICE
for it and exits with its status. With a socket, serves until it is stopped.

  --profile NAME  small (the default), or acorn for the board's full processor
  --socket PATH   serve the card here; the socket appears once the card is ready
  --qemu FD,FD    be a PCI device of QEMU, on its proxy and qtest sockets
  --report FILE   on exit, write the cycles run and the PCIe traffic as JSON
  --host NAME     typical (the default), or awkward: small, reordered packets
  --fault KIND@N  spoil the answer to the card's Nth DMA read; may be repeated
  --help          show this text
  --version       show the version

Kinds of fault: )";

constexpr std::array<option, 9> long_options{{
    {"profile", required_argument, nullptr, 'p'},
    {"socket", required_argument, nullptr, 's'},
    {"qemu", required_argument, nullptr, 'q'},
    {"report", required_argument, nullptr, 'r'},
    {"host", required_argument, nullptr, 'o'},
    {"fault", required_argument, nullptr, 'f'},
    {"help", no_argument, nullptr, 'h'},
    {"version", no_argument, nullptr, 'v'},
    {},
}};

[[noreturn]] void mistake(const std::string& what) {
    throw std::runtime_error(what + " (see eccp-sim --help)");
}

const HostTraits* find_host(const std::string& name) {
    for (const auto& host : hosts)
        if (host.name == name) return &host;
    mistake("unknown host '" + name + "'");
}

QemuSockets parse_qemu(const std::string& text) {
    QemuSockets sockets;
    char comma = 0;
    std::istringstream in(text);
    in >> sockets.proxy >> comma >> sockets.qtest;
    if (!in || !in.eof() || comma != ',' || sockets.proxy < 0 || sockets.qtest < 0)
        mistake("--qemu needs two descriptors, not '" + text + "'");
    return sockets;
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
    Options options;
    for (int key = 0; (key = getopt_long(argc, argv, "+:h", long_options.data(), nullptr)) != -1;) {
        switch (key) {
            case 'p': options.profile = optarg; break;
            case 's': options.socket = optarg; break;
            case 'q': options.qemu = parse_qemu(optarg); break;
            case 'r': options.report = optarg; break;
            case 'o': options.host = find_host(optarg); break;
            case 'f': options.faults.push_back(parse_fault(optarg)); break;
            case 'h': std::cout << usage << fault_kinds() << '\n'; return std::nullopt;
            case 'v': std::cout << "eccp-sim " ECCP_VERSION "\n"; return std::nullopt;
            case ':': mistake(std::string(argv[optind - 1]) + " needs a value");
            default:
                mistake("unknown option " +
                        (optopt ? std::string{'-', char(optopt)} : argv[optind - 1]));
        }
    }
    options.command.assign(argv + optind, argv + argc);
    if (options.qemu &&
        !(options.command.empty() && options.socket.empty() && options.report.empty()))
        mistake("--qemu goes with no command, --socket or --report");
    if (!options.qemu && options.command.empty() == options.socket.empty())
        mistake("give either a command or --socket");
    return options;
}
