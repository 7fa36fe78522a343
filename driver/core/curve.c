// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "core/curve.h"

#define ECCP_CURVE_ROW(symbol, id, name, openssl_name, bits, order_bits, order, ...) \
	[ECCP_##symbol] = { name, openssl_name, id, DIV_ROUND_UP(bits, 8), order_bits, \
			    (const u8 *)(order) },

const struct eccp_curve eccp_curves[] = { ECCP_FOR_EACH_CURVE(ECCP_CURVE_ROW) };

static const struct eccp_operand_counts {
	u8 numbers; /* operands of the curve's size */
	bool blinded;
} eccp_layouts[] = {
	[ECCP_RECORD_OP_SIGN] = { ECCP_SIGN_IN_BLIND, true },
	[ECCP_RECORD_OP_VERIFY] = { ECCP_VERIFY_IN_COUNT, false },
	[ECCP_RECORD_OP_KEYGEN] = { ECCP_KEYGEN_IN_BLIND, true },
	[ECCP_RECORD_OP_ECDH] = { ECCP_ECDH_IN_BLIND, true },
};

static size_t eccp_operand_offset(const struct eccp_curve *curve, unsigned int index)
{
	return ECCP_HEADER_BYTES + index * round_up(curve->bytes, ECCP_CHUNK_BYTES);
}

void eccp_record_init(union eccp_record *record, const struct eccp_curve *curve,
		      enum eccp_record_op op)
{
	const struct eccp_operand_counts *layout = &eccp_layouts[op];
	size_t used = eccp_operand_offset(curve, layout->numbers);

	if (layout->blinded)
		used += ECCP_CHUNK_BYTES;
	memset(record, 0, sizeof(*record));
	record->header.version = ECCP_CONTRACT_VERSION;
	record->header.op = op;
	record->header.curve = cpu_to_le16(curve->id);
	record->header.length = cpu_to_le16(round_up(used, ECCP_RECORD_ALIGN));
}

u8 *eccp_operand(union eccp_record *record, const struct eccp_curve *curve, unsigned int index)
{
	return record->bytes + eccp_operand_offset(curve, index + 1) - curve->bytes;
}

void eccp_record_blind(union eccp_record *record, const struct eccp_curve *curve)
{
	const struct eccp_operand_counts *layout = &eccp_layouts[record->header.op];

	if (layout->blinded)
		get_random_bytes(record->bytes + eccp_operand_offset(curve, layout->numbers),
				 ECCP_CHUNK_BYTES);
}
