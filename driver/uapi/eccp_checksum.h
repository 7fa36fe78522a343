/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * End-to-end protection of records, for the kernel and for user space.
 *
 * A request's checksum is the CRC-32C of the whole record, with the tag and
 * the checksum read as zero. A completion's is the complement of that.
 * Records hold secrets, so no branch or table index depends on their bytes.
 *
 * Each pointer is to the header at the start of a whole record, whose length
 * the caller has checked. Only @request in the last two may be a lone header.
 */
#ifndef ECCP_CHECKSUM_H
#define ECCP_CHECKSUM_H

#include "eccp_formats.h"

#if defined(__KERNEL__) && defined(__x86_64__)
#include <asm/cpufeature.h>
#endif

static inline __u32 eccp_crc_word_portable(__u32 crc, __u64 word)
{
	__u64 remainder = word ^ crc;
	int bit;

	for (bit = 0; bit < 64; bit++)
		remainder = (remainder >> 1) ^ (ECCP_CRC_POLYNOMIAL & -(remainder & 1));
	return (__u32)remainder;
}

/* Neither instruction uses a vector register, so the kernel has none to save. */
static inline __u32 eccp_crc_word(__u32 crc, __u64 word)
{
#if defined(__x86_64__)
#ifdef __KERNEL__
	if (cpu_feature_enabled(X86_FEATURE_XMM4_2)) {
#else
	if (__builtin_cpu_supports("sse4.2")) {
#endif
		__u64 wide = crc;

		__asm__ __volatile__("crc32q %1, %0" : "+r"(wide) : "r"(word));
		return (__u32)wide;
	}
#elif defined(__aarch64__) && defined(__ARM_FEATURE_CRC32)
	__asm__("crc32cx %w0, %w0, %x1" : "+r"(crc) : "r"(word));
	return crc;
#endif
	return eccp_crc_word_portable(crc, word);
}

static inline __u64 eccp_record_word(const struct eccp_header *record, size_t offset)
{
	__le64 stored;

	__builtin_memcpy(&stored, (const __u8 *)record + offset, sizeof(stored));
	return __le64_to_cpu(stored);
}

/* The CRC before its final inversion. */
static inline __u32 eccp_record_remainder(const struct eccp_header *record)
{
	size_t length = __le16_to_cpu(record->length), at;
	__u32 crc = eccp_crc_word(~0U, eccp_record_word(record, 0));

	crc = eccp_crc_word(crc, 0); /* the tag */
	crc = eccp_crc_word(crc, eccp_record_word(record, offsetof(struct eccp_header, flags)));
	crc = eccp_crc_word(crc, __le32_to_cpu(record->sequence)); /* and the checksum */
	for (at = sizeof(*record); at < length; at += sizeof(__le64))
		crc = eccp_crc_word(crc, eccp_record_word(record, at));
	return crc;
}

static inline bool eccp_is_checksummed(const struct eccp_header *record)
{
	return (__le16_to_cpu(record->flags) & ECCP_FLAG_CHECKSUM) != 0;
}

/* A request with the flag clear and anything in these fields is malformed, and must stay so. */
static inline bool eccp_can_seal(const struct eccp_header *request)
{
	return !eccp_is_checksummed(request) && !request->sequence && !request->checksum;
}

/* Give each request in flight its own @sequence, or their completions could be exchanged. */
static inline void eccp_seal_request(struct eccp_header *request, __u32 sequence)
{
	request->flags |= __cpu_to_le16(ECCP_FLAG_CHECKSUM);
	request->sequence = __cpu_to_le32(sequence);
	request->checksum = __cpu_to_le32(~eccp_record_remainder(request));
}

/* The completion already has its flags and its request's sequence number. */
static inline void eccp_seal_completion(struct eccp_header *completion)
{
	completion->checksum = __cpu_to_le32(eccp_record_remainder(completion));
}

static inline void eccp_unseal(struct eccp_header *record)
{
	record->flags &= __cpu_to_le16((__u16)~ECCP_FLAG_CHECKSUM);
	record->sequence = 0;
	record->checksum = 0;
}

static inline bool eccp_request_is_intact(const struct eccp_header *request)
{
	return eccp_is_checksummed(request) &&
	       __le32_to_cpu(request->checksum) == ~eccp_record_remainder(request);
}

/* Whether @completion is undamaged, and answers the checksummed @request. */
static inline bool eccp_completion_is_intact(const struct eccp_header *completion,
					     const struct eccp_header *request)
{
	return eccp_is_checksummed(completion) && completion->op == request->op &&
	       completion->curve == request->curve && completion->sequence == request->sequence &&
	       __le32_to_cpu(completion->checksum) == eccp_record_remainder(completion);
}

/*
 * Writes the header of a completion that the host makes itself, whose other
 * bytes are in place. @completion may be the same record as @request.
 */
static inline void eccp_answer(struct eccp_header *completion, const struct eccp_header *request,
			       __u16 status, size_t length)
{
	const struct eccp_header asked = *request;

	__builtin_memset(completion, 0, sizeof(*completion));
	completion->version = ECCP_CONTRACT_VERSION;
	completion->op = asked.op;
	completion->curve = asked.curve;
	completion->length = __cpu_to_le16((__u16)length);
	completion->status = __cpu_to_le16(status);
	completion->tag = asked.tag;
	if (eccp_is_checksummed(&asked)) {
		completion->flags = __cpu_to_le16(ECCP_FLAG_CHECKSUM);
		completion->sequence = asked.sequence;
		eccp_seal_completion(completion);
	}
}

#endif
