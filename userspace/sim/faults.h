// Faults that the root complex commits on request, so that the gateware needs no test hooks.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tlp.h"

// Spoils the answer to one DMA read.
struct Fault {
    uint64_t read;  // counted from 1
    void (*spoil)(std::vector<Tlp>& answer);
};

// Parses KIND@N.
Fault parse_fault(const std::string& text);
std::string fault_kinds();
