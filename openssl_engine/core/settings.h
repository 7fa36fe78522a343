/* SPDX-License-Identifier: BSD-2-Clause */
/* The keys of openssl.cnf. They are the same for the engine and the provider, and process-wide. */
#ifndef SETTINGS_H
#define SETTINGS_H

#include <stdbool.h>

#include <eccp.h>

/* Each key and its meaning. */
#define FOR_EACH_SETTING(X)                                                      \
	X(devices, "device nodes or sockets, separated by commas")               \
	X(fallback, "on or off: whether software stands in for a missing card")  \
	X(operations, "what to offload: all, none, or names such as sign")       \
	X(curves, "what to offload: all, none, or curve names")                  \
	X(plain_rsa, "card or cpu: where RSA keys that are not wrapped work")    \
	X(read_wrapped_keys, "on or off: whether the provider reads them")       \
	X(connect_early, "on or off: connect at load and at each fork, not at first use")

/* Each returns false for a bad value, and says why on the error stack. */
#define DECLARE_SETTER(key, meaning) bool settings_set_##key(const char *value);
FOR_EACH_SETTING(DECLARE_SETTER)

/* Call once all keys are set, and again after any later one. */
void settings_take_effect(void);

bool settings_offload(enum eccp_op op, enum eccp_curve curve);
bool settings_read_wrapped_keys(void);

#endif
