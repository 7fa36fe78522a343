/* SPDX-License-Identifier: BSD-2-Clause */
#include "commands.h"

#include <stddef.h>

const char *const option_names[OPTION_IDS] = {
	[OPTION_BYTES] = "bytes",
	[OPTION_CARD] = "card",
	[OPTION_COUNT] = "count",
	[OPTION_COUNTERS_ONLY] = "counters-only",
	[OPTION_CURVE] = "curve",
	[OPTION_DEPTH] = "depth",
	[OPTION_DETERMINISTIC] = "deterministic",
	[OPTION_HASH] = "hash",
	[OPTION_INTERVAL] = "interval",
	[OPTION_JSON] = "json",
	[OPTION_KEY] = "key",
	[OPTION_LABEL] = "label",
	[OPTION_LENGTH] = "length",
	[OPTION_MGF1_HASH] = "mgf1-hash",
	[OPTION_MIX] = "mix",
	[OPTION_NEW_PASSPHRASE_ENV] = "new-passphrase-env",
	[OPTION_NEW_PASSPHRASE_FILE] = "new-passphrase-file",
	[OPTION_OFFER] = "offer",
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
	[OPTION_PSS] = "pss",
	[OPTION_PUBOUT] = "pubout",
	[OPTION_REPLACE] = "replace",
	[OPTION_SIGNATURE] = "signature",
	[OPTION_SUCCEEDS] = "succeeds",
	[OPTION_USE] = "use",
	[OPTION_WATCH] = "watch",
	[OPTION_WRAPPED] = "wrapped",
};

#define REQUIRED true
#define OPTIONAL false
#define END { 0 }

#define JSON_OPTION { OPTION_JSON, OPTIONAL, NULL, "print JSON instead of a table" }

#define PRIVATE_KEY_OPTION \
	{ OPTION_KEY, REQUIRED, "KEY", "a private key: SEC 1, PKCS#1, #8, #12 or wrapped" }

#define SCHEME_OPTIONS \
	{ OPTION_HASH, OPTIONAL, "H", "SHA-1, SHA-2 or SHA-3 (default: " DEFAULT_HASH ")" }, \
	{ OPTION_PREHASHED, OPTIONAL, NULL, "FILE is the digest itself, in raw bytes" }, \
	{ OPTION_PSS, OPTIONAL, NULL, "with an RSA key, PSS padding (default: PKCS#1 v1.5)" }

#define PASSPHRASE_OPTIONS \
	{ OPTION_PASSPHRASE_FILE, OPTIONAL, "FILE", "the key's passphrase is FILE's first line" }, \
	{ OPTION_PASSPHRASE_ENV, OPTIONAL, "NAME", "the key's passphrase is in the variable NAME" }

#define NEW_PASSPHRASE_OPTIONS \
	{ OPTION_NEW_PASSPHRASE_FILE, OPTIONAL, "FILE", "the new file's passphrase, from FILE" }, \
	{ OPTION_NEW_PASSPHRASE_ENV, OPTIONAL, "NAME", "the new file's passphrase, from NAME" }

#define USE_OPTION \
	{ OPTION_USE, OPTIONAL, "USE", "only sign, or only derive (default: all the curve has)" }

#define CARD_OPTION { OPTION_CARD, OPTIONAL, "N", "only the card of this number in `eccp list`" }

#define ONE_CARD_OPTION \
	{ OPTION_CARD, OPTIONAL, "N", "the card's number in `eccp list`, if there are several" }

#define NEW_FILE_OPTION { OPTION_OUT, REQUIRED, "FILE", "the new file; it must not exist" }

static const struct command_option report_options[] = { JSON_OPTION, END };

static const struct command_option keygen_options[] = {
	{ OPTION_CURVE, OPTIONAL, "C", "the curve, or RSA's size (default: " DEFAULT_CURVE ")" },
	{ OPTION_OUT, REQUIRED, "KEY", "where the private key goes; it must not exist" },
	{ OPTION_PUBOUT, OPTIONAL, "PUB", "where the public key goes" },
	{ OPTION_WRAPPED, OPTIONAL, NULL, "make it on the card, which releases it only wrapped" },
	USE_OPTION,
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option sign_options[] = {
	PRIVATE_KEY_OPTION,
	SCHEME_OPTIONS,
	{ OPTION_DETERMINISTIC, OPTIONAL, NULL, "ECDSA by plain RFC 6979, with SHA-1 or SHA-2" },
	{ OPTION_OUT, REQUIRED, "SIG", "where the signature goes" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option verify_options[] = {
	{ OPTION_KEY, REQUIRED, "KEY_OR_CERT", "a public key, a certificate or a private key" },
	SCHEME_OPTIONS,
	{ OPTION_SIGNATURE, REQUIRED, "SIG", "the signature: raw bytes, or for ECDSA strict DER" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option decrypt_options[] = {
	{ OPTION_KEY, REQUIRED, "KEY", "an RSA key: PKCS#1, PKCS#8, PKCS#12 or wrapped" },
	{ OPTION_HASH, OPTIONAL, "H", "OAEP's hash (default: " DEFAULT_HASH ")" },
	{ OPTION_MGF1_HASH, OPTIONAL, "H", "the hash of its mask (default: the same)" },
	{ OPTION_LABEL, OPTIONAL, "HEX", "its label, in hexadecimal (default: none)" },
	{ OPTION_OUT, REQUIRED, "PLAINTEXT", "where the plaintext goes" },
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

static const struct command_option pubkey_options[] = {
	{ OPTION_KEY, REQUIRED, "KEY_OR_CERT", "a private key, a wrapped key or a certificate" },
	{ OPTION_OUT, OPTIONAL, "PUB", "where the public key goes (default: standard output)" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option wrap_options[] = {
	{ OPTION_KEY, REQUIRED, "KEY", "the private key: SEC 1, PKCS#1, PKCS#8 or PKCS#12" },
	NEW_FILE_OPTION,
	USE_OPTION,
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option rewrap_options[] = {
	{ OPTION_OUT, OPTIONAL, "FILE", "write this new file, and leave the one KEY as it is" },
	END,
};

static const struct command_option hash_options[] = {
	{ OPTION_HASH, OPTIONAL, "H", "the hash (default: " DEFAULT_HASH ")" },
	{ OPTION_LENGTH, OPTIONAL, "N", "bytes of SHAKE128 or SHAKE256 (default: 32 or 64)" },
	END,
};

static const struct command_option random_options[] = {
	{ OPTION_BYTES, REQUIRED, "N", "how many" },
	END,
};

static const struct command_option speed_options[] = {
	{OPTION_CURVE, OPTIONAL, "C", "only this curve, or this size of RSA"},
	{OPTION_OP, OPTIONAL, "OP", "only this operation"},
	{OPTION_MIX, OPTIONAL, "C:OP,...", "one row of these in turn, as in p256:sign,x25519:ecdh"},
	{OPTION_COUNT, OPTIONAL, "N", "operations for each row (default: to suit the card)"},
	{OPTION_DEPTH, OPTIONAL, "N", "requests in flight (default: enough to fill the card)"},
	{OPTION_ONE_KEY, OPTIONAL, NULL, "one key for each curve, which has been seen before"},
	{OPTION_WRAPPED, OPTIONAL, NULL, "sign and ecdh with wrapped keys"},
	{OPTION_CARD, OPTIONAL, "N", "the card's number in `eccp list` (default: 0)"},
	JSON_OPTION,
	END,
};

static const struct command_option stats_options[] = {
	JSON_OPTION,
	{ OPTION_COUNTERS_ONLY, OPTIONAL, NULL, "send no request, and so leave out the key status" },
	{ OPTION_WATCH, OPTIONAL, NULL, "print rates, use and queue depth until Ctrl-C" },
	{ OPTION_INTERVAL, OPTIONAL, "SECONDS", "between the lines of --watch (default: 1)" },
	{ OPTION_COUNT, OPTIONAL, "N", "end --watch after N intervals" },
	{ OPTION_PROMETHEUS, OPTIONAL, NULL, "print metrics of the cards and of each process" },
	{ OPTION_OUT, OPTIONAL, "FILE", "replace FILE with those metrics, in one step" },
	END,
};

static const struct command_option selftest_options[] = {
	{ OPTION_CURVE, OPTIONAL, "C", "of the curves and RSA's sizes, only this one" },
	END,
};

static const struct command_option doctor_options[] = {
	{ OPTION_ONLY, OPTIONAL, "LINK", "one of " DOCTOR_LINKS },
	{ OPTION_PID, OPTIONAL, "PID", "check a running process and its workers instead" },
	{ OPTION_KEY, OPTIONAL, "KEY", "check this wrapped key on each card instead" },
	JSON_OPTION,
	END,
};

static const struct command_option flash_options[] = { ONE_CARD_OPTION, END };

static const struct command_option no_options[] = { END };

static const struct command_option new_options[] = {
	NEW_FILE_OPTION,
	{ OPTION_SUCCEEDS, OPTIONAL, "OLD", "keep the key of the file OLD as the previous key" },
	PASSPHRASE_OPTIONS,
	NEW_PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option copy_options[] = {
	NEW_FILE_OPTION,
	PASSPHRASE_OPTIONS,
	NEW_PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option load_options[] = {
	CARD_OPTION,
	{ OPTION_REPLACE, OPTIONAL, NULL, "even if FILE lacks the card's current wrapping key" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command_option status_options[] = { CARD_OPTION, JSON_OPTION, END };

static const struct command_option erase_options[] = { CARD_OPTION, END };

static const struct command_option offer_options[] = {
	{ OPTION_OUT, REQUIRED, "OFFER", "where the offer goes" },
	ONE_CARD_OPTION,
	END,
};

static const struct command_option seal_options[] = {
	{ OPTION_OFFER, REQUIRED, "OFFER", "the file from `eccp wrapping-key offer`" },
	{ OPTION_OUT, REQUIRED, "SEALED", "where the sealed key goes" },
	PASSPHRASE_OPTIONS,
	END,
};

static const struct command wrapping_key_commands[] = {
	{ "wrapping-key new", run_wrapping_key_new, NULL, "Make a wrapping key, in a new file",
	  "It needs no card. The file is always encrypted, and has mode 0600. Without a\n"
	  "passphrase option, the passphrase is asked for on the terminal. A successor\n"
	  "keeps the passphrase of OLD, unless a new one is given.",
	  new_options, NULL },
	{ "wrapping-key load", run_wrapping_key_load, "FILE", "Load a wrapping key into the cards",
	  "Only an administrator may. FILE is a wrapping-key file, or a sealed file, which\n"
	  "needs no passphrase and fits one card. If a load fails, the card keeps its keys.",
	  load_options, NULL },
	{ "wrapping-key status", run_wrapping_key_status, NULL,
	  "Say which wrapping keys the cards have",
	  "Any user may. It also gives the health of each card's entropy source.",
	  status_options, NULL },
	{ "wrapping-key erase", run_wrapping_key_erase, NULL, "Erase the cards' wrapping keys",
	  "Only an administrator may. No wrapped key works until the next load.",
	  erase_options, NULL },
	{ "wrapping-key show", run_wrapping_key_show, "FILE...",
	  "Say which wrapping keys a file holds or needs",
	  "It takes wrapping-key files, sealed files and wrapped keys, and needs neither a\n"
	  "card nor a passphrase.",
	  report_options, NULL },
	{ "wrapping-key retire", run_wrapping_key_retire, "OLD",
	  "Copy a file without its previous key",
	  "This ends a rotation, once `eccp rewrap` has moved every key. The copy keeps the\n"
	  "passphrase, unless a new one is given.",
	  copy_options, NULL },
	{ "wrapping-key passphrase", run_wrapping_key_passphrase, "OLD",
	  "Copy a file under a new passphrase",
	  "A passphrase that no option gives is asked for on the terminal.",
	  copy_options, NULL },
	{ "wrapping-key offer", run_wrapping_key_offer, NULL,
	  "Write a card's offer, for sealing elsewhere",
	  "Only an administrator may. An offer is a new public key of the card's. It lasts\n"
	  "until the card's next offer, load or power cycle.",
	  offer_options, NULL },
	{ "wrapping-key seal", run_wrapping_key_seal, "FILE",
	  "Seal a wrapping key to a card's offer",
	  "It needs no card. Whoever made the offer can open the sealed file, and nothing\n"
	  "proves that a card made it: take offers only from a server that you trust.",
	  seal_options, NULL },
	END,
};

const struct command commands[] = {
	{ "list", run_list, NULL, "Describe the cards",
	  "Each card describes itself: its engines, cores, clock, queues, curves, RSA\n"
	  "sizes and operations, and the build that it runs.",
	  report_options, NULL },
	{ "keygen", run_keygen, NULL, "Make a key pair",
	  "The private key is PKCS#8 in PEM, with mode 0600. It is encrypted if a\n"
	  "passphrase option is given. A wrapped key takes no passphrase, and needs a card\n"
	  "that has a wrapping key. OpenSSL makes an RSA key, so a wrapped one exists\n"
	  "briefly in this process.",
	  keygen_options, NULL },
	{ "sign", run_sign, "FILE", "Sign a file with ECDSA, Ed25519 or RSA",
	  "The key chooses the algorithm. The signature is as `openssl dgst -sign` writes\n"
	  "it, or for Ed25519 `openssl pkeyutl -sign -rawin`. Ed25519 takes neither --hash\n"
	  "nor --prehashed. Without a passphrase option, the passphrase of an encrypted key\n"
	  "is asked for on the terminal.",
	  sign_options, NULL },
	{ "verify", run_verify, "FILE", "Verify a file's ECDSA, Ed25519 or RSA signature",
	  "The exit status is 0 for a valid signature, 1 for any other signature,\n"
	  "malformed ones too, and 2 for any other error. A certificate only supplies\n"
	  "its key: its dates and its issuer are not checked. RSA needs no card.",
	  verify_options, NULL },
	{ "decrypt", run_decrypt, "FILE", "Decrypt a file with RSA-OAEP",
	  "FILE is raw bytes, as `openssl pkeyutl -encrypt -pkeyopt rsa_padding_mode:oaep`\n"
	  "writes; that needs --hash SHA-1, unless it chose another hash. The plaintext has\n"
	  "mode 0600. PKCS#1 v1.5 encryption is not supported.",
	  decrypt_options, NULL },
	{ "derive", run_derive, NULL, "Agree on a secret with ECDH or X25519",
	  "The secret is raw bytes, as `openssl pkeyutl -derive` writes, with mode 0600.",
	  derive_options, NULL },
	{ "pubkey", run_pubkey, NULL, "Write the public key of a key or a certificate",
	  "It needs no card, even for a wrapped key. The result is PEM.",
	  pubkey_options, NULL },
	{ "wrapping-key", NULL, NULL, "Make, load and erase the key that wraps private keys",
	  "A wrapped key works only on a card that has its wrapping key. A card forgets\n"
	  "that key when it loses power, so keep the key's file, and a backup of it.",
	  no_options, wrapping_key_commands },
	{ "wrap", run_wrap, NULL, "Wrap an existing private key",
	  "The card encrypts it under its current wrapping key, and the result is tried\n"
	  "once. The plain file stays: remove it yourself.",
	  wrap_options, NULL },
	{ "rewrap", run_rewrap, "KEY...", "Move wrapped keys to the current wrapping key",
	  "Each file is replaced in one step, after its new key has been tried. It keeps\n"
	  "its owner, its permissions, and any certificates or text around the key. It is\n"
	  "locked meanwhile, as by `flock`.",
	  rewrap_options, NULL },
	{ "hash", run_hash, "FILE...", "Hash files on the card",
	  "It prints lines as `sha256sum` does. The hashes are SHA-256, SHA-384, SHA-512,\n"
	  "SHA3-224, SHA3-256, SHA3-384, SHA3-512, SHAKE128 and SHAKE256.",
	  hash_options, NULL },
	{ "random", run_random, NULL, "Write random bytes from the card",
	  "The raw bytes go to standard output. A warning says if a card's entropy source\n"
	  "has failed a health test; the kernel's generator then seeds the card's alone.",
	  random_options, NULL },
	{ "speed", run_speed, NULL, "Measure a card beside this CPU",
	  "Keeps the card full with distinct random keys and inputs, then checks every\n"
	  "result against OpenSSL. With --count 1, the cycles are a single request's latency.\n"
	  "RSA has distinct inputs but only a few keys, which are slow to make. It always\n"
	  "runs on the card, and on a simulated card only if --curve or --mix names it.",
	  speed_options, NULL },
	{ "stats", run_stats, NULL, "Read the cards' counters and sensors",
	  "The counters are the card's own. They cover all its users since power-on.\n"
	  "Only an administrator sees the supply voltages, and no metric has them.\n"
	  "--watch and --prometheus report a card that is down, and still exit with 0.",
	  stats_options, NULL },
	{ "usage", run_usage, NULL, "Count each process's work on cards and in software",
	  "Lists the running processes that have used libeccp, and that this user may\n"
	  "inspect; root sees all. A count under in_software is a fallback.",
	  report_options, NULL },
	{ "selftest", run_selftest, NULL, "Check every card against OpenSSL",
	  "Tests the link with the longest record, then runs each operation on each curve,\n"
	  "with good and bad inputs, and then the key unit. The exit status is 1 if a card\n"
	  "gives a wrong answer, or its entropy source has failed. On a simulated card,\n"
	  "RSA runs only if --curve names it.",
	  selftest_options, NULL },
	{ "doctor", run_doctor, NULL, "Find out why work does not reach a card",
	  "Tries each link as this user and in this environment, says how to fix what is\n"
	  "broken, and changes nothing. The exit status is 1 if a link is broken. With\n"
	  "--only, --pid or --key, it is 0 only if that link, process or key uses a card.",
	  doctor_options, NULL },
	{ "flash", run_flash, "FILE", "Write a new bitstream to a card's flash",
	  "Only an administrator may. FILE is the eccp_card.bit of `make bitstream`. The card\n"
	  "goes on working, and runs it after the next power cycle. If the update is cut\n"
	  "short in any way, the card boots its old update or its fallback image.",
	  flash_options, NULL },
	END,
};

const char general_help[] =
	"A file named - is standard input or output. An error gives exit status 2.\n"
	"Without a board, put `eccp-sim --` before the command.\n\n"
	"Environment:\n"
	"  ECCP_DEVICE\n"
	"        device nodes or sockets, separated by commas (default: every /dev/eccp*)\n"
	"  ECCP_PLAIN_RSA\n"
	"        card sends plain RSA keys to the card (default: they stay on the CPU)\n"
	"  ECCP_WATCHDOG_SECONDS\n"
	"        how long a card may make no progress before it is given up\n"
	"  ECCP_WRAPPING_KEY_FILE\n"
	"        the file that is loaded at boot (default: " DEFAULT_WRAPPING_KEY_FILE ")";
