/* SPDX-License-Identifier: BSD-2-Clause */
#include "commands.h"

#include <stddef.h>

const char *const option_names[OPTION_IDS] = {
	[OPTION_CARD] = "card",
	[OPTION_COUNT] = "count",
	[OPTION_CURVE] = "curve",
	[OPTION_DEPTH] = "depth",
	[OPTION_DETERMINISTIC] = "deterministic",
	[OPTION_HASH] = "hash",
	[OPTION_INTERVAL] = "interval",
	[OPTION_JSON] = "json",
	[OPTION_KEY] = "key",
	[OPTION_MIX] = "mix",
	[OPTION_ONE_KEY] = "one-key",
	[OPTION_ONLY] = "only",
	[OPTION_OP] = "op",
	[OPTION_OUT] = "out",
	[OPTION_PASSPHRASE_ENV] = "passphrase-env",
	[OPTION_PASSPHRASE_FILE] = "passphrase-file",
	[OPTION_PEER] = "peer",
	[OPTION_PID] = "pid",
	[OPTION_PREHASHED] = "prehashed",
	[OPTION_PROMETHEUS] = "prometheus",
	[OPTION_PUBOUT] = "pubout",
	[OPTION_SIGNATURE] = "signature",
	[OPTION_WATCH] = "watch",
};

#define REQUIRED true
#define OPTIONAL false
#define END { 0 }

#define JSON_OPTION { OPTION_JSON, OPTIONAL, NULL, "print JSON instead of a table" }

#define PRIVATE_KEY_OPTION \
	{ OPTION_KEY, REQUIRED, "KEY", "the private key: PEM or DER; SEC 1, PKCS#8 or PKCS#12" }

#define DIGEST_OPTIONS \
	{ OPTION_HASH, OPTIONAL, "H", "SHA-1, SHA-2 or SHA-3 (default: " DEFAULT_HASH ")" }, \
	{ OPTION_PREHASHED, OPTIONAL, NULL, "FILE is the digest itself, in raw bytes" }

#define PASSPHRASE_OPTIONS \
	{ OPTION_PASSPHRASE_FILE, OPTIONAL, "FILE", "the key's passphrase is FILE's first line" }, \
	{ OPTION_PASSPHRASE_ENV, OPTIONAL, "NAME", "the key's passphrase is in the variable NAME" }

static const struct command_option report_options[] = { JSON_OPTION, END };

static const struct command_option keygen_options[] = {
	{ OPTION_CURVE, OPTIONAL, "C", "the curve (default: " DEFAULT_CURVE ")" },
	{ OPTION_OUT, REQUIRED, "KEY", "where the private key goes; it must not exist" },
	{ OPTION_PUBOUT, OPTIONAL, "PUB", "where the public key goes" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option sign_options[] = {
	PRIVATE_KEY_OPTION,
	DIGEST_OPTIONS,
	{ OPTION_DETERMINISTIC, OPTIONAL, NULL, "plain RFC 6979, with SHA-1 or SHA-2" },
	{ OPTION_OUT, REQUIRED, "SIG", "where the signature goes" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option verify_options[] = {
	{ OPTION_KEY, REQUIRED, "KEY_OR_CERT", "a public key, a certificate or a private key" },
	DIGEST_OPTIONS,
	{ OPTION_SIGNATURE, REQUIRED, "SIG", "the signature, in strict DER" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option derive_options[] = {
	PRIVATE_KEY_OPTION,
	{ OPTION_PEER, REQUIRED, "KEY_OR_CERT", "the other party's public key or certificate" },
	{ OPTION_OUT, REQUIRED, "SECRET", "where the secret goes" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option speed_options[] = {
	{OPTION_CURVE, OPTIONAL, "C", "only this curve"},
	{OPTION_OP, OPTIONAL, "OP", "only this operation"},
	{OPTION_MIX, OPTIONAL, "C:OP,...", "one row of these in turn, as in p256:sign,x25519:ecdh"},
	{OPTION_COUNT, OPTIONAL, "N", "operations for each row (default: to suit the card)"},
	{OPTION_DEPTH, OPTIONAL, "N", "requests in flight (default: enough to fill the card)"},
	{OPTION_ONE_KEY, OPTIONAL, NULL, "one key for each curve, which has been seen before"},
	{OPTION_CARD, OPTIONAL, "N", "the card's number in `eccp list` (default: 0)"},
	JSON_OPTION,
	END,
};

static const struct command_option stats_options[] = {
	JSON_OPTION,
	{ OPTION_WATCH, OPTIONAL, NULL, "print rates, use and queue depth until Ctrl-C" },
	{ OPTION_INTERVAL, OPTIONAL, "SECONDS", "between the lines of --watch (default: 1)" },
	{ OPTION_COUNT, OPTIONAL, "N", "end --watch after N intervals" },
	{ OPTION_PROMETHEUS, OPTIONAL, NULL, "print metrics of the cards and of each process" },
	{ OPTION_OUT, OPTIONAL, "FILE", "replace FILE with those metrics, in one step" },
	END,
};

static const struct command_option doctor_options[] = {
	{ OPTION_ONLY, OPTIONAL, "LINK", "one of " DOCTOR_LINKS },
	{ OPTION_PID, OPTIONAL, "PID", "check a running process and its workers instead" },
	JSON_OPTION,
	END,
};

static const struct command_option no_options[] = { END };

const struct command commands[] = {
	{ "list", run_list, NULL, "Describe the cards",
	  "Each card describes itself: its engines, cores, clock, queues, curves and\n"
	  "operations.",
	  report_options },
	{ "keygen", run_keygen, NULL, "Make a key pair",
	  "The private key is PKCS#8 in PEM, with mode 0600. It is encrypted if a\n"
	  "passphrase option is given.",
	  keygen_options },
	{ "sign", run_sign, "FILE", "Sign a file with ECDSA",
	  "The signature is DER, as `openssl dgst -sign` writes. Without a passphrase\n"
	  "option, the passphrase of an encrypted key is asked for on the terminal.",
	  sign_options },
	{ "verify", run_verify, "FILE", "Verify a file's ECDSA signature",
	  "The exit status is 0 for a valid signature, 1 for any other signature,\n"
	  "malformed ones too, and 2 for any other error. A certificate only supplies\n"
	  "its key: its dates and its issuer are not checked.",
	  verify_options },
	{ "derive", run_derive, NULL, "Agree on a secret with ECDH or X25519",
	  "The secret is raw bytes, as `openssl pkeyutl -derive` writes, with mode 0600.",
	  derive_options },
	{ "speed", run_speed, NULL, "Measure a card beside this CPU",
	  "Keeps the card full with distinct random keys and inputs, then checks every\n"
	  "result against OpenSSL. With --count 1, the cycles are a single request's latency.",
	  speed_options },
	{ "stats", run_stats, NULL, "Read the cards' counters",
	  "The counters are the card's own. They cover all its users since power-on.\n"
	  "--watch and --prometheus report a card that is down, and still exit with 0.",
	  stats_options },
	{ "usage", run_usage, NULL, "Count each process's work on cards and in software",
	  "Lists the running processes that have used libeccp, and that this user may\n"
	  "inspect; root sees all. A count under in_software is a fallback.",
	  report_options },
	{ "selftest", run_selftest, NULL, "Check every card against OpenSSL",
	  "Tests the link with the longest record, then runs each operation on each curve,\n"
	  "with good and bad inputs. The exit status is 1 if a card gives a wrong answer.",
	  no_options },
	{ "doctor", run_doctor, NULL, "Find out why work does not reach a card",
	  "Tries each link as this user and in this environment, says how to fix what is\n"
	  "broken, and changes nothing. The exit status is 1 if a link is broken. With\n"
	  "--only or --pid, it is 0 only if that link works or that process uses a card.",
	  doctor_options },
	END,
};

const char general_help[] =
	"A file named - is standard input or output. An error gives exit status 2.\n"
	"Without a board, put `eccp-sim --` before the command.\n\n"
	"Environment:\n"
	"  ECCP_DEVICE\n"
	"        device nodes or sockets, separated by commas (default: every /dev/eccp*)\n"
	"  ECCP_WATCHDOG_SECONDS\n"
	"        how long a card may make no progress before it is given up";
