/* SPDX-License-Identifier: BSD-3-Clause */

/* The device's arguments: a refusal is plain text, and what is accepted prints as it parses. */

#include <stdlib.h>
#include <string.h>

#include <rte_debug.h>

#include "fuzz.h"
#include "qdev_args.h"

#define TEXT_SIZE 4096

static void
print(const struct qdev_args *args, char text[TEXT_SIZE])
{
	FILE *file = fmemopen(text, TEXT_SIZE, "w");

	RTE_VERIFY(file != NULL);
	qdev_args_print(args, file);
	RTE_VERIFY(fclose(file) == 0);
}

int
LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char message[QDEV_ARGS_MESSAGE_SIZE] = "", first[TEXT_SIZE], second[TEXT_SIZE];
	char *text = strndup((const char *)data, size);
	struct qdev_args args;

	if (qdev_args_parse(&args, text, message) == 0) {
		print(&args, first);
		RTE_VERIFY(qdev_args_parse(&args, first, message) == 0);
		print(&args, second);
		RTE_VERIFY(strcmp(first, second) == 0);
	} else {
		RTE_VERIFY(strstr(message, "allowed") != NULL);
		for (const char *c = message; *c != '\0'; c++)
			RTE_VERIFY(*c >= ' ' && *c <= '~');
	}
	free(text);
	return 0;
}
