/* SPDX-License-Identifier: BSD-2-Clause */
/* What slots, tokens and mechanisms there are. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "info.h"
#include "mechanisms/mechanism.h"
#include "state/session.h"

CK_RV C_GetSlotList(CK_BBOOL only_with_token, CK_SLOT_ID_PTR list, CK_ULONG_PTR count)
{
	CK_RV rv = module_enter();

	(void)only_with_token; /* an empty slot has a token that is not initialised */
	if (rv == CKR_OK && !list)
		rv = slots_scan();
	if (rv == CKR_OK)
		rv = info_make_room(list, count, slots()->count);
	for (size_t i = 0; rv == CKR_OK && list && i < slots()->count; i++)
		list[i] = slots()->entries[i].number;
	return module_leave(rv);
}

/* For calls that do not depend on the token. They need no lock afterwards. */
static CK_RV check_slot(CK_SLOT_ID slot, const void *output)
{
	CK_RV rv = module_enter();

	if (rv == CKR_OK && !table_find(slots(), slot))
		rv = CKR_SLOT_ID_INVALID;
	return module_leave(rv == CKR_OK && !output ? CKR_ARGUMENTS_BAD : rv);
}

CK_RV C_GetSlotInfo(CK_SLOT_ID slot, CK_SLOT_INFO_PTR info)
{
	char description[sizeof(info->slotDescription)];
	CK_RV rv = check_slot(slot, info);

	if (rv != CKR_OK)
		return rv;
	*info = (CK_SLOT_INFO){ .flags = CKF_TOKEN_PRESENT | CKF_HW_SLOT };
	snprintf(description, sizeof(description), "eccp slot %lu", slot);
	SET_TEXT(info->slotDescription, description);
	SET_TEXT(info->manufacturerID, MANUFACTURER);
	return CKR_OK;
}

static void describe_token(const struct token *token, CK_TOKEN_INFO *info)
{
	char serial[sizeof(info->serialNumber) + 1] = "";

	*info = (CK_TOKEN_INFO){
		.flags = CKF_RNG | CKF_LOGIN_REQUIRED,
		.ulMaxSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulSessionCount = token->sessions,
		.ulMaxRwSessionCount = CK_EFFECTIVELY_INFINITE,
		.ulRwSessionCount = token->writable_sessions,
		.ulMaxPinLen = MAX_PIN_SIZE,
		.ulMinPinLen = MIN_PIN_SIZE,
		.ulTotalPublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePublicMemory = CK_UNAVAILABLE_INFORMATION,
		.ulTotalPrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.ulFreePrivateMemory = CK_UNAVAILABLE_INFORMATION,
		.firmwareVersion = info_version(),
	};
	SET_TEXT(info->label, "");
	if (token_serial(token)) {
		info->flags |= CKF_TOKEN_INITIALIZED;
		memcpy(info->label, token->file.label, sizeof(info->label));
		snprintf(serial, sizeof(serial), "%016" PRIx64, token_serial(token));
	}
	if (pin_is_set(&token->file.sealed[CKU_USER]))
		info->flags |= CKF_USER_PIN_INITIALIZED;
	SET_TEXT(info->manufacturerID, MANUFACTURER);
	SET_TEXT(info->model, "eccp");
	SET_TEXT(info->serialNumber, serial);
	SET_TEXT(info->utcTime, "");
}

CK_RV C_GetTokenInfo(CK_SLOT_ID slot, CK_TOKEN_INFO_PTR info)
{
	struct token *token;
	CK_RV rv = slot_enter(slot, &token);

	if (rv == CKR_OK && !info)
		rv = CKR_ARGUMENTS_BAD;
	if (rv == CKR_OK)
		describe_token(token, info);
	return module_leave(rv);
}

CK_RV C_GetMechanismList(CK_SLOT_ID slot, CK_MECHANISM_TYPE_PTR list, CK_ULONG_PTR count)
{
	CK_RV rv = check_slot(slot, count);

	if (rv == CKR_OK)
		rv = info_make_room(list, count, MECHANISM_COUNT);
	for (size_t i = 0; rv == CKR_OK && list && i < MECHANISM_COUNT; i++)
		list[i] = MECHANISMS[i].type;
	return rv;
}

static bool uses_card(const struct mechanism *mechanism)
{
	if (mechanism->functions == CKF_GENERATE_KEY_PAIR)
		return !mechanism->key_types[0]->made_on_host;
	return mechanism->functions != CKF_DIGEST;
}

CK_RV C_GetMechanismInfo(CK_SLOT_ID slot, CK_MECHANISM_TYPE type, CK_MECHANISM_INFO_PTR info)
{
	const struct mechanism *mechanism = mechanism_find(type, ~(CK_FLAGS)0);
	CK_RV rv = check_slot(slot, info);

	if (rv != CKR_OK || !mechanism)
		return rv != CKR_OK ? rv : CKR_MECHANISM_INVALID;
	*info = (CK_MECHANISM_INFO){ .flags = mechanism->functions | (uses_card(mechanism) ? CKF_HW : 0) };
	for (size_t i = 0; i < ARRAY_SIZE(mechanism->key_types) && mechanism->key_types[i]; i++)
		mechanism->key_types[i]->add_to_info(info);
	return CKR_OK;
}
