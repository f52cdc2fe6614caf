/* SPDX-License-Identifier: BSD-3-Clause */

/* The int8 softmax that ends a binary classifier: both results follow from one difference. */

#include <string.h>

#include "ops/layers/layers.h"
#include "ops/math/fixed_softmax.h"

struct two_classes_step {
	struct qnn_step step;
	const struct qnn_buffer *in, *out; /* Without an output, it writes the port. */
	int port;
	size_t nb_rows;			      /* Of one sample. */
	int8_t results[2 * UINT8_MAX + 1][2]; /* By the first value less the second, from -255. */
};

static inline void
look_up(const struct two_classes_step *self, const int8_t *in, void *out)
{
	memcpy(out, self->results[UINT8_MAX + in[0] - in[1]], 2);
}

static void
run_in_scratch(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct two_classes_step *self = (const void *)step;
	const int8_t *in = (const int8_t *)qnn_tile_at(tile, self->in);
	char *out = qnn_tile_at(tile, self->out);

	for (size_t i = 0, count = self->nb_rows * tile->nb_samples; i < count; i++)
		look_up(self, in + 2 * i, out + 2 * i);
}

static void
run_to_port(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct two_classes_step *self = (const void *)step;
	const int8_t *in = (const int8_t *)qnn_tile_at(tile, self->in);
	void *const *outputs = &tile->batch->outputs[self->port][tile->first];

	for (size_t i = 0, count = tile->nb_samples; i < count; i++)
		look_up(self, in + 2 * i, outputs[i]);
}

bool
qnn_two_classes_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *node = match->node;

	(void)builder;
	match->can_write_port = qnn_node_elements(node) == 2;
	return qnn_node_is_quantized(node) && node->shape.dim[node->shape.rank - 1] == 2;
}

/* A lookup takes about a third of the time of the exponentials, whose cost is their traffic. */
double
qnn_two_classes_cost(const struct qnn_builder *builder, const struct qnn_match *match)
{
	return qnn_cost_of_traffic(builder, match->node) / 3;
}

void
qnn_two_classes_pack(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct two_classes_step step = {
		.in = qnn_builder_read(builder, node->inputs[0]),
		.port = qnn_builder_output_port(builder, node),
		.nb_rows = qnn_node_elements(node) / 2,
	};
	int32_t exps[UINT8_MAX + 1];

	step.step.run = step.port >= 0 ? run_to_port : run_in_scratch;
	if (step.port < 0)
		step.out = qnn_builder_write(builder, node);
	qnn_fixed_softmax_table(node->arithmetic.fixed->multipliers[0], exps);
	for (int difference = -UINT8_MAX; difference <= UINT8_MAX; difference++) {
		const int8_t row[] = {(int8_t)(INT8_MIN + QNN_MAX(difference, 0)),
				      (int8_t)(INT8_MIN + QNN_MAX(-difference, 0))};

		qnn_fixed_softmax_row(exps, row, step.results[UINT8_MAX + difference], 2);
	}
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
