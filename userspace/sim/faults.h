// Which faults there are, and when each is due. The root complex commits them, so that the
// gateware needs no test hooks.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <random>
#include <string>
#include <string_view>
#include <vector>

#include "posix.h"

enum class Fault {
    // In the answer to a DMA read.
    lost,
    late,
    reordered,
    refused,
    poisoned,
    overlong,
    unsolicited,
    flipped,
    // Elsewhere on the link.
    flipped_completion,
    lost_interrupt,
    spurious_interrupt,
    all_ones,
    nonsense,
    // In the card.
    stuck_core,
    core_bit,
    vault_bit,
    wrong_result,
    stuck_noise,
    biased_noise,
    reset,
    reseated,
    removed,
    returned,
    // On the board.
    hot,
    cooled,
    unconverted,
    reloaded,
    power_cut,
    worn_flash,
    protected_flash,
};

struct Injection {
    Fault fault;
    // For the two kinds that flip one: how many bits of DMA data pass first. By default it is the
    // lowest bit of a record's first number.
    uint64_t bit = uint64_t{63} * 8;
    std::optional<uint64_t> number{};  // for `hot`, `reloaded` and `power_cut`
};

std::string_view name_of(Fault fault);
// Takes KIND, or KIND:NUMBER.
std::optional<Injection> parse_injection(std::string_view text);
std::optional<uint64_t> number_in(std::string_view text);
std::string fault_names();

struct FaultPlan {
    std::multimap<uint64_t, Injection> at_read;  // counted from 1
    std::optional<uint64_t> seed;                // for random ones
    uint64_t interval = 2000;                    // reads between random ones, on average
    std::string file;                            // each line that is added to it names one
};

class FaultSchedule {
public:
    explicit FaultSchedule(const FaultPlan& plan);

    std::vector<Injection> due_at_read(uint64_t read);
    // Those that the plan's file has gained since the last call.
    std::vector<Injection> requested();
    // The first of those that the file has left for a restart, as KIND@restart.
    std::optional<Injection> due_at_restart();

private:
    FaultPlan plan_;
    std::mt19937_64 random_;
    Descriptor file_;
    std::string line_;
    std::deque<Injection> at_restart_;
};
