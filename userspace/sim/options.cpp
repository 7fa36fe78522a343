#include "options.h"

#include <getopt.h>

#include <charconv>
#include <iostream>
#include <sstream>
#include <stdexcept>

namespace {

constexpr const char* usage = R"(Usage: eccp-sim [OPTION]... -- COMMAND [ARGUMENT]...
       eccp-sim [OPTION]... --socket PATH
       eccp-sim [OPTION]... --qemu FD,FD

Runs the eccp card's gateware under Verilator. With a command, sets ECCP_DEVICE
for it and exits with its status. With a socket, serves until it is stopped.

  --profile NAME        small (the default), or acorn for the board's processor
  --socket PATH         serve the card here; it appears once the card is ready
  --qemu FD,FD          be a PCI device of QEMU, on its proxy and qtest sockets
  --iommu TABLE,BUS     with --qemu, translate DMA from this VT-d root table
  --report FILE         on exit, write the cycles and the PCIe traffic as JSON
  --trace FILE          write each packet and the rings to a new file, keys and all
  --host NAME           typical (the default), or awkward: small, mixed packets
  --flash FILE          keep the contents of the card's flash in this file
  --flash-megabytes N   the flash's size: 32 (the default), or 16
  --usr-access HEX      the word with which the running bitstream names its build
  --fault KIND@N        inject a fault at the Nth DMA read; may be repeated
  --fault-file FILE     inject the fault named by each line that FILE gains
  --random-faults SEED  inject random faults, of the kinds that can be survived
  --fault-interval N    DMA reads between random faults, on average (2000)
  --help                show this text
  --version             show the version

flipped:BIT and flipped-completion:BIT say which bit of the data to flip.
hot:DEGREES, power-cut:STEPS and reloaded:USR_ACCESS take a decimal number.
In FILE, each KIND@restart waits for a restart of the card by its driver.
Kinds of fault: )";

constexpr std::array<option, 17> long_options{{
    {"profile", required_argument, nullptr, 'p'},
    {"socket", required_argument, nullptr, 's'},
    {"qemu", required_argument, nullptr, 'q'},
    {"iommu", required_argument, nullptr, 'i'},
    {"report", required_argument, nullptr, 'r'},
    {"trace", required_argument, nullptr, 't'},
    {"host", required_argument, nullptr, 'o'},
    {"flash", required_argument, nullptr, 'l'},
    {"flash-megabytes", required_argument, nullptr, 'm'},
    {"usr-access", required_argument, nullptr, 'u'},
    {"fault", required_argument, nullptr, 'f'},
    {"fault-file", required_argument, nullptr, 'F'},
    {"random-faults", required_argument, nullptr, 'R'},
    {"fault-interval", required_argument, nullptr, 'I'},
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

uint64_t parse_number(const std::string& option, const std::string& text, uint64_t least) {
    const auto number = number_in(text);
    if (!number || *number < least)
        mistake(option + " needs a number from " + std::to_string(least) + ", not '" + text + "'");
    return *number;
}

unsigned parse_flash_size(const std::string& text) {
    if (text != "16" && text != "32") mistake("--flash-megabytes is 16 or 32, not '" + text + "'");
    return std::stoul(text);
}

uint32_t parse_word(std::string_view text) {
    uint32_t word = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), word, 16);
    if (error != std::errc() || end != text.end())
        mistake("--usr-access needs up to 8 hexadecimal digits, not '" + std::string(text) + "'");
    return word;
}

std::pair<uint64_t, Injection> parse_fault(const std::string& text) {
    const size_t at = text.find('@');
    const auto fault = parse_injection(text.substr(0, at));
    const uint64_t read = at == std::string::npos ? 0 : number_in(text.substr(at + 1)).value_or(0);
    if (!fault || !read) mistake("bad fault '" + text + "': expected KIND@N");
    return {read, *fault};
}

// ECCP_DEVICE is a list with commas between its paths, and ignores blanks around them.
std::string parse_socket(const std::string& path) {
    if (path.find(',') != std::string::npos || path.find_last_not_of(" \t") != path.size() - 1)
        mistake("ECCP_DEVICE cannot name '" + path + "', which has a comma or ends in a blank");
    return path;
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

IommuTables parse_iommu(const std::string& text) {
    const size_t comma = text.find(',');
    const auto root_table = number_in(text.substr(0, comma));
    const auto bus = number_in(comma == std::string::npos ? "" : text.substr(comma + 1));
    if (!root_table || *root_table % IommuTables::alignment || !bus || *bus > UINT8_MAX)
        mistake("--iommu needs a page's address and a bus, in decimal, not '" + text + "'");
    return {*root_table, uint8_t(*bus)};
}

}  // namespace

std::optional<Options> parse_options(int argc, char** argv) {
    Options options;
    for (int key = 0; (key = getopt_long(argc, argv, "+:h", long_options.data(), nullptr)) != -1;) {
        switch (key) {
            case 'p': options.profile = optarg; break;
            case 's': options.socket = parse_socket(optarg); break;
            case 'q': options.qemu = parse_qemu(optarg); break;
            case 'i': options.iommu = parse_iommu(optarg); break;
            case 'r': options.report = optarg; break;
            case 't': options.trace = optarg; break;
            case 'o': options.host = find_host(optarg); break;
            case 'l': options.board.flash_file = optarg; break;
            case 'm': options.board.flash_megabytes = parse_flash_size(optarg); break;
            case 'u': options.board.user_access = parse_word(optarg); break;
            case 'f': options.faults.at_read.insert(parse_fault(optarg)); break;
            case 'F': options.faults.file = optarg; break;
            case 'R': options.faults.seed = parse_number("--random-faults", optarg, 0); break;
            case 'I': options.faults.interval = parse_number("--fault-interval", optarg, 1); break;
            case 'h': std::cout << usage << fault_names() << '\n'; return std::nullopt;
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
    if (options.qemu && !options.trace.empty()) mistake("--qemu goes with no --trace");
    if (options.iommu && !options.qemu) mistake("--iommu needs --qemu");
    if (!options.qemu && options.command.empty() == options.socket.empty())
        mistake("give either a command or --socket");
    return options;
}
