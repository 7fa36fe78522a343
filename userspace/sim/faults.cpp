#include "faults.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <iostream>

namespace {

struct Kind {
    Fault fault;
    std::string_view name;
    bool drawn = true;  // the host can notice it, and it passes by itself
};

constexpr std::array kinds{
    Kind{Fault::lost, "lost"},
    Kind{Fault::late, "late"},
    Kind{Fault::reordered, "reordered"},
    Kind{Fault::refused, "refused"},
    Kind{Fault::poisoned, "poisoned"},
    Kind{Fault::overlong, "overlong"},
    Kind{Fault::unsolicited, "unsolicited"},
    Kind{Fault::flipped, "flipped"},
    Kind{Fault::flipped_completion, "flipped-completion"},
    Kind{Fault::lost_interrupt, "lost-interrupt"},
    Kind{Fault::spurious_interrupt, "spurious-interrupt"},
    Kind{Fault::all_ones, "all-ones"},
    Kind{Fault::nonsense, "nonsense"},
    Kind{Fault::stuck_core, "stuck-core"},
    Kind{Fault::core_bit, "core-bit"},
    Kind{Fault::vault_bit, "vault-bit", false},
    Kind{Fault::wrong_result, "wrong-result", false},
    Kind{Fault::stuck_noise, "stuck-noise", false},
    Kind{Fault::biased_noise, "biased-noise", false},
    Kind{Fault::reset, "reset"},
    Kind{Fault::reseated, "reseated"},
    Kind{Fault::removed, "removed", false},
    Kind{Fault::returned, "returned", false},
    Kind{Fault::hot, "hot", false},
    Kind{Fault::cooled, "cooled", false},
    Kind{Fault::unconverted, "unconverted", false},
    Kind{Fault::reloaded, "reloaded", false},
    Kind{Fault::power_cut, "power-cut", false},
    Kind{Fault::worn_flash, "worn-flash", false},
    Kind{Fault::protected_flash, "protected-flash", false},
};

constexpr uint64_t drawn_bits = 1024;  // a short record, header and all
constexpr std::string_view restart_suffix = "@restart";

Injection draw(std::mt19937_64& random) {
    for (;;)
        if (const Kind& kind = kinds[random() % kinds.size()]; kind.drawn)
            return {kind.fault, random() % drawn_bits};
}

}  // namespace

std::string_view name_of(Fault fault) {
    return std::find_if(kinds.begin(), kinds.end(), [&](const Kind& k) { return k.fault == fault; })
        ->name;
}

std::optional<uint64_t> number_in(std::string_view text) {
    uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
    return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

std::optional<Injection> parse_injection(std::string_view text) {
    const size_t colon = text.find(':');
    const auto* kind = std::ranges::find(kinds, text.substr(0, colon), &Kind::name);
    if (kind == kinds.end()) return std::nullopt;
    if (colon == std::string_view::npos) return Injection{kind->fault};
    const auto number = number_in(text.substr(colon + 1));
    if (!number) return std::nullopt;
    switch (kind->fault) {
        case Fault::flipped:
        case Fault::flipped_completion: return Injection{.fault = kind->fault, .bit = *number};
        case Fault::hot:
        case Fault::reloaded:
        case Fault::power_cut: return Injection{.fault = kind->fault, .number = number};
        default: return std::nullopt;
    }
}

std::string fault_names() {
    std::string names;
    for (const auto& kind : kinds) names.append(names.empty() ? "" : ", ").append(kind.name);
    return names;
}

FaultSchedule::FaultSchedule(const FaultPlan& plan) : plan_(plan), random_(plan.seed.value_or(0)) {
    if (plan.file.empty()) return;
    file_ = Descriptor(checked(open(plan.file.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC),
                               "cannot read " + plan.file));
}

std::vector<Injection> FaultSchedule::due_at_read(uint64_t read) {
    std::vector<Injection> due;
    for (auto [planned, end] = plan_.at_read.equal_range(read); planned != end; ++planned)
        due.push_back(planned->second);
    if (plan_.seed && random_() % plan_.interval == 0) due.push_back(draw(random_));
    return due;
}

// A slip in the file is no reason to take the card from its clients.
std::vector<Injection> FaultSchedule::requested() {
    std::vector<Injection> due;
    for (char next = 0; file_ && read(file_.get(), &next, 1) == 1;) {
        if (next != '\n' && next != '\r') {
            line_ += next;
            continue;
        }
        const std::string name = std::exchange(line_, "");
        const bool waits = name.ends_with(restart_suffix);
        const auto injection = parse_injection(waits ? name.substr(0, name.rfind('@')) : name);
        if (injection && waits)
            at_restart_.push_back(*injection);
        else if (injection)
            due.push_back(*injection);
        else if (!name.empty())
            std::cerr << "eccp-sim: unknown fault '" << name << "' in " << plan_.file << '\n';
    }
    return due;
}

std::optional<Injection> FaultSchedule::due_at_restart() {
    if (at_restart_.empty()) return std::nullopt;
    const Injection due = at_restart_.front();
    at_restart_.pop_front();
    return due;
}
