/* SPDX-License-Identifier: BSD-2-Clause */
/* RSA signatures, with PKCS#1 v1.5 or PSS padding. OpenSSL does all but a card's private operation. */
#include "failure.h"
#include "names.h"
#include "private_key.h"
#include "scheme.h"

#define MANDATORY 2 /* from EVP_PKEY_get_default_digest_name() */

static bool uses_pss(const struct signing *signing)
{
	return signing->arguments->option[OPTION_PSS] || rsa_is_pss_only(signing->key->rsa);
}

static const char *padding_name(const struct signing *signing)
{
	return uses_pss(signing) ? "PSS" : "PKCS#1 v1.5";
}

/* An RSA-PSS key may prescribe its hashes and its salt's length. NULL if it does not. */
static const EVP_MD *prescribed_hash(const struct signing *signing)
{
	char name[80];

	if (EVP_PKEY_get_default_digest_name(signing->key->rsa, name, sizeof(name)) != MANDATORY)
		return NULL;
	return hash_by_name(name);
}

static void choose_hash(struct signing *signing)
{
	const EVP_MD *prescribed = prescribed_hash(signing);
	const EVP_MD **hash = &signing->message.hash;

	if (!*hash)
		*hash = prescribed ? prescribed : hash_by_name(DEFAULT_HASH);
	if (prescribed && EVP_MD_get_type(*hash) != EVP_MD_get_type(prescribed))
		fail("%s: this RSA-PSS key allows only %s; leave out --hash", signing->key_name,
		     EVP_MD_get0_name(prescribed));
}

_Noreturn static void refuse_hash(const struct signing *signing)
{
	fail("%s: an %s key cannot use %s with %s padding; try SHA-256", signing->key_name,
	     key_kind(signing->key), EVP_MD_get0_name(signing->message.hash), padding_name(signing));
}

static EVP_PKEY_CTX *context_for(const struct signing *signing, int (*init)(EVP_PKEY_CTX *),
				 int salt_length)
{
	EVP_PKEY_CTX *context = must_have(EVP_PKEY_CTX_new_from_pkey(NULL, signing->key->rsa, NULL));

	must(init(context) > 0);
	if (uses_pss(signing) && !prescribed_hash(signing))
		must(EVP_PKEY_CTX_set_rsa_padding(context, RSA_PKCS1_PSS_PADDING) > 0 &&
		     EVP_PKEY_CTX_set_rsa_pss_saltlen(context, salt_length) > 0);
	if (EVP_PKEY_CTX_set_signature_md(context, signing->message.hash) <= 0)
		refuse_hash(signing);
	return context;
}

static EVP_PKEY_CTX *verifier_for(const struct signing *signing)
{
	return context_for(signing, EVP_PKEY_verify_init, RSA_PSS_SALTLEN_AUTO);
}

/* Frees the verifier. */
static bool is_valid(EVP_PKEY_CTX *verifier, const struct signature *signature,
		     const struct value *digest)
{
	bool valid = EVP_PKEY_verify(verifier, signature->bytes, signature->size, digest->bytes,
				     digest->size) == 1;

	EVP_PKEY_CTX_free(verifier);
	return valid;
}

static void sign_on_cpu(struct signing *signing, const struct value *digest)
{
	EVP_PKEY_CTX *signer = context_for(signing, EVP_PKEY_sign_init, RSA_PSS_SALTLEN_DIGEST);
	struct signature *signature = &signing->signature;

	if (EVP_PKEY_sign(signer, signature->bytes, &signature->size, digest->bytes, digest->size) <= 0)
		fail("%s: this %s key cannot sign with %s and %s padding: %s", signing->key_name,
		     key_kind(signing->key), EVP_MD_get0_name(signing->message.hash),
		     padding_name(signing), openssl_cause());
	EVP_PKEY_CTX_free(signer);
}

static void sign_on_card(struct signing *signing, const struct eccp_key *key,
			 const struct value *digest)
{
	const char *hash = EVP_MD_get0_name(signing->message.hash);
	struct signature *signature = &signing->signature;
	struct residue block;
	int status = uses_pss(signing) ?
			     eccp_rsa_pad_pss(key, hash, NULL, ECCP_PSS_SALT_AS_DIGEST,
					      value_bytes(digest), block.bytes, residue_room(&block)) :
			     eccp_rsa_pad_pkcs1(key, hash, value_bytes(digest), block.bytes,
						residue_room(&block));

	if (status != ECCP_OK)
		refuse_hash(signing);
	key_must_succeed(signing->key, signing->key_name,
			 eccp_key_sign(key, block.bytes, block.size, signature->bytes,
				       &signature->size));
}

static void sign(struct signing *signing)
{
	if (uses_pss(signing) && signing->arguments->option[OPTION_DETERMINISTIC])
		fail("a PSS signature has a random salt; leave out --deterministic");
	choose_hash(signing);

	const struct eccp_key *on_card = key_on_card(signing->key, signing->key_name, ECCP_OP_SIGN);
	EVP_PKEY_CTX *verifier = verifier_for(signing);
	struct value digest = message_digest(&signing->message);

	signing->signature.size = sizeof(signing->signature.bytes);
	if (on_card)
		sign_on_card(signing, on_card, &digest);
	else
		sign_on_cpu(signing, &digest);
	/* OpenSSL signs with a key whose numbers do not belong together. */
	if (!is_valid(verifier, &signing->signature, &digest))
		fail("%s: the key is damaged: its signature is not valid, so nothing was written",
		     signing->key_name);
}

static bool verify(struct signing *signing)
{
	choose_hash(signing);
	if (!has_raw_size(signing, (size_t)EVP_PKEY_get_size(signing->key->rsa)))
		return false;

	EVP_PKEY_CTX *verifier = verifier_for(signing);
	struct value digest = message_digest(&signing->message);

	if (is_valid(verifier, &signing->signature, &digest))
		return true;
	complain("%s: the signature is not valid for this file, key and hash, with %s padding%s",
		 signing->message.input.name, padding_name(signing),
		 uses_pss(signing) ? "" : "; for a PSS signature, add --pss");
	return false;
}

const struct scheme rsa_scheme = { sign, verify };
