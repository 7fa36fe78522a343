/* SPDX-License-Identifier: BSD-2-Clause */
#include "rsa_software.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "key.h"
#include "rsa_object.h"

struct rsa_context {
	atomic_size_t holders;
	RSA *rsa; /* NULL once it is closed */
};

/* Guards each context's `rsa` and its count of users. No fork finds it held: see openssl_run(). */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

struct opening {
	struct rsa_context *context;
	const struct algorithm *algorithm;
	const uint8_t *private_key;
	uint8_t *modulus;
};

static int open_context(const struct openssl *openssl, void *argument)
{
	const struct opening *opening = argument;
	int status = ECCP_OK;
	RSA *rsa = rsa_object_of_private_key(openssl, opening->algorithm, opening->private_key, &status);

	if (rsa)
		BN_bn2binpad(RSA_get0_n(rsa), opening->modulus, (int)opening->algorithm->modulus_bytes);
	opening->context->rsa = rsa;
	return status;
}

int rsa_context_new(struct rsa_context **context, const struct algorithm *algorithm,
		    const uint8_t *private_key, uint8_t *modulus)
{
	*context = calloc(1, sizeof(**context));
	if (!*context)
		return ECCP_ERR_NO_MEMORY;
	(*context)->holders = 1;
	return openssl_run(open_context, &(struct opening){ *context, algorithm, private_key, modulus });
}

static int close_context(const struct openssl *openssl __attribute__((unused)), void *argument)
{
	struct rsa_context *context = argument;

	pthread_mutex_lock(&lock);
	RSA_free(context->rsa);
	context->rsa = NULL;
	pthread_mutex_unlock(&lock);
	return ECCP_OK;
}

void rsa_context_close(struct rsa_context *context)
{
	if (!context)
		return;
	if (context->rsa)
		openssl_run(close_context, context);
	rsa_context_release(context);
}

struct rsa_context *rsa_context_hold(struct rsa_context *context)
{
	context->holders++;
	return context;
}

void rsa_context_release(struct rsa_context *context)
{
	if (--context->holders == 0)
		free(context);
}

struct private_operation {
	struct rsa_context *context;
	struct operation *operation;
};

/* Of OpenSSL's two forms, decryption is the one that also keeps its result out of its timing. */
static int raise_to_private_power(const struct openssl *openssl, void *argument)
{
	const struct private_operation *call = argument;
	const struct operation *operation = call->operation;
	int size = (int)operation->algorithm->modulus_bytes;
	int status = ECCP_OK;

	pthread_mutex_lock(&lock);

	RSA *rsa = call->context->rsa && RSA_up_ref(call->context->rsa) ? call->context->rsa : NULL;

	pthread_mutex_unlock(&lock);
	if (!rsa)
		rsa = rsa_object_of_private_key(openssl, operation->algorithm,
						operation_operand(operation, ECCP_OPERAND_KEY), &status);
	if (rsa && RSA_private_decrypt(size, operation_operand(operation, ECCP_OPERAND_INPUT),
				       operation_result(operation, ECCP_OPERAND_OUTPUT), rsa,
				       RSA_NO_PADDING) != size)
		status = ECCP_ERR_SOFTWARE;
	pthread_mutex_lock(&lock);
	RSA_free(rsa);
	pthread_mutex_unlock(&lock);
	return status;
}

int rsa_software_private(struct rsa_context *context, struct operation *operation)
{
	return openssl_run(raise_to_private_power, &(struct private_operation){ context, operation });
}

struct public_operation {
	const struct eccp_key *key;
	uint8_t *block;
};

static int raise_to_public_power(const struct openssl *openssl, void *argument)
{
	const struct public_operation *call = argument;
	int size = (int)call->key->algorithm->modulus_bytes;
	RSA *rsa = rsa_object_of_public_key(openssl, call->key);
	bool is_done = rsa && RSA_public_encrypt(size, call->block, call->block, rsa, RSA_NO_PADDING) == size;

	RSA_free(rsa);
	return is_done ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

int rsa_software_public(const struct eccp_key *key, uint8_t *block)
{
	return openssl_run(raise_to_public_power, &(struct public_operation){ key, block });
}

struct generation {
	const struct algorithm *algorithm;
	uint8_t *private_key;
};

static bool export_numbers(const RSA *rsa, uint8_t *private_key, size_t half)
{
	const BIGNUM *numbers[RSA_NUMBERS] = { RSA_get0_p(rsa), RSA_get0_q(rsa), RSA_get0_dmp1(rsa),
					       RSA_get0_dmq1(rsa), RSA_get0_iqmp(rsa) };

	for (size_t i = 0; i < RSA_NUMBERS; i++)
		if (BN_bn2binpad(numbers[i], private_key + i * half, (int)half) < 0)
			return false;
	return true;
}

static int generate(const struct openssl *openssl, void *argument)
{
	const struct generation *call = argument;
	size_t size = call->algorithm->modulus_bytes;
	RSA *rsa = rsa_object_new(openssl);
	BIGNUM *e = BN_new();
	bool is_made = rsa && e && BN_set_word(e, ECCP_RSA_PUBLIC_EXPONENT) &&
		       RSA_generate_key_ex(rsa, (int)(8 * size), e, NULL) &&
		       export_numbers(rsa, call->private_key, size / 2);

	BN_free(e);
	RSA_free(rsa);
	return is_made ? ECCP_OK : ECCP_ERR_SOFTWARE;
}

int rsa_software_generate(const struct algorithm *algorithm, uint8_t *private_key)
{
	return openssl_run(generate, &(struct generation){ algorithm, private_key });
}
