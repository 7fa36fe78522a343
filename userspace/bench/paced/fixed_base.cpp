#include "fixed_base.h"

namespace {

constexpr size_t row_length = 255;  // a zero byte adds nothing

}  // namespace

FixedBase::FixedBase(const EC_GROUP* group, const EC_POINT* base, BN_CTX* scratch)
    : group_(group), scratch_(scratch) {
    const size_t rows = BN_num_bytes(EC_GROUP_get0_order(group));
    const auto unit = own(EC_POINT_dup(base, group));
    const auto sum = own(EC_POINT_dup(base, group));
    std::vector<EC_POINT*> all;
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = 0; column < row_length; column++) {
            all.push_back(multiples_.emplace_back(own(EC_POINT_dup(sum.get(), group))).get());
            must(EC_POINT_add(group, sum.get(), sum.get(), unit.get(), scratch));
        }
        must(EC_POINT_copy(unit.get(), sum.get()));
    }
    must(EC_POINTs_make_affine(group, all.size(), all.data(), scratch));
}

void FixedBase::multiply(EC_POINT* product, std::span<const uint8_t> scalar) const {
    must(EC_POINT_set_to_infinity(group_, product));
    for (size_t row = 0; row < scalar.size(); row++)
        if (const uint8_t digit = scalar[scalar.size() - 1 - row]) {
            const EC_POINT* multiple = multiples_.at(row * row_length + digit - 1).get();
            must(EC_POINT_add(group_, product, product, multiple, scratch_));
        }
}
