/* SPDX-License-Identifier: BSD-3-Clause */

/* Damages a sound model in every place, which must never do more than get it refused. */

#include <errno.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

#include <cmocka.h>

#include "model.h"
#include "odd_buffer.h"
#include "qnn.h"

static uint8_t sound[8192];
static size_t sound_size;

static int
load(const uint8_t *bytes, size_t size, struct qnn_error *error)
{
	uint8_t *file = memcpy(odd_buffer_new(size), bytes, size);
	struct qnn_model *model;
	int status = qnn_model_load(file, size, &(struct qnn_config){0}, &model, error);

	if (status == 0)
		qnn_model_free(model);
	odd_buffer_free(file);
	return status;
}

static void
test_sound_file_loads(void **state)
{
	struct qnn_error error;

	(void)state;
	assert_int_equal(load(sound, sound_size, &error), 0);
}

static void
test_every_shorter_file_is_invalid(void **state)
{
	struct qnn_error error;

	(void)state;
	for (size_t size = 0; size < sound_size; size++)
		if (load(sound, size, &error) != -EINVAL)
			fail_msg("the first %zu bytes are not refused as invalid", size);
}

/* Offsets, lengths, indices and dimensions are all aligned words. */
static void
test_any_word_may_be_wrong(void **state)
{
	static const uint32_t words[] = {0, 1, INT32_MAX, UINT32_MAX};
	uint8_t file[sizeof(sound)];

	(void)state;
	for (size_t at = 0; at + sizeof(words[0]) <= sound_size; at += sizeof(words[0])) {
		for (size_t i = 0; i < sizeof(words) / sizeof(words[0]); i++) {
			memcpy(file, sound, sound_size);
			memcpy(file + at, &words[i], sizeof(words[i]));
			fuzz_model(file, sound_size);
		}
	}
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(test_sound_file_loads),
		cmocka_unit_test(test_every_shorter_file_is_invalid),
		cmocka_unit_test(test_any_word_may_be_wrong),
	};
	FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;

	if (file == NULL)
		return EXIT_FAILURE;
	sound_size = fread(sound, 1, sizeof(sound), file);
	fclose(file);
	return cmocka_run_group_tests(tests, NULL, NULL);
}
