/* SPDX-License-Identifier: BSD-2-Clause */
#include "host.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <openssl/err.h>
#include <openssl/evp.h>

#include "core/startup.h"
#include "provider.h"

/* Those of our own libcrypto. They stay NULL while only a private copy has loaded us. */
static const OSSL_DISPATCH *_Atomic upcalls;
static OSSL_FUNC_core_get_libctx_fn *_Atomic get_library;
static OSSL_FUNC_provider_name_fn *_Atomic name_of;
static OSSL_FUNC_provider_register_child_cb_fn *_Atomic subscribe;
static OSSL_FUNC_provider_deregister_child_cb_fn *_Atomic unsubscribe;

bool host_meet(const OSSL_DISPATCH *offered)
{
	if (!is_in_our_libcrypto(offered))
		return false;
	upcalls = offered;
	for (; offered->function_id; offered++) {
		if (offered->function_id == OSSL_FUNC_CORE_GET_LIBCTX)
			get_library = OSSL_FUNC_core_get_libctx(offered);
		else if (offered->function_id == OSSL_FUNC_PROVIDER_NAME)
			name_of = OSSL_FUNC_provider_name(offered);
		else if (offered->function_id == OSSL_FUNC_PROVIDER_REGISTER_CHILD_CB)
			subscribe = OSSL_FUNC_provider_register_child_cb(offered);
		else if (offered->function_id == OSSL_FUNC_PROVIDER_DEREGISTER_CHILD_CB)
			unsubscribe = OSSL_FUNC_provider_deregister_child_cb(offered);
	}
	return true;
}

struct survey {
	const OSSL_CORE_HANDLE *self;
	bool has_generator;
	char *properties; /* to free; NULL if they could not be read */
};

static int note_provider(const OSSL_CORE_HANDLE *provider, void *argument)
{
	struct survey *survey = argument;
	const char *name = name_of(provider);

	survey->has_generator |= provider != survey->self && strcmp(name, "base") != 0 &&
				 strcmp(name, "legacy") != 0;
	return 1;
}

static int note_properties(const char *properties, void *argument)
{
	struct survey *survey = argument;

	free(survey->properties);
	survey->properties = strdup(properties);
	return 1;
}

/* A new subscriber is told the present state. Before 3.5, nothing else gives the properties. */
static struct survey survey_host(const OSSL_CORE_HANDLE *handle)
{
	struct survey survey = { .self = handle };

	if (subscribe(handle, note_provider, note_provider, note_properties, &survey))
		unsubscribe(handle);
	return survey;
}

/*
 * A program's own query replaces a default property of the same name. That lets it choose
 * `?provider=tpm2` over us, but stunnel asks for `provider!=fips`, and means no choice by it.
 */
static const char *preference(void)
{
	bool is_stunnel = strncmp(program_invocation_short_name, "stunnel", strlen("stunnel")) == 0;

	return is_stunnel ? "?" CARD_PROPERTY : "?" PROVIDER_PROPERTY;
}

static bool choose_a_provider(const char *properties)
{
	return strstr(properties, "provider=") || strstr(properties, "fips=yes") ||
	       strstr(properties, CARD_PROPERTY);
}

void host_prefer(const OSSL_CORE_HANDLE *handle)
{
	char *present = survey_host(handle).properties;
	char *amended;

	/* One query cannot name `provider` twice, as it would after `provider!=legacy`. */
	if (present && !choose_a_provider(present) &&
	    asprintf(&amended, "%s%s%s", present, *present ? "," : "",
		     strstr(present, "provider") ? "?" CARD_PROPERTY : preference()) >= 0) {
		EVP_set_default_properties((OSSL_LIB_CTX *)get_library(handle), amended);
		free(amended);
	}
	free(present);
}

bool host_lacks_random_generator(const OSSL_CORE_HANDLE *handle)
{
	struct survey survey = survey_host(handle);

	free(survey.properties);
	return !survey.has_generator;
}

static void load_legacy(void)
{
	ERR_set_mark();
	OSSL_PROVIDER_load(stock.library, "legacy");
	ERR_pop_to_mark();
}

void host_share_legacy_hashes(const OSSL_CORE_HANDLE *handle)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (OSSL_PROVIDER_available((OSSL_LIB_CTX *)get_library(handle), "legacy"))
		pthread_once(&once, load_legacy);
}

/* It only carries the upcalls. */
static OSSL_LIB_CTX *bio_library;

static void make_bio_library(void)
{
	bio_library = OSSL_LIB_CTX_new_from_dispatch(NULL, upcalls);
}

BIO *host_open_bio(OSSL_CORE_BIO *bio)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (!upcalls)
		return NULL;
	pthread_once(&once, make_bio_library);
	return bio_library ? BIO_new_from_core_bio(bio_library, bio) : NULL;
}
