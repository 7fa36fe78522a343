/* SPDX-License-Identifier: BSD-2-Clause */
#include "findings.h"

#include <stdarg.h>
#include <stdio.h>

#include "failure.h"
#include "text.h"

void find(struct findings *findings, enum verdict verdict, const char *format, ...)
{
	va_list values;

	if (findings->count == MAX_FINDINGS)
		fail("there are more than %d findings", MAX_FINDINGS);

	struct finding *finding = &findings->list[findings->count++];

	*finding = (struct finding){ .verdict = verdict };
	va_start(values, format);
	vsnprintf(finding->text, sizeof(finding->text), format, values);
	va_end(values);
	make_printable(finding->text);
}

void advise(struct findings *findings, const char *format, ...)
{
	struct finding *finding = &findings->list[findings->count - 1];
	va_list values;

	va_start(values, format);
	vsnprintf(finding->remedy, sizeof(finding->remedy), format, values);
	va_end(values);
	make_printable(finding->remedy);
}
