/* SPDX-License-Identifier: BSD-3-Clause */

/* Finds HTTP request targets and DNS query names in single packets. */

#include <ctype.h>
#include <string.h>

#include <rte_common.h>

#include "text.h"

#define DNS_PORT 53
#define DNS_HEADER_SIZE 12
#define DNS_FLAGS_OFFSET 2
#define DNS_NOT_A_QUERY 0xf8 /* The response bit and the opcode. */
#define DNS_QUESTIONS_OFFSET 4
#define DNS_MAX_LABEL 63
#define DNS_MAX_NAME 253
#define DNS_TCP_PREFIX_SIZE 2

const char *const text_kind_names[NB_TEXT_KINDS] = {"http", "dns"};

/* The size of the method and the space after it, or 0 if the data begins no request. */
static uint32_t
skip_method(const uint8_t *data, uint32_t size)
{
	static const char *const methods[] = {"GET ",	"POST ",    "PUT ",   "HEAD ",	 "DELETE ",
					      "PATCH ", "OPTIONS ", "TRACE ", "CONNECT "};

	for (unsigned int i = 0; i < RTE_DIM(methods); i++) {
		size_t length = strlen(methods[i]);

		if (size >= length && memcmp(data, methods[i], length) == 0)
			return length;
	}
	return 0;
}

static int
hex_value(uint8_t digit)
{
	return isdigit(digit) ? digit - '0' : tolower(digit) - 'a' + 10;
}

/*
 * The target is the rest of the line less the version, so a space in it hides nothing. A line that
 * goes on in the next packet is taken as far as it has come.
 */
static bool
find_target(const uint8_t *data, uint32_t size, struct text *text)
{
	static const char version[] = " HTTP/1.1";
	uint32_t at = skip_method(data, size), end = at;

	if (at == 0)
		return false;
	while (end < size && data[end] != '\r' && data[end] != '\n')
		end++;
	if (end - at >= strlen(version) &&
	    memcmp(data + end - strlen(version), version, strlen(version) - 1) == 0)
		end -= strlen(version);

	text->kind = TEXT_HTTP;
	for (text->size = 0; at < end && text->size < MAX_TEXT_SIZE; text->size++) {
		bool is_encoded = data[at] == '%' && end - at > 2 && isxdigit(data[at + 1]) &&
				  isxdigit(data[at + 2]);

		text->bytes[text->size] =
			is_encoded ? hex_value(data[at + 1]) * 16 + hex_value(data[at + 2]) :
				     data[at];
		at += is_encoded ? 3 : 1;
	}
	return text->size > 0;
}

/* The first question has no earlier name to point to, so a pointer in it is an error. */
static bool
find_name(const uint8_t *data, uint32_t size, struct text *text)
{
	uint32_t at = DNS_HEADER_SIZE;

	if (size <= DNS_HEADER_SIZE || (data[DNS_FLAGS_OFFSET] & DNS_NOT_A_QUERY) != 0 ||
	    (data[DNS_QUESTIONS_OFFSET] | data[DNS_QUESTIONS_OFFSET + 1]) == 0)
		return false;

	text->kind = TEXT_DNS;
	text->size = 0;
	for (uint32_t length; (length = data[at++]) != 0;) {
		if (text->size > 0)
			text->bytes[text->size++] = '.';
		/* The next label's length must be there too. */
		if (length > DNS_MAX_LABEL || length >= size - at ||
		    text->size + length > DNS_MAX_NAME)
			return false;
		while (length-- > 0)
			text->bytes[text->size++] = tolower(data[at++]);
	}
	return text->size > 0;
}

bool
text_find(const struct packet *packet, struct text *text)
{
	bool is_tcp = packet->key.protocol == IPPROTO_TCP;
	uint32_t prefix = is_tcp ? DNS_TCP_PREFIX_SIZE : 0;

	if (packet->key.ports[!packet->sender] == DNS_PORT && packet->captured_size > prefix &&
	    find_name(packet->payload + prefix, packet->captured_size - prefix, text))
		return true;
	return is_tcp && find_target(packet->payload, packet->captured_size, text);
}

void
text_print(FILE *file, const struct text *text)
{
	fputc('"', file);
	for (uint32_t i = 0; i < text->size; i++) {
		uint8_t byte = text->bytes[i];

		if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\')
			fputc(byte, file);
		else
			fprintf(file, "\\x%02x", byte);
	}
	fputc('"', file);
}
