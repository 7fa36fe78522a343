/* SPDX-License-Identifier: BSD-2-Clause */
/* Whether plain RSA keys go to the card. */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <strings.h>

#include <eccp.h>

static atomic_bool on_card;

__attribute__((constructor)) static void read_setting(void)
{
	const char *setting = secure_getenv("ECCP_PLAIN_RSA");

	if (!setting || !*setting || strcasecmp(setting, "cpu") == 0)
		return;
	on_card = strcasecmp(setting, "card") == 0;
	if (!on_card)
		eccp_log("ECCP_PLAIN_RSA is neither card nor cpu; taking it as cpu");
}

int eccp_plain_rsa_on_card(void)
{
	return on_card;
}

void eccp_set_plain_rsa_on_card(int on)
{
	on_card = on != 0;
}
