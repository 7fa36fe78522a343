// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A kernel caller of ECDH, for the tests. It holds one transform while it is loaded.
 * Writing "COUNT FLAGS" to its parameter `burst` submits that many requests
 * without waiting for any, then waits for them all and fills in the others.
 */

#include <crypto/ecdh.h>
#include <crypto/kpp.h>
#include <linux/module.h>
#include <linux/scatterlist.h>

#define POINT_BYTES 48

static struct crypto_kpp *tfm;

static unsigned int accepted, backlogged, refused, promoted, failed;
module_param(accepted, uint, 0444);
module_param(backlogged, uint, 0444);
module_param(refused, uint, 0444);
module_param(promoted, uint, 0444);
module_param(failed, uint, 0444);

/* The public key, in hexadecimal. A request that gives another one has failed. */
static char point[2 * POINT_BYTES + 1];
module_param_string(point, point, sizeof(point), 0444);

static char driver[CRYPTO_MAX_ALG_NAME];
module_param_string(driver, driver, sizeof(driver), 0444);

/* Empty lets the driver generate one. */
static char key[POINT_BYTES / 2 + 1];
module_param_string(key, key, sizeof(key), 0444);

struct call {
	struct kpp_request *req;
	struct scatterlist output;
	struct completion done;
	int err;
	bool promoted;
	u8 point[POINT_BYTES];
};

static void call_ended(struct call *call, int err)
{
	if (err == -EINPROGRESS) {
		call->promoted = true;
		return;
	}
	call->err = err;
	complete(&call->done);
}

/* Since Linux 6.3, a callback gets its data and not the request. */
static void __maybe_unused callback_with_data(void *data, int err)
{
	call_ended(data, err);
}

static void __maybe_unused callback_with_request(struct crypto_async_request *req, int err)
{
	call_ended(req->data, err);
}

#define CALLBACK \
	__builtin_choose_expr(__same_type((crypto_completion_t)NULL, &callback_with_data), \
			      callback_with_data, callback_with_request)

static void call_start(struct call *call, u32 flags)
{
	int err;

	init_completion(&call->done);
	sg_init_one(&call->output, call->point, POINT_BYTES);
	kpp_request_set_callback(call->req, flags, CALLBACK, call);
	kpp_request_set_input(call->req, NULL, 0);
	kpp_request_set_output(call->req, &call->output, POINT_BYTES);
	err = crypto_kpp_generate_public_key(call->req);
	if (err == -EINPROGRESS)
		accepted++;
	else if (err == -EBUSY)
		backlogged++;
	else
		call_ended(call, err);
}

static void call_finish(struct call *call)
{
	char result[sizeof(point)];

	wait_for_completion(&call->done);
	promoted += call->promoted;
	if (call->err == -ENOSPC) {
		refused++;
		return;
	}
	snprintf(result, sizeof(result), "%*phN", POINT_BYTES, call->point);
	if (!point[0])
		strscpy(point, result, sizeof(point));
	failed += call->err || strcmp(point, result);
}

static int burst_set(const char *text, const struct kernel_param *param)
{
	unsigned int count, flags, started, i;
	struct call *calls;

	if (!tfm || sscanf(text, "%u %u", &count, &flags) != 2)
		return -EINVAL;
	calls = kcalloc(count, sizeof(*calls), GFP_KERNEL);
	if (!calls)
		return -ENOMEM;
	for (started = 0; started < count; started++) {
		calls[started].req = kpp_request_alloc(tfm, GFP_KERNEL);
		if (!calls[started].req)
			break;
	}

	accepted = 0;
	backlogged = 0;
	refused = 0;
	promoted = 0;
	failed = 0;
	point[0] = '\0';
	for (i = 0; i < started; i++)
		call_start(&calls[i], flags);
	for (i = 0; i < started; i++) {
		call_finish(&calls[i]);
		kpp_request_free(calls[i].req);
	}
	kfree(calls);
	return started == count ? 0 : -ENOMEM;
}

static const struct kernel_param_ops burst_ops = { .set = burst_set };
module_param_cb(burst, &burst_ops, NULL, 0200);

static int __init caller_init(void)
{
	const struct ecdh secret = { .key = key, .key_size = strlen(key) };
	unsigned int size = crypto_ecdh_key_len(&secret);
	char encoded[2 * sizeof(key)];
	int err;

	tfm = crypto_alloc_kpp("ecdh-nist-p192", 0, 0);
	if (IS_ERR(tfm))
		return PTR_ERR(tfm);
	strscpy(driver, crypto_tfm_alg_driver_name(crypto_kpp_tfm(tfm)), sizeof(driver));
	err = crypto_ecdh_encode_key(encoded, size, &secret) ?:
	      crypto_kpp_set_secret(tfm, encoded, size);
	if (err)
		crypto_free_kpp(tfm);
	return err;
}
module_init(caller_init);

static void __exit caller_exit(void)
{
	crypto_free_kpp(tfm);
}
module_exit(caller_exit);

MODULE_DESCRIPTION("Test caller of the kernel's ECDH");
MODULE_LICENSE("Dual BSD/GPL");
