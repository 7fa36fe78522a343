/* SPDX-License-Identifier: BSD-2-Clause */
/* What the library says in words: its version, its statuses and their causes. */
#include "text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>

#include "cards.h"

static const struct {
	int status;
	const char *text;
} messages[] = {
#include "eccp_messages.inc"
};

const char *eccp_version(void)
{
	return ECCP_VERSION;
}

const char *eccp_strerror(int status)
{
	for (size_t i = 0; i < sizeof(messages) / sizeof(messages[0]); i++)
		if (messages[i].status == status)
			return messages[i].text;
	return "unknown status";
}

const char *text_of_trouble(int error)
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
	case EBADF:
		return "the program closed the library's descriptor, and cannot open the card again";
	case EPROTO:
		return eccp_strerror(ECCP_ERR_PROTOCOL);
	default:
		return strerrordesc_np(error);
	}
}

const char *eccp_card_trouble(size_t card)
{
	return text_of_trouble(card < eccp_card_count() ? cards_channel(card)->trouble : ENXIO);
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
	if (status != ECCP_ERR_NO_CARD && status != ECCP_ERR_CARD_GONE)
		return text;
	if (cards_trouble())
		append(text, size, separator, cards_trouble());
	for (size_t card = 0; card < eccp_card_count(); card++) {
		const char *trouble = eccp_card_trouble(card);

		if (trouble) {
			append(text, size, separator, eccp_card_path(card));
			append(text, size, ": ", trouble);
			separator = "; ";
		}
	}
	return text;
}
