// What the paced card asks of each family of curves.
#pragma once

#include <memory>
#include <span>
#include <stdexcept>

#include "record.h"

// A well-formed request, and the zeroed completion that takes its results.
class Exchange {
public:
    Exchange(const Record& request, Record& completion)
        : request_(request),
          completion_(completion),
          format_(*eccp_format_of(request.header.op, le16toh(request.header.curve))) {}

    uint8_t op() const { return request_.header.op; }
    std::span<const uint8_t> operand(enum eccp_operand id) const {
        return number(request_.bytes, format_.operands, id);
    }
    std::span<uint8_t> result(enum eccp_operand id) const {
        return number(completion_.bytes, format_.results, id);
    }

private:
    template <typename Byte>
    static std::span<Byte> number(Byte* record, const eccp_layout& layout, enum eccp_operand id) {
        for (const eccp_field& field : std::span(layout.fields, layout.count))
            if (field.id == id)
                return {record + field.offset + field.size - field.value_bytes, field.value_bytes};
        throw std::logic_error("the operation has no such operand");
    }

    const Record& request_;
    Record& completion_;
    const eccp_format& format_;
};

class Algorithm {
public:
    virtual ~Algorithm() = default;
    // Returns the completion's status.
    virtual uint16_t compute(const Exchange& exchange) = 0;
};

std::unique_ptr<Algorithm> new_weierstrass(const char* openssl_name);
std::unique_ptr<Algorithm> new_x25519();
