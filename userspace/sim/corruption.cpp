#include "corruption.h"

#include <algorithm>

#include "contract.h"

namespace {

constexpr uint64_t overtaken_ns = read_timeout_ns / 5;

Tlp inverted(Tlp part) {
    for (auto& byte : part.payload) byte ^= 0xff;
    return part;
}

void refuse(std::vector<Tlp>& parts) {
    parts.resize(1);
    parts[0].kind = Tlp::Kind::completion;
    parts[0].status = Tlp::Status::completer_abort;
    parts[0].payload.clear();
}

void poison(Tlp& part) {
    part = inverted(part);
    part.poisoned = true;
}

// Surrounds the true answer with ones for another device, another tag and a finished read.
void add_unsolicited(std::vector<Tlp>& parts) {
    const Tlp stale = inverted(parts.front());
    Tlp other_device = stale;
    other_device.requester ^= 0x100;
    Tlp other_tag = stale;
    other_tag.tag ^= 0x10;
    parts.insert(parts.begin(), {other_device, other_tag});
    parts.push_back(stale);
}

}  // namespace

bool corrupt_answer(Answer& answer, Injection& injection) {
    auto& parts = answer.parts;
    if (parts.empty() || parts.front().payload.empty()) return false;
    switch (injection.fault) {
        case Fault::lost: parts.pop_back(); break;
        case Fault::late: answer.late = true; break;
        case Fault::reordered: answer.latency_ns += overtaken_ns; break;
        case Fault::refused: refuse(parts); break;
        case Fault::poisoned: poison(parts.back()); break;
        case Fault::overlong: parts.back().payload.resize(2 * parts.back().payload.size()); break;
        case Fault::unsolicited: add_unsolicited(parts); break;
        case Fault::flipped:
            return std::ranges::any_of(parts, [&](Tlp& part) { return flip_bit(part, injection); });
        default: return false;
    }
    return true;
}

bool holds_completion(const Tlp& write) { return write.payload.size() >= ECCP_RECORD_ALIGN; }

bool flip_bit(Tlp& packet, Injection& injection) {
    const uint64_t bits = 8 * packet.payload.size();
    if (injection.bit >= bits) {
        injection.bit -= bits;
        return false;
    }
    packet.payload[injection.bit / 8] ^= 1 << injection.bit % 8;
    return true;
}

bool falsify_result(Tlp& write) {
    SecretVector<eccp_record> copy(1);
    eccp_record& completion = copy.front();
    const size_t size = write.payload.size();
    if (size <= ECCP_RECORD_ALIGN || size > sizeof(completion)) return false;
    std::memcpy(&completion, write.payload.data(), size);
    if (eccp_record_length(&completion) != size) return false;
    completion.bytes[ECCP_RECORD_ALIGN - 1] ^= 1;
    if (eccp_is_checksummed(&completion.header)) eccp_seal_completion(&completion.header);
    std::memcpy(write.payload.data(), &completion, size);
    return true;
}

// Each of these in turn: a tag with one bit wrong, a length past the slot, a status that is not
// the card's to give, and noise throughout.
bool Garbler::garble(Tlp& write) {
    if (write.address % ECCP_COMPLETION_SLOT_BYTES != 0) return false;
    auto& bytes = write.payload;
    switch (turn_++ % 4) {
        case 0: bytes.at(offsetof(eccp_header, tag) + random_() % sizeof(uint64_t)) ^= 1; break;
        case 1: bytes.at(offsetof(eccp_header, length) + 1) = 0xff; break;
        case 2: bytes.at(offsetof(eccp_header, status)) = ECCP_CHANNEL_STATUS_ABORTED; break;
        default:
            for (auto& byte : bytes) byte = uint8_t(random_());
    }
    return true;
}
