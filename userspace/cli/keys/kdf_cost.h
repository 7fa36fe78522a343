/* SPDX-License-Identifier: BSD-2-Clause */
/* The work that an encrypted file asks for, known before any of it is done. */
#ifndef KDF_COST_H
#define KDF_COST_H

#include <stdint.h>

#include <openssl/pkcs12.h>

/* For one file. It is 16 times what eccp keygen uses, and takes seconds. */
#define MAX_KDF_ITERATIONS 10000000

/*
 * In iterations, of which scrypt has N * r * p. A cost past the limit comes as the limit plus one.
 * Malformed parameters cost nothing, since OpenSSL refuses them at once.
 */
uint64_t kdf_cost(const X509_ALGOR *scheme);
uint64_t kdf_cost_of_mac(const PKCS12 *store);

#endif
