/* SPDX-License-Identifier: BSD-2-Clause */
/* The native methods of eccp.jce.LibEccp. They keep no state, and hold no Java array. */
#include <eccp.h>
#include <string.h>

#include "eccp_jce_LibEccp.h"

#define NATIVE(type, name, ...)                                                               \
	JNIEXPORT type JNICALL Java_eccp_jce_LibEccp_##name(JNIEnv *env __attribute__((unused)), \
							    jclass owner __attribute__((unused)) \
							    __VA_OPT__(,) __VA_ARGS__)

#define JAVA(constant) eccp_jce_LibEccp_##constant
#define SAME_IN_JAVA(constant) _Static_assert(JAVA(constant) == ECCP_##constant, #constant)

SAME_IN_JAVA(OK);
SAME_IN_JAVA(ERR_BAD_SIGNATURE);
SAME_IN_JAVA(ERR_BAD_POINT);
SAME_IN_JAVA(ERR_NO_CARD);
SAME_IN_JAVA(CURVE_NONE);
SAME_IN_JAVA(CURVE_X25519);
SAME_IN_JAVA(CARD_SIMULATED);
SAME_IN_JAVA(OP_SIGN);
SAME_IN_JAVA(OP_VERIFY);
SAME_IN_JAVA(OP_KEYGEN);
SAME_IN_JAVA(OP_ECDH);
_Static_assert(JAVA(OP_SLOTS) * sizeof(jlong) == sizeof((struct eccp_usage){ 0 }.on_card), "slots");

/* ---- Between Java's types and C's ---- */

/* A copy on the stack, since the JVM would not wipe one of its own. */
struct operand {
	size_t size;
	uint8_t bytes[ECCP_MAX_VALUE_SIZE];
};

/* An array that is too long becomes empty, which no key or signature may be. */
static void copy_in(JNIEnv *env, jbyteArray array, struct operand *operand)
{
	jsize size = (*env)->GetArrayLength(env, array);

	operand->size = size <= ECCP_MAX_VALUE_SIZE ? (size_t)size : 0;
	(*env)->GetByteArrayRegion(env, array, 0, (jsize)operand->size, (jbyte *)operand->bytes);
}

/* Declares a copy of `array` that is wiped when it leaves scope. */
#define OPERAND(name, array)                                \
	struct operand name __attribute__((cleanup(wipe))); \
	copy_in(env, array, &(name))

static void wipe(struct operand *operand)
{
	eccp_wipe(operand, sizeof(*operand));
}

static jbyteArray to_bytes(JNIEnv *env, const void *bytes, size_t size)
{
	jbyteArray array = (*env)->NewByteArray(env, (jsize)size);

	if (array)
		(*env)->SetByteArrayRegion(env, array, 0, (jsize)size, bytes);
	return array;
}

static jbyteArray to_text(JNIEnv *env, const char *text)
{
	return text ? to_bytes(env, text, strlen(text)) : NULL;
}

static void put_counts(JNIEnv *env, jlongArray array, const uint64_t *counts)
{
	if (!(*env)->ExceptionCheck(env))
		(*env)->SetLongArrayRegion(env, array, 0, JAVA(OP_SLOTS), (const jlong *)counts);
}

static void *to_pointer(jlong address)
{
	return (void *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr): Java has no pointers
}

/* Throws if the allocation failed. */
static jlong to_address(JNIEnv *env, void *allocated)
{
	if (!allocated) {
		jclass error = (*env)->FindClass(env, "java/lang/OutOfMemoryError");

		if (error)
			(*env)->ThrowNew(env, error, "eccp: out of native memory");
	}
	return (intptr_t)allocated;
}

/* ---- Errors and curves ---- */

NATIVE(jbyteArray, explain, jint status)
{
	char text[1024];

	return to_text(env, eccp_explain(status, text, sizeof(text)));
}

NATIVE(jint, curveAt, jint index)
{
	return (jint)eccp_curve_at((size_t)index);
}

NATIVE(jbyteArray, curveName, jint curve)
{
	return to_text(env, eccp_curve_name((enum eccp_curve)curve));
}

NATIVE(jbyteArray, curveOpensslName, jint curve)
{
	return to_text(env, eccp_curve_openssl_name((enum eccp_curve)curve));
}

/* ---- Requests ---- */

NATIVE(jlong, newRequest)
{
	return to_address(env, eccp_request_new());
}

NATIVE(void, freeRequest, jlong request)
{
	eccp_request_free(to_pointer(request));
}

NATIVE(jint, prepareSign, jlong request, jint curve, jbyteArray key_array, jbyteArray digest_array)
{
	OPERAND(key, key_array);
	OPERAND(digest, digest_array);

	return eccp_prepare_sign(to_pointer(request), (enum eccp_curve)curve, key.bytes, key.size,
				 digest.bytes, digest.size);
}

NATIVE(jint, prepareVerify, jlong request, jint curve, jbyteArray key_array,
       jbyteArray digest_array, jbyteArray signature_array)
{
	OPERAND(key, key_array);
	OPERAND(digest, digest_array);
	OPERAND(signature, signature_array);

	return eccp_prepare_verify(to_pointer(request), (enum eccp_curve)curve, key.bytes, key.size,
				   digest.bytes, digest.size, signature.bytes, signature.size);
}

NATIVE(jint, preparePublicKey, jlong request, jint curve, jbyteArray key_array)
{
	OPERAND(key, key_array);

	return eccp_prepare_public_key(to_pointer(request), (enum eccp_curve)curve, key.bytes,
				       key.size);
}

NATIVE(jint, prepareEcdh, jlong request, jint curve, jbyteArray key_array, jbyteArray peer_array)
{
	OPERAND(key, key_array);
	OPERAND(peer, peer_array);

	return eccp_prepare_ecdh(to_pointer(request), (enum eccp_curve)curve, key.bytes, key.size,
				 peer.bytes, peer.size);
}

NATIVE(jint, status, jlong request)
{
	return eccp_request_status(to_pointer(request));
}

NATIVE(jbyteArray, result, jlong request)
{
	struct operand result __attribute__((cleanup(wipe))) = { .size = sizeof(result.bytes) };

	if (eccp_request_result(to_pointer(request), result.bytes, &result.size) != ECCP_OK)
		return NULL;
	return to_bytes(env, result.bytes, result.size);
}

/* ---- Queues ---- */

NATIVE(void, run, jlong address)
{
	struct eccp_request *request = to_pointer(address);
	struct eccp_queue *queue = eccp_queue_new();

	if (to_address(env, queue) && eccp_submit(queue, &request, 1) == ECCP_OK)
		eccp_reap(queue, &request, 1, -1);
	eccp_queue_free(queue);
}

NATIVE(jlong, newQueue)
{
	return to_address(env, eccp_queue_new());
}

NATIVE(jint, submit, jlong queue, jlong address)
{
	struct eccp_request *request = to_pointer(address);

	return eccp_submit(to_pointer(queue), &request, 1);
}

NATIVE(jint, reap, jlong queue, jlongArray array)
{
	struct eccp_request *requests[JAVA(REAP_BATCH)];
	jlong addresses[JAVA(REAP_BATCH)];
	int count = eccp_reap(to_pointer(queue), requests, JAVA(REAP_BATCH), -1);

	for (int i = 0; i < count; i++)
		addresses[i] = (intptr_t)requests[i];
	if (count > 0)
		(*env)->SetLongArrayRegion(env, array, 0, count, addresses);
	return count;
}

/* ---- Cards and counters ---- */

NATIVE(jint, cardCount)
{
	return (jint)eccp_card_count();
}

NATIVE(jbyteArray, cardPath, jint card)
{
	return to_text(env, eccp_card_path((size_t)card));
}

NATIVE(jbyteArray, cardTrouble, jint card)
{
	return to_text(env, eccp_card_trouble((size_t)card));
}

NATIVE(jint, describeCard, jint card, jlongArray array)
{
	struct eccp_card_description description = { .size = sizeof(description) };
	int status = eccp_card_describe((size_t)card, &description);
	jlong fields[JAVA(DESCRIPTION_SIZE)] = {
		[JAVA(DESCRIPTION_CURVES)] = (jlong)description.curves,
		[JAVA(DESCRIPTION_FLAGS)] = description.flags,
	};

	(*env)->SetLongArrayRegion(env, array, 0, JAVA(DESCRIPTION_SIZE), fields);
	return status;
}

NATIVE(jint, readCardCounters, jint card, jlongArray completed)
{
	struct eccp_card_counters counters = { .size = sizeof(counters) };
	int status = eccp_card_read_counters((size_t)card, &counters);

	put_counts(env, completed, counters.completed);
	return status;
}

NATIVE(jboolean, fallbackEnabled)
{
	return eccp_fallback_enabled() ? JNI_TRUE : JNI_FALSE;
}

NATIVE(void, readUsage, jlongArray on_card, jlongArray in_software)
{
	struct eccp_usage usage = { .size = sizeof(usage) };

	eccp_read_usage(0, &usage);
	put_counts(env, on_card, usage.on_card);
	put_counts(env, in_software, usage.in_software);
}
