#include "faults.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <stdexcept>

#include "contract.h"

namespace {

using Answer = std::vector<Tlp>;

Tlp garbled(Tlp part) {
    for (auto& byte : part.payload) byte ^= 0xff;
    return part;
}

void lose(Answer& answer) { answer.pop_back(); }

void refuse(Answer& answer) {
    answer.resize(1);
    answer[0].kind = Tlp::Kind::completion;
    answer[0].status = Tlp::Status::completer_abort;
    answer[0].payload.clear();
}

void poison(Answer& answer) {
    answer.back() = garbled(answer.back());
    answer.back().poisoned = true;
}

// Changes the first operand of a record, in a way that nothing on the link can notice.
void flip(Answer& answer) { answer.front().payload.at(ECCP_RECORD_ALIGN - 1) ^= 1; }

void overrun(Answer& answer) { answer.back().payload.resize(2 * answer.back().payload.size()); }

// Surrounds the true answer with ones for another device, another tag and a finished read.
void add_unsolicited(Answer& answer) {
    const Tlp stale = garbled(answer.front());
    Tlp other_device = stale;
    other_device.requester ^= 0x100;
    Tlp other_tag = stale;
    other_tag.tag ^= 0x10;
    answer.insert(answer.begin(), {other_device, other_tag});
    answer.push_back(stale);
}

struct Kind {
    std::string_view name;
    void (*spoil)(Answer&);
};

constexpr std::array kinds{
    Kind{"lost", lose},        Kind{"refused", refuse},
    Kind{"poisoned", poison},  Kind{"overlong", overrun},
    Kind{"unsolicited", add_unsolicited},
    Kind{"flipped", flip},
};

}  // namespace

std::string fault_kinds() {
    std::string names;
    for (const auto& kind : kinds) names.append(names.empty() ? "" : ", ").append(kind.name);
    return names;
}

Fault parse_fault(const std::string& text) {
    const size_t at = text.find('@');
    const auto* kind = std::find_if(kinds.begin(), kinds.end(),
                                    [&](const Kind& k) { return k.name == text.substr(0, at); });
    if (kind != kinds.end() && at != std::string::npos) {
        uint64_t read = 0;
        const char* end = text.data() + text.size();
        if (std::from_chars(text.data() + at + 1, end, read).ptr == end && read > 0)
            return {read, kind->spoil};
    }
    throw std::runtime_error("bad fault '" + text + "': expected KIND@N, with KIND one of " +
                             fault_kinds());
}
