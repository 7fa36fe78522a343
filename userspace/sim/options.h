// The command line.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "board.h"
#include "faults.h"
#include "host_traits.h"
#include "iommu.h"

// Inherited sockets.
struct QemuSockets {
    int proxy = -1;
    int qtest = -1;
};

struct Options {
    std::string profile = "small";
    const HostTraits* host = hosts.data();
    FaultPlan faults;
    BoardPlan board;
    std::string report;
    std::string trace;
    std::string socket;
    std::optional<QemuSockets> qemu;
    std::optional<IommuTables> iommu;
    std::vector<std::string> command;
};

// Returns nothing if it has answered --help or --version. Throws on a mistake.
std::optional<Options> parse_options(int argc, char** argv);
