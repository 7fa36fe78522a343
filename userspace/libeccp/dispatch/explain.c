/* SPDX-License-Identifier: BSD-2-Clause */
/* Why a card could not be used, in words. */
#include "explain.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include <eccp.h>

#include "cards.h"

const char *explain_channel_error(int error)
{
	switch (error) {
	case 0:
		return NULL;
	case EACCES:
		return "permission denied; for a device, join the group eccp "
		       "(usermod -aG eccp USER) and log in again";
	case ENODEV:
		return "the card was removed or has failed; see the kernel's log";
	case ECANCELED:
		return "the card was reset or removed, and dropped its requests";
	case ETIMEDOUT:
		return "the card is connected but makes no progress";
	case EPERM:
		return "access is forbidden, or another user has taken over the socket";
	case EAGAIN:
		return "the process may start no thread, or the simulator takes no connection";
	case EMFILE:
		return "the process has too many open files";
	case ENOTTY:
	case EPROTOTYPE:
		return "not an eccp card";
	case ECONNREFUSED:
		return "no simulator is serving this socket";
	case ECONNRESET:
	case EPIPE:
		return "the simulator closed the connection";
	case EPROTONOSUPPORT:
		return "it refuses checksums; load the driver and the bitstream of this release";
	case EBADF:
		return "the program closed the library's descriptor, and cannot open the card again";
	default:
		return strerrordesc_np(error);
	}
}

const char *eccp_card_trouble(size_t card)
{
	return explain_channel_error(card < eccp_card_count() ? cards_link(card)->error : ENXIO);
}

static void append(char *text, size_t size, const char *separator, const char *addition)
{
	size_t used = strlen(text);

	snprintf(text + used, size - used, "%s%s", separator, addition);
}

char *eccp_explain(int status, char *text, size_t size)
{
	const char *separator = ": ";

	if (!size)
		return text;
	snprintf(text, size, "%s", eccp_strerror(status));
	if (status != ECCP_ERR_NO_CARD && status != ECCP_ERR_CARD_GONE && status != ECCP_ERR_CORRUPTED)
		return text;
	if (cards_list_error())
		append(text, size, separator, cards_list_error());
	for (size_t card = 0; card < eccp_card_count(); card++) {
		const char *cause = eccp_card_trouble(card);

		if (cause) {
			append(text, size, separator, eccp_card_path(card));
			append(text, size, ": ", cause);
			separator = "; ";
		}
	}
	return text;
}
