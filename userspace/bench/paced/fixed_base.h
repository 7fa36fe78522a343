// Multiplies one point by a table with a row for each byte of the scalar. Libcrypto's ladder for
// P-384 takes longer than a board's whole round trip. The table's timing shows the scalar.
#pragma once

#include <span>
#include <vector>

#include "libcrypto.h"

class FixedBase {
public:
    FixedBase(const EC_GROUP* group, const EC_POINT* base, BN_CTX* scratch);

    // The scalar is big-endian, and as wide as the group order.
    void multiply(EC_POINT* product, std::span<const uint8_t> scalar) const;

private:
    const EC_GROUP* group_;
    BN_CTX* scratch_;
    std::vector<Owned<EC_POINT>> multiples_;
};
