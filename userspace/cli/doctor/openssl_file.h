/* SPDX-License-Identifier: BSD-2-Clause */
/* What a configuration file of OpenSSL's says of eccp. Nothing that it names is loaded. */
#ifndef OPENSSL_FILE_H
#define OPENSSL_FILE_H

#include <stdbool.h>

#define PREFERENCE "provider=eccp"

struct configuration {
	const char *path;
	const char *defect; /* why it cannot be read; else NULL */
	const char *section; /* eccp's own; NULL if the file does not name eccp */
	const char *module; /* the one that provider.cnf or engine.cnf names; NULL without those */
	const char *properties; /* default_properties, apart from those two files; or NULL */
	bool is_engine;
	bool activates_eccp;
	bool prefers_eccp;
	bool has_strays; /* another file's lines have landed in eccp's section */
};

/* `path` is the value of OPENSSL_CONF, so NULL means the system's file. */
struct configuration read_configuration(const char *path);

#endif
