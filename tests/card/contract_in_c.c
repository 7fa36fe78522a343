/* The C form of the contract, for test_contract.py to compare with the Python one. */
#include "eccp_checksum.h"

void seal_request(struct eccp_header *request, __u32 sequence)
{
	eccp_seal_request(request, sequence);
}

void answer(struct eccp_header *completion, const struct eccp_header *request, __u16 status,
	    size_t length)
{
	eccp_answer(completion, request, status, length);
}

bool request_is_intact(const struct eccp_header *request)
{
	return eccp_request_is_intact(request);
}

bool completion_is_intact(const struct eccp_header *completion, const struct eccp_header *request)
{
	return eccp_completion_is_intact(completion, request);
}

bool portable_crc_agrees(__u32 crc, __u64 word)
{
	return eccp_crc_word_portable(crc, word) == eccp_crc_word(crc, word);
}

size_t completion_length(const struct eccp_header *request)
{
	return eccp_completion_length(request);
}

const struct eccp_field *field(__u8 op, __u16 algorithm, bool is_result, size_t index)
{
	const struct eccp_format *format = eccp_format_of(op, algorithm);
	const struct eccp_layout *layout = is_result ? &format->results : &format->operands;

	return index < layout->count ? &layout->fields[index] : NULL;
}
