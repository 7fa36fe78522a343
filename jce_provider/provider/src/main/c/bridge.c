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
SAME_IN_JAVA(ERR_RSA_INPUT);
SAME_IN_JAVA(CURVE_NONE);
SAME_IN_JAVA(CARD_SIMULATED);
SAME_IN_JAVA(OP_LIMIT);

#define MAX_INPUTS 4
#define RSA_NUMBERS (sizeof(struct eccp_rsa_numbers) / sizeof(struct eccp_bytes))

/* The widest is an RSA modulus, with the sign byte of a BigInteger. */
#define MAX_VALUE_SIZE (ECCP_MAX_RSA_SIZE + 1)

/* ---- Between Java's types and C's ---- */

/* A key or a result, on the stack, since the JVM would not wipe a copy of its own. */
struct value {
	size_t size;
	uint8_t bytes[MAX_VALUE_SIZE];
};

static void wipe(struct value *value)
{
	eccp_wipe(value, sizeof(*value));
}

/* Returns the copy, or NULL for null. An array that does not fit gives ECCP_ERR_TOO_LONG. */
static const uint8_t *copy_in(JNIEnv *env, jbyteArray array, struct value *value, int *status)
{
	jsize size = array ? (*env)->GetArrayLength(env, array) : 0;

	value->size = (size_t)size;
	if (size > MAX_VALUE_SIZE)
		*status = ECCP_ERR_TOO_LONG;
	if (!array || *status != ECCP_OK)
		return NULL;
	(*env)->GetByteArrayRegion(env, array, 0, size, (jbyte *)value->bytes);
	return value->bytes;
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

static void put_longs(JNIEnv *env, jlongArray array, const uint64_t *values, jsize count)
{
	if (!(*env)->ExceptionCheck(env))
		(*env)->SetLongArrayRegion(env, array, 0, count, (const jlong *)values);
}

static void throw_new(JNIEnv *env, const char *class_name, const char *message)
{
	jclass class = (*env)->FindClass(env, class_name);

	if (class)
		(*env)->ThrowNew(env, class, message);
}

static void *to_pointer(jlong address)
{
	return (void *)(intptr_t)address; // NOLINT(performance-no-int-to-ptr): Java has no pointers
}

/* Throws if the allocation failed. */
static jlong to_address(JNIEnv *env, void *allocated)
{
	if (!allocated)
		throw_new(env, "java/lang/OutOfMemoryError", "eccp: out of native memory");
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

/* ---- Keys ---- */

NATIVE(jlong, newKey, jint curve, jbyteArray private_array, jbyteArray public_array)
{
	struct value private_key;
	struct value public_key;
	struct eccp_key *key = NULL;
	int status = ECCP_OK;
	const uint8_t *private_bytes = copy_in(env, private_array, &private_key, &status);
	const uint8_t *public_bytes = copy_in(env, public_array, &public_key, &status);

	if (status == ECCP_OK)
		status = eccp_key_new(&key, (enum eccp_curve)curve, private_bytes, private_key.size,
				      public_bytes, public_key.size);
	if (private_bytes)
		wipe(&private_key);
	if (status != ECCP_OK)
		throw_new(env, "java/security/ProviderException", eccp_strerror(status));
	return (intptr_t)key;
}

NATIVE(jlong, newRsaKey, jobjectArray arrays)
{
	struct value values[RSA_NUMBERS];
	struct eccp_bytes each[RSA_NUMBERS];
	struct eccp_key *key = NULL;
	int status = ECCP_OK;

	for (size_t i = 0; i < RSA_NUMBERS; i++) {
		jbyteArray array = (*env)->GetObjectArrayElement(env, arrays, (jsize)i);

		each[i].data = copy_in(env, array, &values[i], &status);
		each[i].size = values[i].size;
	}
	if (status == ECCP_OK) {
		struct eccp_rsa_numbers numbers = { each[0], each[1], each[2], each[3],
						    each[4], each[5], each[6] };

		status = eccp_key_new_rsa(&key, &numbers);
	}
	eccp_wipe(values, sizeof(values));
	if (status != ECCP_OK)
		throw_new(env, "java/security/InvalidKeyException", eccp_strerror(status));
	return (intptr_t)key;
}

NATIVE(jboolean, plainRsaOnCard)
{
	return eccp_plain_rsa_on_card() ? JNI_TRUE : JNI_FALSE;
}

NATIVE(void, setPlainRsaOnCard, jboolean on)
{
	eccp_set_plain_rsa_on_card(on);
}

/* A blob is encrypted, so the JVM may make the copy. */
NATIVE(jlong, newWrappedKey, jbyteArray array)
{
	size_t size = (size_t)(*env)->GetArrayLength(env, array);
	jbyte *blob = (*env)->GetByteArrayElements(env, array, NULL);
	struct eccp_key *key = NULL;
	int status;

	if (!blob)
		return 0;
	status = eccp_key_new_wrapped(&key, (const uint8_t *)blob, size);
	(*env)->ReleaseByteArrayElements(env, array, blob, JNI_ABORT);
	if (status != ECCP_OK)
		throw_new(env, "java/security/InvalidKeyException", eccp_strerror(status));
	return (intptr_t)key;
}

NATIVE(jint, generateWrappedKey, jint curve, jobjectArray result)
{
	uint8_t blob[ECCP_MAX_BLOB_SIZE];
	size_t size = sizeof(blob);
	int status = eccp_generate_wrapped_key((enum eccp_curve)curve, 0, blob, &size);
	jbyteArray array = status == ECCP_OK ? to_bytes(env, blob, size) : NULL;

	if (array)
		(*env)->SetObjectArrayElement(env, result, 0, array);
	return status;
}

NATIVE(void, freeKey, jlong key)
{
	eccp_key_free(to_pointer(key));
}

NATIVE(jint, keyCurve, jlong key)
{
	return (jint)eccp_key_curve(to_pointer(key));
}

NATIVE(jbyteArray, keyPublic, jlong key)
{
	struct value public_key = { .size = sizeof(public_key.bytes) };

	if (eccp_key_public(to_pointer(key), public_key.bytes, &public_key.size) != ECCP_OK)
		return NULL;
	return to_bytes(env, public_key.bytes, public_key.size);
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

/* The inputs are public, so the JVM may make the copies. */
NATIVE(jint, prepare, jlong request, jint op, jlong key, jobjectArray input_arrays)
{
	jbyteArray arrays[MAX_INPUTS];
	jbyte *elements[MAX_INPUTS];
	struct eccp_bytes inputs[MAX_INPUTS];
	jsize count = (*env)->GetArrayLength(env, input_arrays);
	jsize held = 0;
	int status = ECCP_ERR_NO_MEMORY;

	if (count > MAX_INPUTS)
		return ECCP_ERR_INVALID;
	for (; held < count; held++) {
		arrays[held] = (*env)->GetObjectArrayElement(env, input_arrays, held);
		inputs[held].size = (size_t)(*env)->GetArrayLength(env, arrays[held]);
		elements[held] = (*env)->GetByteArrayElements(env, arrays[held], NULL);
		inputs[held].data = (const uint8_t *)elements[held];
		if (!elements[held])
			break;
	}
	if (held == count)
		status = eccp_prepare(to_pointer(request), (enum eccp_op)op, to_pointer(key),
				      inputs, (size_t)count);
	for (jsize i = 0; i < held; i++)
		(*env)->ReleaseByteArrayElements(env, arrays[i], elements[i], JNI_ABORT);
	return status;
}

NATIVE(jint, run, jlong request)
{
	return eccp_run(to_pointer(request));
}

NATIVE(jint, status, jlong request)
{
	return eccp_request_status(to_pointer(request));
}

NATIVE(jbyteArray, result, jlong request)
{
	struct value result __attribute__((cleanup(wipe))) = { .size = sizeof(result.bytes) };

	if (eccp_request_result(to_pointer(request), result.bytes, &result.size) != ECCP_OK)
		return NULL;
	return to_bytes(env, result.bytes, result.size);
}

/* The padded block stays out of Java, whose arithmetic would show its leading zeros in time. */
static jbyteArray unpad_oaep(JNIEnv *env, const struct eccp_request *request, const char *hash,
			     const char *mgf1_hash, struct eccp_bytes label)
{
	struct value block __attribute__((cleanup(wipe))) = { .size = sizeof(block.bytes) };
	struct value message __attribute__((cleanup(wipe))) = { .size = sizeof(message.bytes) };
	int status = eccp_request_result(request, block.bytes, &block.size);

	if (status == ECCP_OK)
		status = eccp_rsa_unpad_oaep(hash, mgf1_hash, label,
					     (struct eccp_bytes){ block.bytes, block.size },
					     message.bytes, &message.size);
	return status == ECCP_OK ? to_bytes(env, message.bytes, message.size) : NULL;
}

NATIVE(jbyteArray, oaepResult, jlong request, jstring hash_string, jstring mgf1_string,
       jbyteArray label_array)
{
	size_t label_size = (size_t)(*env)->GetArrayLength(env, label_array);
	const char *hash = (*env)->GetStringUTFChars(env, hash_string, NULL);
	const char *mgf1_hash = hash ? (*env)->GetStringUTFChars(env, mgf1_string, NULL) : NULL;
	jbyte *label = mgf1_hash ? (*env)->GetByteArrayElements(env, label_array, NULL) : NULL;
	jbyteArray message = NULL;

	if (label) {
		message = unpad_oaep(env, to_pointer(request), hash, mgf1_hash,
				     (struct eccp_bytes){ (const uint8_t *)label, label_size });
		(*env)->ReleaseByteArrayElements(env, label_array, label, JNI_ABORT);
	}
	if (mgf1_hash)
		(*env)->ReleaseStringUTFChars(env, mgf1_string, mgf1_hash);
	if (hash)
		(*env)->ReleaseStringUTFChars(env, hash_string, hash);
	return message;
}

/* ---- Queues ---- */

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
	uint64_t fields[JAVA(DESCRIPTION_SIZE)] = {
		[JAVA(DESCRIPTION_CURVES)] = description.curves,
		[JAVA(DESCRIPTION_FLAGS)] = description.flags,
	};

	put_longs(env, array, fields, JAVA(DESCRIPTION_SIZE));
	return status;
}

NATIVE(jint, readCardCounters, jint card, jlongArray completed, jlongArray array)
{
	struct eccp_card_counters counters = { .size = sizeof(counters) };
	int status = eccp_card_read_counters((size_t)card, &counters);
	uint64_t errors[JAVA(ERRORS_SIZE)] = {
		[JAVA(ERRORS_CORRUPTED)] = counters.corrupted,
		[JAVA(ERRORS_CHECKSUM)] = counters.checksum_errors,
	};

	put_longs(env, completed, counters.completed, ECCP_OP_LIMIT);
	put_longs(env, array, errors, JAVA(ERRORS_SIZE));
	return status;
}

NATIVE(jboolean, fallbackEnabled)
{
	return eccp_fallback_enabled() ? JNI_TRUE : JNI_FALSE;
}

NATIVE(jlong, readUsage, jlongArray on_card, jlongArray in_software)
{
	struct eccp_usage usage = { .size = sizeof(usage) };

	eccp_read_usage(0, &usage);
	put_longs(env, on_card, usage.on_card, ECCP_OP_LIMIT);
	put_longs(env, in_software, usage.in_software, ECCP_OP_LIMIT);
	return (jlong)usage.checksum_errors;
}
