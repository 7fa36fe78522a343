/* SPDX-License-Identifier: BSD-2-Clause */
/* Each of these times its algorithms, prints their rates, and has OpenSSL check the answers. */
#ifndef FAMILIES_H
#define FAMILIES_H

void measure_curves(void);
void measure_ed25519(void);
void measure_rsa(void);

#endif
