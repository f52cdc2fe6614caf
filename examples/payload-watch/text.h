/* SPDX-License-Identifier: BSD-3-Clause */

/* The text that a model judges: an HTTP request's target, or the name in a DNS query. */

#ifndef EXAMPLES_TEXT_H
#define EXAMPLES_TEXT_H

#include "packet.h"

/* Longer texts are cut here. */
#define MAX_TEXT_SIZE 2048

enum text_kind {
	TEXT_HTTP,
	TEXT_DNS,
	NB_TEXT_KINDS,
};

/* Bytes from a packet: any values, and no terminator. */
struct text {
	enum text_kind kind;
	uint32_t size;
	uint8_t bytes[MAX_TEXT_SIZE];
};

extern const char *const text_kind_names[NB_TEXT_KINDS];

/* Returns whether the packet has one. Targets are percent-decoded, and names put in lower case. */
bool text_find(const struct packet *packet, struct text *text);

/* Prints it between quotes, with \xNN for every byte that is not plain printable ASCII. */
void text_print(FILE *file, const struct text *text);

#endif /* EXAMPLES_TEXT_H */
