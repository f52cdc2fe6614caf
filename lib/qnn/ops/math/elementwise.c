/* SPDX-License-Identifier: BSD-3-Clause */

/* UNARY, BINARY and SCALE. */

#include "graph/eval.h"
#include "ops/math/add_estimate.h"
#include "ops/math/math.h"
#include "ops/nest.h"
#include "ops/quantized.h"

static struct qnn_nest
start_nest(struct qnn_builder *builder, const struct qnn_node *node, qnn_plane_fn kernel,
	   const void *params, size_t params_size)
{
	struct qnn_nest nest = {node->shape, .kernel = kernel, .params = params,
				.params_size = params_size};

	/* The kernels of one operand take a single row. */
	if (node->nb_inputs == 1) {
		nest.views[1] =
			qnn_view_whole(qnn_builder_read(builder, node->inputs[0]), node->inputs[0]);
		nest.views[0] = qnn_view_whole(qnn_builder_write(builder, node), node);
		return nest;
	}
	for (uint32_t i = 0; i < node->nb_inputs; i++)
		nest.views[i + 1] = qnn_builder_read_rows(builder, node->inputs[i], node);
	nest.views[0] = qnn_builder_write_view(builder, node, qnn_builder_vector_size(builder));
	return nest;
}

static void
add_float(struct qnn_builder *builder, const struct qnn_node *node, qnn_plane_fn kernel,
	  struct qnn_elementwise how)
{
	struct qnn_nest nest = start_nest(builder, node, kernel, &how, sizeof(how));

	how.min = qnn_range_min(node);
	how.max = qnn_range_max(node);
	qnn_nest_add(builder, &nest);
}

void
qnn_pack_lookup(struct qnn_builder *builder, const struct qnn_node *node, const int8_t table[256])
{
	struct qnn_nest nest =
		start_nest(builder, node, SIMD_TABLE(qnn_elementwise_kernels, builder->isa)->lookup,
			   table, 256);

	qnn_nest_add(builder, &nest);
}

static void
add_unary_s8(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const struct qnn_s8_range range = qnn_s8_range(node);
	int8_t table[256];

	for (int32_t stored = INT8_MIN; stored <= INT8_MAX; stored++) {
		float real = qnn_scale(x) * (float)(stored - qnn_zero_point(x));
		int32_t result;

		if (node->arithmetic.fixed != NULL)
			result =
				node->arithmetic.fixed->table[stored - INT8_MIN] + range.zero_point;
		else
			result = qnn_quantize(node, (float)qnn_eval_unary(node->unary.kind,
									  node->unary.alpha, real));
		table[(uint8_t)stored] = (int8_t)QNN_MIN(QNN_MAX(result, range.min), range.max);
	}
	qnn_pack_lookup(builder, node, table);
}

void
qnn_pack_unary(struct qnn_builder *builder, const struct qnn_node *node)
{
	if (qnn_node_is_integer(node) ||
	    (!qnn_node_is_quantized(node) && node->unary.kind >= QNN_UNARY_SOFTPLUS))
		qnn_pack_evaluate(builder, node);
	else if (qnn_node_is_quantized(node))
		add_unary_s8(builder, node);
	else
		add_float(builder, node,
			  SIMD_TABLE(qnn_elementwise_kernels, builder->isa)->unary_f32,
			  (struct qnn_elementwise){.unary = node->unary.kind,
						   .alpha = node->unary.alpha});
}

static void
add_binary_s8(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *a = node->inputs[0], *b = node->inputs[1];
	const struct qnn_fixed_point *fixed = node->arithmetic.fixed;
	struct qnn_binary_s8 how = {
		.kind = node->binary,
		.is_fixed_point = fixed != NULL,
		.zero_point = {qnn_zero_point(a), qnn_zero_point(b)},
		.scale = {qnn_scale(a), qnn_scale(b)},
		.output_scale = qnn_scale(node),
		.range = qnn_s8_range(node),
	};
	struct qnn_nest nest = start_nest(
		builder, node, SIMD_TABLE(qnn_elementwise_kernels, builder->isa)->binary_s8, &how,
		sizeof(how));

	if (fixed != NULL) {
		how.multiplier[0] = fixed->operands[0];
		how.multiplier[1] = fixed->operands[1];
		how.output_multiplier = fixed->multipliers[0];
	}
	if (how.kind == QNN_BINARY_ADD || how.kind == QNN_BINARY_SUB)
		qnn_add_estimate(SIMD_TABLE(qnn_elementwise_kernels, builder->isa),
				 qnn_node_elements(node), &how);
	qnn_nest_add(builder, &nest);
}

void
qnn_pack_binary(struct qnn_builder *builder, const struct qnn_node *node)
{
	if (qnn_node_is_integer(node) || node->binary >= QNN_BINARY_POWER)
		qnn_pack_evaluate(builder, node);
	else if (qnn_node_is_quantized(node))
		add_binary_s8(builder, node);
	else
		add_float(builder, node,
			  SIMD_TABLE(qnn_elementwise_kernels, builder->isa)->binary_f32,
			  (struct qnn_elementwise){.binary = node->binary});
}

void
qnn_pack_scale(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_elementwise_kernels *kernels =
		SIMD_TABLE(qnn_elementwise_kernels, builder->isa);

	add_float(builder, node, node->nb_inputs == 3 ? kernels->scale_f32 : kernels->binary_f32,
		  (struct qnn_elementwise){.binary = QNN_BINARY_MUL});
}
