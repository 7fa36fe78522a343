/* SPDX-License-Identifier: BSD-2-Clause */
/* The commands and their options, as data: the parser and the help both read these tables. */
#ifndef COMMANDS_H
#define COMMANDS_H

#include <stdbool.h>
#include <stddef.h>

enum option_id {
	OPTION_BYTES,
	OPTION_CARD,
	OPTION_COUNT,
	OPTION_COUNTERS_ONLY,
	OPTION_CURVE,
	OPTION_DEPTH,
	OPTION_DETERMINISTIC,
	OPTION_HASH,
	OPTION_INTERVAL,
	OPTION_JSON,
	OPTION_KEY,
	OPTION_LABEL,
	OPTION_LENGTH,
	OPTION_MGF1_HASH,
	OPTION_MIX,
	OPTION_NEW_PASSPHRASE_ENV,
	OPTION_NEW_PASSPHRASE_FILE,
	OPTION_OFFER,
	OPTION_ONE_KEY,
	OPTION_ONLY,
	OPTION_OP,
	OPTION_OUT,
	OPTION_PASSPHRASE_ENV,
	OPTION_PASSPHRASE_FILE,
	OPTION_PEER,
	OPTION_PID,
	OPTION_PREHASHED,
	OPTION_PROMETHEUS,
	OPTION_PSS,
	OPTION_PUBOUT,
	OPTION_REPLACE,
	OPTION_SIGNATURE,
	OPTION_SUCCEEDS,
	OPTION_USE,
	OPTION_WATCH,
	OPTION_WRAPPED,
	OPTION_IDS
};

struct arguments {
	const char *option[OPTION_IDS]; /* NULL if not given; "" for a switch */
	const char **operands;
	size_t operand_count;
};

struct command_option {
	enum option_id id;
	bool required;
	const char *value; /* what the help calls its value; NULL for a switch */
	const char *help; /* NULL ends a table */
};

struct command {
	const char *name; /* with its group's, as in "wrapping-key new"; NULL ends a table */
	int (*run)(const struct arguments *arguments);
	const char *operand; /* NULL if it takes none; "FILE..." if it takes several */
	const char *summary;
	const char *details;
	const struct command_option *options;
	const struct command *subcommands; /* of a group, which has no `run` */
};

#define DEFAULT_CURVE "P-256"
#define DEFAULT_HASH "SHA-256"
#define DEFAULT_WRAPPING_KEY_FILE "/etc/eccp/wrapping-key.pem"
#define DOCTOR_LINKS "driver, permissions, card, keys, openssl, java"

extern const char *const option_names[OPTION_IDS];
extern const struct command commands[];
extern const char general_help[];

int run_list(const struct arguments *arguments);
int run_keygen(const struct arguments *arguments);
int run_sign(const struct arguments *arguments);
int run_verify(const struct arguments *arguments);
int run_decrypt(const struct arguments *arguments);
int run_derive(const struct arguments *arguments);
int run_pubkey(const struct arguments *arguments);
int run_wrap(const struct arguments *arguments);
int run_rewrap(const struct arguments *arguments);
int run_hash(const struct arguments *arguments);
int run_random(const struct arguments *arguments);
int run_speed(const struct arguments *arguments);
int run_stats(const struct arguments *arguments);
int run_usage(const struct arguments *arguments);
int run_selftest(const struct arguments *arguments);
int run_doctor(const struct arguments *arguments);
int run_flash(const struct arguments *arguments);

int run_wrapping_key_new(const struct arguments *arguments);
int run_wrapping_key_retire(const struct arguments *arguments);
int run_wrapping_key_passphrase(const struct arguments *arguments);
int run_wrapping_key_show(const struct arguments *arguments);
int run_wrapping_key_load(const struct arguments *arguments);
int run_wrapping_key_status(const struct arguments *arguments);
int run_wrapping_key_erase(const struct arguments *arguments);
int run_wrapping_key_offer(const struct arguments *arguments);
int run_wrapping_key_seal(const struct arguments *arguments);

#endif
