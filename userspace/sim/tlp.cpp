#include "tlp.h"

#include <endian.h>

#include <stdexcept>

namespace {

constexpr uint32_t long_address_bit = 1U << 29;
constexpr uint32_t has_data_bit = 1U << 30;
constexpr uint32_t poisoned_bit = 1U << 14;
constexpr uint32_t max_dwords = 1024;  // encoded as 0
constexpr size_t beat_dwords = 4;

uint32_t field(uint32_t dword, int offset, int width) {
    return dword >> offset & ((1U << width) - 1);
}

uint32_t byte_enables(uint32_t dwords) { return dwords == 1 ? 0x0f : 0xff; }

void require(bool condition, const char* flaw) {
    if (!condition) throw std::runtime_error(std::string("the card sent a TLP with ") + flaw);
}

}  // namespace

Dwords encode(const Tlp& tlp) {
    const uint32_t length = (tlp.kind == Tlp::Kind::read ? tlp.bytes : tlp.payload.size()) / 4;
    const uint32_t first =
        uint32_t(tlp.kind) << 24 | (tlp.poisoned ? poisoned_bit : 0) | length % max_dwords;
    const uint32_t transaction = uint32_t(tlp.requester) << 16 | uint32_t(tlp.tag) << 8;
    const auto low = uint32_t(tlp.address);
    const auto high = uint32_t(tlp.address >> 32);

    Dwords dwords;
    if (tlp.is_completion())
        dwords = {first, uint32_t(tlp.status) << 13 | field(tlp.bytes, 0, 12),
                  transaction | field(low, 0, 7)};
    else if (high)
        dwords = {first | long_address_bit, transaction | byte_enables(length), high, low};
    else
        dwords = {first, transaction | byte_enables(length), low};

    for (size_t i = 0; i < tlp.payload.size(); i += 4) {
        uint32_t dword = 0;
        std::memcpy(&dword, &tlp.payload[i], 4);
        dwords.push_back(be32toh(dword));
    }
    return dwords;
}

Tlp decode(std::span<const uint32_t> dwords) {
    const uint32_t first = dwords[0];
    const uint32_t length = field(first, 0, 10) ? field(first, 0, 10) : max_dwords;
    const size_t header = first & long_address_bit ? 4 : 3;
    const size_t data = first & has_data_bit ? length : 0;
    require(header + data <= dwords.size() && dwords.size() < header + data + beat_dwords,
            "a wrong length");

    Tlp tlp{.kind = Tlp::Kind((first & ~long_address_bit) >> 24),
            .poisoned = (first & poisoned_bit) != 0};
    const uint32_t transaction = dwords[tlp.is_completion() ? 2 : 1];
    tlp.requester = field(transaction, 16, 16);
    tlp.tag = field(transaction, 8, 8);
    if (tlp.is_completion()) {
        tlp.status = Tlp::Status(field(dwords[1], 13, 3));
        tlp.bytes = field(dwords[1], 0, 12);
        tlp.address = field(transaction, 0, 7);
    } else {
        require(tlp.kind == Tlp::Kind::read || tlp.kind == Tlp::Kind::write, "an unknown type");
        require(field(transaction, 0, 8) == byte_enables(length), "partial byte enables");
        require(header == 3 || dwords[2] != 0, "a 64-bit header for a 32-bit address");
        tlp.bytes = 4 * length;
        tlp.address = header == 4 ? uint64_t(dwords[2]) << 32 | dwords[3] : dwords[2];
    }

    tlp.payload.resize(4 * data);
    for (size_t i = 0; i < data; i++) {
        const uint32_t dword = htobe32(dwords[header + i]);
        std::memcpy(&tlp.payload[4 * i], &dword, 4);
    }
    return tlp;
}
