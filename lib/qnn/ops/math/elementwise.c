/* SPDX-License-Identifier: BSD-3-Clause */

/* UNARY, BINARY and SCALE: picks the kernel for a node's kind and type, and its parameters. */

#include "graph/build.h"
#include "graph/eval.h"
#include "ops/math/binary_estimate.h"
#include "ops/math/math.h"
#include "ops/nest.h"
#include "ops/quantized.h"

static struct qnn_elementwise
parameters_of(const struct qnn_node *node)
{
	return (struct qnn_elementwise){
		.alpha = node->op == QNN_OP_UNARY ? node->unary.alpha : 0,
		.min = qnn_range_min(node),
		.max = qnn_range_max(node),
	};
}

void
qnn_pack_lookup(struct qnn_builder *builder, const struct qnn_node *node, const int8_t table[256])
{
	const struct qnn_quantized_kernels *kernels =
		SIMD_TABLE(qnn_quantized_kernels, builder->isa);
	const struct qnn_node *x = node->inputs[0];
	bool only_adds = true;

	for (int i = 0; i < 256; i++)
		only_adds &= (uint8_t)table[i] == (uint8_t)(table[0] + i);

	struct qnn_nest nest = {
		node->shape,
		.kernel = only_adds ? kernels->add_first_entry : kernels->lookup,
		.params = table,
		.params_size = 256,
		.is_exact = qnn_node_size(node) >= qnn_builder_vector_size(builder),
	};

	nest.views[1] = qnn_view_whole(qnn_builder_read(builder, x), x);
	nest.views[0] = qnn_view_whole(qnn_builder_write(builder, node), node);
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

/* Few functions have a range, so their kernels leave it to a second step. */
static void
add_clipped_function(struct qnn_builder *builder, const struct qnn_node *node,
		     const struct qnn_unary_kernels *kernels, const struct qnn_elementwise *how)
{
	struct qnn_nest nest = {node->shape, .kernel = kernels->of[node->unary.kind][node->type],
				.params = how, .params_size = sizeof(*how)};

	nest.views[1] = qnn_builder_read_rows(builder, node->inputs[0], node);
	nest.views[0] = qnn_view_whole(qnn_builder_write(builder, node), node);
	qnn_nest_add(builder, &nest);
	nest.views[1] = nest.views[0];
	nest.kernel = kernels->of[QNN_UNARY_CLIP][node->type];
	qnn_nest_add(builder, &nest);
}

void
qnn_pack_unary(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_unary_kernels *kernels = SIMD_TABLE(qnn_unary_kernels, builder->isa);
	const struct qnn_elementwise how = parameters_of(node);

	if (qnn_node_is_quantized(node))
		add_unary_s8(builder, node);
	else if (node->range.is_set && node->unary.kind != QNN_UNARY_CLIP)
		add_clipped_function(builder, node, kernels, &how);
	else
		qnn_pack_map(builder, node,
			     &(struct qnn_map){kernels->of[node->unary.kind][node->type],
					       &how,
					       sizeof(how),
					       {node->inputs[0]}});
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
	const struct qnn_quantized_kernels *kernels =
		SIMD_TABLE(qnn_quantized_kernels, builder->isa);

	if (fixed != NULL) {
		how.multiplier[0] = fixed->operands[0];
		how.multiplier[1] = fixed->operands[1];
		how.output_multiplier = fixed->multipliers[0];
	}
	qnn_binary_estimate(kernels, qnn_node_elements(node), &how);
	qnn_pack_map(builder, node,
		     &(struct qnn_map){how.kind == QNN_BINARY_MUL && fixed == NULL ?
					       kernels->multiply_in_floats :
					       kernels->binary_s8,
				       &how,
				       sizeof(how),
				       {a, b}});
}

static void
add_binary(struct qnn_builder *builder, const struct qnn_node *node, enum qnn_binary kind,
	   const struct qnn_node *a, const struct qnn_node *b)
{
	const struct qnn_elementwise how = parameters_of(node);
	qnn_plane_fn kernel = SIMD_TABLE(qnn_binary_kernels, builder->isa)->of[kind][a->type];

	if (kernel == NULL)
		kernel = SIMD_TABLE(qnn_divide_kernels, builder->isa)->of[kind][a->type];
	qnn_pack_map(builder, node, &(struct qnn_map){kernel, &how, sizeof(how), {a, b}});
}

/* Under one quantization, the larger real value is the larger integer. */
static bool
picks_stored_value(const struct qnn_node *node)
{
	return (node->binary == QNN_BINARY_MAX || node->binary == QNN_BINARY_MIN) &&
	       !node->range.is_set && qnn_node_same_format(node, node->inputs[0]) &&
	       qnn_node_same_format(node, node->inputs[1]);
}

void
qnn_pack_binary(struct qnn_builder *builder, const struct qnn_node *node)
{
	if (qnn_node_is_quantized(node) && !picks_stored_value(node))
		add_binary_s8(builder, node);
	else
		add_binary(builder, node, node->binary, node->inputs[0], node->inputs[1]);
}

void
qnn_pack_scale(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0], *scale = node->inputs[1];
	const struct qnn_elementwise how = parameters_of(node);

	if (node->nb_inputs == 2)
		add_binary(builder, node, QNN_BINARY_MUL, x, scale);
	else if (qnn_node_is_constant(scale) && qnn_node_elements(scale) == 1 &&
		 qnn_constant_real(scale, 0) == 1)
		add_binary(builder, node, QNN_BINARY_ADD, x, node->inputs[2]);
	else
		qnn_pack_map(
			builder, node,
			&(struct qnn_map){SIMD_TABLE(qnn_binary_kernels, builder->isa)->scale_f32,
					  &how,
					  sizeof(how),
					  {x, scale, node->inputs[2]}});
}
