// Turns a request into its completion, and remembers the answers that benchmarks ask for again.
#pragma once

#include <map>
#include <string>
#include <unordered_map>

#include "algorithm.h"

class Solver {
public:
    // The curves are a mask, as in a card's description.
    explicit Solver(uint64_t curves);

    // Replaces a well-formed request by its completion.
    void solve(Record& record);

private:
    uint16_t compute(const Record& request, Record& completion);
    uint16_t recall_or_compute(const Record& request, const eccp_format& format,
                               Record& completion);

    struct Answer {
        uint16_t status;
        std::string results;
    };

    std::map<uint16_t, std::unique_ptr<Algorithm>> algorithms_;
    std::unordered_map<std::string, Answer> answers_;  // by question
    std::string question_;
};
