// PCIe transaction layer packets, as far as the card uses them.
#pragma once

#include <cstdint>
#include <span>

#include "secret.h"

struct Tlp {
    // Bits 30 to 24 of the first dword, less the one that selects a 64-bit address.
    enum class Kind : uint8_t {
        read = 0x00,
        write = 0x40,
        completion = 0x0a,
        completion_with_data = 0x4a,
    };
    enum class Status : uint8_t { success = 0, unsupported_request = 1, completer_abort = 4 };

    Kind kind = Kind::read;
    uint16_t requester = 0;
    uint8_t tag = 0;
    uint64_t address = 0;  // a completion carries only its low 7 bits
    // A request: the bytes to read or write. A completion: those still due, with its own.
    uint32_t bytes = 0;
    Status status = Status::success;
    bool poisoned = false;
    SecretBytes payload{};

    bool is_completion() const {
        return kind == Kind::completion || kind == Kind::completion_with_data;
    }
};

// Dwords are as the specification draws them: the first byte on the wire is the top one.
using Dwords = SecretVector<uint32_t>;

Dwords encode(const Tlp& tlp);
// Takes whole beats, and throws if they are not a well-formed TLP.
Tlp decode(std::span<const uint32_t> dwords);
