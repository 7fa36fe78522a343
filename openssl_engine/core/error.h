/* SPDX-License-Identifier: BSD-2-Clause */
/* eccp's entries on OpenSSL's error stack. */
#ifndef ERROR_H
#define ERROR_H

#include <openssl/err.h>

enum reason { REASON_REQUEST_FAILED = 100, REASON_BAD_SETTING, REASON_ALONE };

/* Our number among OpenSSL's libraries. The first call registers our texts. */
int error_library(void);

#define RAISE(reason, ...) ERR_raise_data(error_library(), reason, __VA_ARGS__)

#endif
