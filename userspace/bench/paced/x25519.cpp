#include <openssl/core_names.h>
#include <openssl/err.h>

#include <algorithm>
#include <array>

#include "algorithm.h"
#include "libcrypto.h"

namespace {

// RFC 7748's strings are little-endian, and a record's numbers big-endian.
using String = std::array<uint8_t, 32>;

String string_of(std::span<const uint8_t> number) {
    String string{};
    std::ranges::reverse_copy(number, string.begin());
    return string;
}

OSSL_PARAM parameter(const char* name, String& string) {
    return OSSL_PARAM_construct_octet_string(name, string.data(), string.size());
}

class X25519 final : public Algorithm {
public:
    X25519() { must(EVP_PKEY_fromdata_init(importer_.get()) == 1); }

    uint16_t compute(const Exchange& exchange) override {
        String secret = string_of(exchange.operand(ECCP_OPERAND_KEY));
        String result{};
        size_t size = result.size();
        if (exchange.op() == ECCP_RECORD_OP_KEYGEN) {
            const auto key = key_of({parameter(OSSL_PKEY_PARAM_PRIV_KEY, secret)});
            must(EVP_PKEY_get_raw_public_key(key.get(), result.data(), &size));
        } else if (string_of(exchange.operand(ECCP_OPERAND_Y)) != String{}) {
            return ECCP_RECORD_STATUS_BAD_RECORD;
        } else if (!agree(secret, string_of(exchange.operand(ECCP_OPERAND_X)), result)) {
            return ECCP_RECORD_STATUS_BAD_POINT;
        }
        std::ranges::reverse_copy(result, exchange.result(ECCP_OPERAND_X).begin());
        return ECCP_RECORD_STATUS_OK;
    }

private:
    // The unused entries end the list.
    Owned<EVP_PKEY> key_of(std::array<OSSL_PARAM, 3> parameters) {
        EVP_PKEY* key = nullptr;
        must(EVP_PKEY_fromdata(importer_.get(), &key, EVP_PKEY_KEYPAIR, parameters.data()) == 1);
        return own(key);
    }

    // One key holds our secret and the peer's point, so that libcrypto derives no public key.
    bool agree(String secret, String peer, String& shared) {
        const auto both = key_of({parameter(OSSL_PKEY_PARAM_PRIV_KEY, secret),
                                  parameter(OSSL_PKEY_PARAM_PUB_KEY, peer)});
        const auto context = own(EVP_PKEY_CTX_new(both.get(), nullptr));
        must(EVP_PKEY_derive_init(context.get()) == 1);
        must(EVP_PKEY_derive_set_peer_ex(context.get(), both.get(), 0) == 1);
        size_t size = shared.size();
        const bool agreed = EVP_PKEY_derive(context.get(), shared.data(), &size) == 1;
        ERR_clear_error();
        return agreed;
    }

    Owned<EVP_PKEY_CTX> importer_ = own(EVP_PKEY_CTX_new_from_name(nullptr, "X25519", nullptr));
};

}  // namespace

std::unique_ptr<Algorithm> new_x25519() { return std::make_unique<X25519>(); }
