// ECDSA, key generation and ECDH, quick enough for a board's pace and careless of secrets.
#include <openssl/err.h>
#include <openssl/objects.h>

#include <optional>

#include "algorithm.h"
#include "fixed_base.h"

namespace {

constexpr int widest_quick_curve_bits = 256;
constexpr unsigned uses_before_table = 16;
constexpr size_t table_points = ECCP_KEY_TABLE_BYTES / ECCP_CHUNK_BYTES / 2;

template <typename Byte>
std::span<Byte> chunk(std::span<Byte> bytes, size_t index) {
    return bytes.subspan(index * ECCP_CHUNK_BYTES, ECCP_CHUNK_BYTES);
}

Owned<BIGNUM> new_number() { return own(BN_new()); }

BIGNUM* load(const Owned<BIGNUM>& number, std::span<const uint8_t> bytes) {
    must(BN_bin2bn(bytes.data(), int(bytes.size()), number.get()));
    return number.get();
}

void store(std::span<uint8_t> bytes, const Owned<BIGNUM>& number) {
    must(BN_bn2binpad(number.get(), bytes.data(), int(bytes.size())) > 0);
}

class Weierstrass final : public Algorithm {
public:
    explicit Weierstrass(const char* name)
        : group_(own(EC_GROUP_new_by_curve_name(OBJ_sn2nid(name)))) {
        must(BN_MONT_CTX_set(modulo_order_.get(), order(), scratch()));
        if (wants_tables())
            generator_table_.emplace(group(), EC_GROUP_get0_generator(group()), scratch());
        draw_nonce();
    }

    uint16_t compute(const Exchange& exchange) override {
        switch (exchange.op()) {
            case ECCP_RECORD_OP_VERIFY:
                return load_point(exchange) ? verify(exchange) : refusal;
            case ECCP_RECORD_OP_VERIFY_BY_TABLE:
                return load_tables_key(exchange) ? verify(exchange) : refusal;
            case ECCP_RECORD_OP_KEY_TABLE:
                return load_point(exchange) ? make_key_table(exchange) : refusal;
            default: return use_private_key(exchange);
        }
    }

private:
    static constexpr uint16_t refusal = ECCP_RECORD_STATUS_BAD_POINT;

    uint16_t use_private_key(const Exchange& exchange) {
        if (!is_scalar(load(key_, exchange.operand(ECCP_OPERAND_KEY))))
            return ECCP_RECORD_STATUS_BAD_KEY;
        switch (exchange.op()) {
            case ECCP_RECORD_OP_SIGN: return sign(exchange);
            case ECCP_RECORD_OP_KEYGEN: return derive_public_key(exchange);
            case ECCP_RECORD_OP_ECDH: return agree(exchange);
            default: return ECCP_RECORD_STATUS_UNSUPPORTED;
        }
    }

    const EC_GROUP* group() const { return group_.get(); }
    const BIGNUM* order() const { return EC_GROUP_get0_order(group()); }
    BN_CTX* scratch() const { return scratch_.get(); }
    bool wants_tables() const { return EC_GROUP_get_degree(group()) > widest_quick_curve_bits; }
    bool is_scalar(const BIGNUM* number) const {
        return !BN_is_zero(number) && BN_cmp(number, order()) < 0;
    }

    void draw_nonce() {
        const auto k = new_number();
        must(BN_rand_range(k.get(), order()));
        multiply(k.get(), nullptr);
        take_coordinates();
        must(BN_nnmod(r_.get(), x_.get(), order(), scratch()));
        must(BN_mod_inverse(k.get(), k.get(), order(), scratch()));
        must(BN_to_montgomery(r_factor_.get(), r_.get(), modulo_order_.get(), scratch()));
        must(BN_to_montgomery(k_inverse_.get(), k.get(), modulo_order_.get(), scratch()));
    }

    void multiply(const BIGNUM* of_generator, const BIGNUM* of_point) {
        const EC_POINT* point = of_point ? point_.get() : nullptr;
        must(EC_POINT_mul(group(), product_.get(), of_generator, point, of_point, scratch()));
    }

    void take_coordinates() {
        const EC_POINT* product = product_.get();
        must(EC_POINT_get_affine_coordinates(group(), product, x_.get(), y_.get(), scratch()));
    }

    bool load_point(const Exchange& exchange) {
        return load_point(exchange.operand(ECCP_OPERAND_X), exchange.operand(ECCP_OPERAND_Y));
    }

    bool load_point(std::span<const uint8_t> x_bytes, std::span<const uint8_t> y_bytes) {
        const BIGNUM* x = load(x_, x_bytes);
        const BIGNUM* y = load(y_, y_bytes);
        const BIGNUM* prime = EC_GROUP_get0_field(group());
        const bool valid = BN_cmp(x, prime) < 0 && BN_cmp(y, prime) < 0 &&
                           EC_POINT_set_affine_coordinates(group(), point_.get(), x, y, scratch());
        ERR_clear_error();
        return valid;
    }

    // docs/processor.md gives each entry's multiple.
    uint16_t make_key_table(const Exchange& exchange) {
        const auto table = exchange.result(ECCP_OPERAND_TABLE);
        for (size_t entry = 0; entry < table_points; entry++) {
            BIGNUM* factor = key_.get();
            must(BN_one(factor));
            for (int tooth = 2; tooth >= 0; tooth--) {
                must(BN_lshift(factor, factor, 32));
                must(entry >> tooth & 1 ? BN_sub_word(factor, 1) : BN_add_word(factor, 1));
            }
            must(BN_lshift(factor, factor, entry < table_points / 2 ? 0 : 128));
            multiply(nullptr, factor);
            take_coordinates();
            store(chunk(table, entry), x_);
            store(chunk(table, table_points + entry), y_);
        }
        return ECCP_RECORD_STATUS_OK;
    }

    // The key is half the difference of the first two entries.
    bool load_tables_key(const Exchange& exchange) {
        const auto table = exchange.operand(ECCP_OPERAND_TABLE);
        for (size_t entry = table_points; entry-- > 0;) {
            if (!load_point(chunk(table, entry), chunk(table, table_points + entry))) return false;
            if (entry == 1) must(EC_POINT_copy(product_.get(), point_.get()));
        }
        must(EC_POINT_invert(group(), product_.get(), scratch()));
        must(EC_POINT_add(group(), point_.get(), point_.get(), product_.get(), scratch()));
        must(BN_rshift1(key_.get(), order()) && BN_add_word(key_.get(), 1));
        multiply(nullptr, key_.get());
        must(EC_POINT_copy(point_.get(), product_.get()));
        return true;
    }

    // Every signature has the same nonce, not the request's. Each is valid; two give the key away.
    uint16_t sign(const Exchange& exchange) {
        BIGNUM* digest = load(x_, exchange.operand(ECCP_OPERAND_DIGEST));
        BIGNUM* s = y_.get();
        BN_MONT_CTX* modulo = modulo_order_.get();
        if (BN_cmp(digest, order()) >= 0) must(BN_nnmod(digest, digest, order(), scratch()));
        must(BN_mod_mul_montgomery(s, key_.get(), r_factor_.get(), modulo, scratch()));
        must(BN_mod_add_quick(s, s, digest, order()));
        must(BN_mod_mul_montgomery(s, s, k_inverse_.get(), modulo, scratch()));
        if (BN_is_zero(s)) return ECCP_RECORD_STATUS_BAD_RANDOM;
        store(exchange.result(ECCP_OPERAND_R), r_);
        store(exchange.result(ECCP_OPERAND_S), y_);
        return ECCP_RECORD_STATUS_OK;
    }

    uint16_t verify(const Exchange& exchange) {
        const auto r = new_number(), w = new_number(), u1 = new_number(), u2 = new_number();
        if (!is_scalar(load(r, exchange.operand(ECCP_OPERAND_R))) ||
            !is_scalar(load(w, exchange.operand(ECCP_OPERAND_S))))
            return ECCP_RECORD_STATUS_BAD_SIGNATURE;
        load(u1, exchange.operand(ECCP_OPERAND_DIGEST));
        must(BN_mod_inverse(w.get(), w.get(), order(), scratch()));
        must(BN_mod_mul(u1.get(), u1.get(), w.get(), order(), scratch()));
        must(BN_mod_mul(u2.get(), r.get(), w.get(), order(), scratch()));
        multiply(u1.get(), u2.get());
        if (EC_POINT_is_at_infinity(group(), product_.get()))
            return ECCP_RECORD_STATUS_BAD_SIGNATURE;
        take_coordinates();
        must(BN_nnmod(x_.get(), x_.get(), order(), scratch()));
        return BN_cmp(x_.get(), r.get()) ? ECCP_RECORD_STATUS_BAD_SIGNATURE : ECCP_RECORD_STATUS_OK;
    }

    uint16_t derive_public_key(const Exchange& exchange) {
        if (generator_table_)
            generator_table_->multiply(product_.get(), exchange.operand(ECCP_OPERAND_KEY));
        else
            multiply(key_.get(), nullptr);
        take_coordinates();
        store(exchange.result(ECCP_OPERAND_X), x_);
        store(exchange.result(ECCP_OPERAND_Y), y_);
        return ECCP_RECORD_STATUS_OK;
    }

    uint16_t agree(const Exchange& exchange) {
        if (!load_point(exchange)) return refusal;
        if (wants_tables()) note_peer();
        if (peer_table_)
            peer_table_->multiply(product_.get(), exchange.operand(ECCP_OPERAND_KEY));
        else
            multiply(nullptr, key_.get());
        take_coordinates();
        store(exchange.result(ECCP_OPERAND_X), x_);
        return ECCP_RECORD_STATUS_OK;
    }

    // A peer that comes many times in a row gets a table.
    void note_peer() {
        if (EC_POINT_cmp(group(), point_.get(), last_peer_.get(), scratch()) != 0) {
            must(EC_POINT_copy(last_peer_.get(), point_.get()));
            peer_table_.reset();
            peer_uses_ = 0;
        }
        if (++peer_uses_ == uses_before_table)
            peer_table_.emplace(group(), point_.get(), scratch());
    }

    Owned<EC_GROUP> group_;
    Owned<BN_CTX> scratch_ = own(BN_CTX_new());
    Owned<BN_MONT_CTX> modulo_order_ = own(BN_MONT_CTX_new());
    Owned<BIGNUM> key_ = new_number(), x_ = new_number(), y_ = new_number();
    Owned<EC_POINT> point_ = own(EC_POINT_new(group())), product_ = own(EC_POINT_new(group()));

    Owned<BIGNUM> r_ = new_number();
    Owned<BIGNUM> r_factor_ = new_number(), k_inverse_ = new_number();  // in Montgomery form

    std::optional<FixedBase> generator_table_, peer_table_;
    Owned<EC_POINT> last_peer_ = own(EC_POINT_new(group()));
    unsigned peer_uses_ = 0;
};

}  // namespace

std::unique_ptr<Algorithm> new_weierstrass(const char* openssl_name) {
    return std::make_unique<Weierstrass>(openssl_name);
}
