/* SPDX-License-Identifier: BSD-3-Clause */

/* Runs samples through a model, with each tensor in a guarded buffer of its own. */

#include "run.h"

#include "odd_buffer.h"

size_t
sample_size(const struct qnn_port *ports, uint32_t count)
{
	size_t size = 0;

	for (uint32_t i = 0; i < count; i++)
		size += ports[i].size;
	return size;
}

static void
scatter(const struct qnn_signature *signature, struct qnn_batch *batch, uint32_t sample,
	const uint8_t *input)
{
	for (uint32_t t = 0; t < signature->nb_inputs; t++) {
		size_t size = signature->inputs[t].size;

		batch->inputs[t][sample] = memcpy(odd_buffer_new(size), input, size);
		input += size;
	}
	for (uint32_t t = 0; t < signature->nb_outputs; t++)
		batch->outputs[t][sample] = odd_buffer_new(signature->outputs[t].size);
}

static uint8_t *
gather(const struct qnn_signature *signature, struct qnn_batch *batch, uint32_t sample,
       uint8_t *output)
{
	for (uint32_t t = 0; t < signature->nb_inputs; t++)
		odd_buffer_free(batch->inputs[t][sample]);
	for (uint32_t t = 0; t < signature->nb_outputs; t++) {
		output = mempcpy(output, batch->outputs[t][sample], signature->outputs[t].size);
		odd_buffer_free(batch->outputs[t][sample]);
	}
	return output;
}

uint64_t
run_samples(const struct qnn_model *model, const uint8_t *const *inputs, uint32_t count,
	    uint8_t *outputs, uint8_t scratch_byte)
{
	const struct qnn_signature *signature = qnn_model_signature(model);
	static const void *input_rows[QNN_MAX_IO][QNN_MAX_BATCH];
	static void *output_rows[QNN_MAX_IO][QNN_MAX_BATCH];
	struct qnn_batch batch = {count, input_rows, output_rows};
	uint64_t failed;
	void *scratch;

	if (posix_memalign(&scratch, QNN_ALIGN, qnn_model_scratch_size(model)) != 0)
		abort();
	memset(scratch, scratch_byte, qnn_model_scratch_size(model));
	for (uint32_t s = 0; s < count; s++)
		scatter(signature, &batch, s, inputs[s]);
	failed = qnn_model_run(model, scratch, &batch);
	for (uint32_t s = 0; s < count; s++)
		outputs = gather(signature, &batch, s, outputs);
	free(scratch);
	return failed;
}
