/* SPDX-License-Identifier: BSD-3-Clause */

/* Loads and runs one model file for the fuzzers, and checks what qnn.h promises. */

#include "model.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>

#include "graph/value.h"
#include "odd_buffer.h"
#include "run.h"

#define NB_SAMPLES 3
/* A model that needs more is only loaded, which keeps the fuzzer's rate up. */
#define MAX_RUN_BYTES (1 << 20)

#define REQUIRE(condition) \
	do { \
		if (!(condition)) { \
			fprintf(stderr, "%s:%d: not true: %s\n", __FILE__, __LINE__, #condition); \
			abort(); \
		} \
	} while (0)

static void
require_printable(const char *text, size_t size)
{
	REQUIRE(strnlen(text, size) < size);
	for (; *text != '\0'; text++)
		REQUIRE(*text >= ' ' && *text <= '~');
}

static void
require_sound_ports(const struct qnn_port *ports, uint32_t count, bool has_shapes)
{
	REQUIRE(count <= QNN_MAX_IO);
	for (const struct qnn_port *port = ports; port < ports + count; port++) {
		require_printable(port->name, sizeof(port->name));
		REQUIRE((port->size > 0 || !has_shapes) && port->scale > 0);
		for (const struct qnn_port *other = ports; other < port; other++)
			REQUIRE(strcmp(other->name, port->name) != 0);
		REQUIRE(port->size == port->nb_elements * qdev_io_type_size(port->type));
	}
}

static void
require_sound_answer(int status, const struct qnn_signature *signature,
		     const struct qnn_error *error, bool can_run)
{
	if (status != 0) {
		REQUIRE(status == -EINVAL || status == -ENOTSUP);
		REQUIRE(error->text[0] != '\0');
		require_printable(error->text, sizeof(error->text));
		return;
	}
	require_printable(signature->name, sizeof(signature->name));
	require_sound_ports(signature->inputs, signature->nb_inputs, true);
	require_sound_ports(signature->outputs, signature->nb_outputs, can_run);
}

static bool
is_nan(enum qdev_io_type type, const uint8_t *bytes)
{
	union qnn_value value;

	qnn_values_load(&(struct qnn_node){.type = type}, bytes, 0, 1, &value);
	return !qnn_type_is_integer(type) && isnan(value.real);
}

/* Where two NaNs meet, the CPU keeps the bits of whichever operand the compiler has put first. */
static bool
are_same_outputs(const struct qnn_signature *signature, const uint8_t *a, const uint8_t *b)
{
	for (uint32_t t = 0; t < signature->nb_outputs; t++) {
		const struct qnn_port *port = &signature->outputs[t];
		size_t size = qdev_io_type_size(port->type);

		for (uint32_t i = 0; i < port->nb_elements; i++, a += size, b += size)
			if (memcmp(a, b, size) != 0 &&
			    !(is_nan(port->type, a) && is_nan(port->type, b)))
				return false;
	}
	return true;
}

/* The first and last samples are zeros, and the one between them is made of the file's bytes. */
static void
run(const struct qnn_model *model, const uint8_t *data, size_t size)
{
	const struct qnn_signature *signature = qnn_model_signature(model);
	size_t input_size = sample_size(signature->inputs, signature->nb_inputs);
	size_t output_size = sample_size(signature->outputs, signature->nb_outputs);

	if (input_size + output_size + qnn_model_scratch_size(model) > MAX_RUN_BYTES)
		return;

	uint8_t *zeros = memset(odd_buffer_new(input_size), 0, input_size);
	uint8_t *noise = odd_buffer_new(input_size);
	uint8_t *outputs = odd_buffer_new(NB_SAMPLES * output_size);
	const uint8_t *inputs[NB_SAMPLES] = {zeros, noise, zeros};
	uint64_t failed;

	for (size_t i = 0; i < input_size; i++)
		noise[i] = data[size - 1 - i % size];
	failed = run_samples(model, inputs, NB_SAMPLES, outputs, POISON);
	REQUIRE(failed >> NB_SAMPLES == 0 && (failed & 1) == failed >> 2);
	REQUIRE((failed & 1) || are_same_outputs(signature, outputs, outputs + 2 * output_size));
	odd_buffer_free(outputs);
	odd_buffer_free(noise);
	odd_buffer_free(zeros);
}

static void
load_and_run(const uint8_t *file, size_t size, const struct qnn_config *config)
{
	struct qnn_error error = {""};
	struct qnn_model *model;
	int status = qnn_model_load(file, size, config, &model, &error);

	require_sound_answer(status, status == 0 ? qnn_model_signature(model) : NULL, &error, true);
	if (status == 0) {
		run(model, file, size);
		qnn_model_free(model);
	}
}

/* The file chooses its own engine, so that a kept case fails again in the same way. */
static struct qnn_config
choose_config(const uint8_t *data, size_t size)
{
	static const struct qnn_dim dims[] = {{"T", 6}, {"1", 5}};
	size_t choice = 0;

	for (size_t i = 0; i < size; i++)
		choice += data[i];

	enum simd_isa isa = choice % (SIMD_ISA_COUNT + 1);
	bool precise = isa == SIMD_ISA_COUNT || !simd_isa_is_supported(isa);

	return (struct qnn_config){.isa = precise ? SIMD_ISA_GENERIC : isa,
				   .precise = precise,
				   .nb_dims = size % 2 == 0 ? 2 : 0,
				   .dims = dims};
}

void
fuzz_model(const uint8_t *data, size_t size)
{
	uint8_t *file = memcpy(odd_buffer_new(size), data, size);
	struct qnn_config config = choose_config(data, size);
	struct qnn_error error = {""};
	struct qnn_model *model;
	int status = qnn_model_inspect(file, size, &config, &model, &error);

	require_sound_answer(status, status == 0 ? qnn_model_signature(model) : NULL, &error,
			     false);
	qnn_model_free(model);
	load_and_run(file, size, &config);
	odd_buffer_free(file);
}
