// Owners for libcrypto's objects, and its failures as exceptions.
#pragma once

#include <openssl/ec.h>
#include <openssl/evp.h>

#include <memory>
#include <stdexcept>
#include <string>

struct LibcryptoFree {
    void operator()(BIGNUM* number) const { BN_free(number); }
    void operator()(BN_CTX* context) const { BN_CTX_free(context); }
    void operator()(BN_MONT_CTX* context) const { BN_MONT_CTX_free(context); }
    void operator()(EC_GROUP* group) const { EC_GROUP_free(group); }
    void operator()(EC_POINT* point) const { EC_POINT_free(point); }
    void operator()(EVP_PKEY* key) const { EVP_PKEY_free(key); }
    void operator()(EVP_PKEY_CTX* context) const { EVP_PKEY_CTX_free(context); }
};

template <typename Object>
using Owned = std::unique_ptr<Object, LibcryptoFree>;

// For a call that no operand can make fail.
inline void must(bool done, const char* caller = __builtin_FUNCTION()) {
    if (!done) throw std::runtime_error(std::string("libcrypto failed in ") + caller);
}

template <typename Object>
Owned<Object> own(Object* object) {
    must(object != nullptr);
    return Owned<Object>(object);
}
