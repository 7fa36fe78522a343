/* SPDX-License-Identifier: BSD-2-Clause */
/* The library context that has loaded a provider of ours. */
#ifndef HOST_H
#define HOST_H

#include <stdbool.h>

#include <openssl/bio.h>
#include <openssl/core.h>

/* Takes what OpenSSL offers to a new provider. The rest is for handles for which this is true. */
bool host_meet(const OSSL_DISPATCH *offered);

/*
 * Adds a preference for eccp to the default properties, unless they prefer another provider.
 * This loads openssl.cnf if that has not begun, and so must not run inside a `providers` section
 * that the program may have loaded itself: both would want one lock.
 */
void host_prefer(const OSSL_CORE_HANDLE *handle);

/* Whether no active provider could have one: eccp, `base` and `legacy` have none. */
bool host_lacks_random_generator(const OSSL_CORE_HANDLE *handle);

/* RSA also works with the hashes of `legacy`. If that is active, this loads it for `stock` too. */
void host_share_legacy_hashes(const OSSL_CORE_HANDLE *handle);

/* What OpenSSL gives to a decoder or an encoder, as a BIO to free. NULL if that fails. */
BIO *host_open_bio(OSSL_CORE_BIO *bio);

#endif
