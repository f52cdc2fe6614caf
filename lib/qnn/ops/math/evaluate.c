/* SPDX-License-Identifier: BSD-3-Clause */

/* Whatever gives plain integers: rare, small, and left to qnn_eval(). */

#include "graph/check.h"
#include "graph/eval.h"
#include "ops/math/math.h"

#define MAX_INPUTS 3
/* Plenty for labels and indices. Plain loops over more would be no service to a dataplane. */
#define QNN_MAX_INTEGER_ELEMENTS (1 << 24)

struct evaluate_step {
	struct qnn_step step;
	const struct qnn_node *node;
	const struct qnn_buffer *in[MAX_INPUTS], *out, *work;
};

static void
run_evaluate(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct evaluate_step *self = (const void *)step;
	const struct qnn_node *node = self->node;

	for (size_t sample = 0; sample < tile->nb_samples; sample++) {
		union qnn_value *values = (union qnn_value *)qnn_tile_at(tile, self->work);
		const void *inputs[MAX_INPUTS];

		for (uint32_t i = 0; i < node->nb_inputs; i++) {
			size_t count = qnn_node_elements(node->inputs[i]);

			qnn_values_load(node->inputs[i],
					qnn_tile_operand(tile, self->in[i]) +
						sample * self->in[i]->sample_size,
					0, count, values);
			inputs[i] = values;
			values += count;
		}
		qnn_eval(node, inputs, values);
		qnn_values_store(node, values, 0, qnn_node_elements(node),
				 qnn_tile_at(tile, self->out) + sample * self->out->sample_size);
	}
}

/* A cast does not care where samples end. */
static void
run_cast(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct evaluate_step *self = (const void *)step;
	const struct qnn_node *node = self->node;
	const size_t count = qnn_node_elements(node) * tile->nb_samples;
	union qnn_value *values = (union qnn_value *)qnn_tile_at(tile, self->work);

	qnn_values_load(node->inputs[0], qnn_tile_at(tile, self->in[0]), 0, count, values);
	qnn_values_cast(node->inputs[0], node, count, values);
	qnn_values_store(node, values, 0, count, qnn_tile_at(tile, self->out));
}

/* The graph goes away after the load. Lowering has left only per-tensor quantization. */
static struct qnn_node *
keep_node(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct {
		struct qnn_node node, *inputs[MAX_INPUTS];
		float scale;
		int32_t zero_point;
	} *kept = qnn_builder_alloc(builder, 1, sizeof(*kept));

	if (kept == NULL)
		return NULL;
	kept->node = *node;
	kept->node.name = NULL;
	kept->node.inputs = kept->inputs;
	if (qnn_node_is_quantized(node)) {
		kept->scale = node->quant.scale[0];
		kept->zero_point = node->quant.zero_point[0];
		kept->node.quant = (struct qnn_quant){1, 0, &kept->scale, &kept->zero_point};
	}
	return &kept->node;
}

void
qnn_pack_evaluate(struct qnn_builder *builder, const struct qnn_node *node)
{
	struct qnn_node *kept = keep_node(builder, node);
	struct evaluate_step step = {{.run = run_evaluate}, .node = kept};
	size_t nb_values = qnn_node_elements(node);

	if (kept == NULL || !QNN_SUPPORTED(builder->graph, nb_values <= QNN_MAX_INTEGER_ELEMENTS,
					   "gives %zu plain integers, past the limit of %d",
					   nb_values, QNN_MAX_INTEGER_ELEMENTS))
		return;
	for (uint32_t i = 0; i < node->nb_inputs; i++) {
		kept->inputs[i] = keep_node(builder, node->inputs[i]);
		step.in[i] = qnn_builder_read(builder, node->inputs[i]);
		nb_values += qnn_node_elements(node->inputs[i]);
	}
	if (node->op == QNN_OP_CONVERT) {
		step.step.run = run_cast;
		step.work = qnn_builder_temporary(
			builder, qnn_node_elements(node) * sizeof(union qnn_value), 0);
	} else {
		step.work = qnn_builder_temporary(builder, 0, nb_values * sizeof(union qnn_value));
	}
	step.out = qnn_builder_write(builder, node);
	qnn_builder_add_step(builder, &step.step, sizeof(step));
}
