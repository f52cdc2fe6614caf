/* SPDX-License-Identifier: BSD-3-Clause */

/* CONVERT: a cast, a table of 8-bit values, or one of the conversions from and to float32. */

#include <errno.h>

#include "graph/fixed_point.h"
#include "ops/math/math.h"
#include "ops/nest.h"
#include "ops/quantized.h"
#include "qdev_io_converter.h"

struct convert_step {
	struct qnn_step step;
	const struct qnn_buffer *in, *out;
	size_t nb_elements; /* Of one sample. */
	struct qdev_io_converter converter;
};

static void
run_convert(const struct qnn_step *step, struct qnn_tile *tile)
{
	const struct convert_step *self = (const void *)step;

	qdev_io_converter_run_entered(&self->converter, qnn_tile_exact(tile, self->in),
				      qnn_tile_exact(tile, self->out),
				      self->nb_elements * tile->nb_samples);
}

/* The node describes the side that is not float32. */
static void
add_conversion(struct qnn_builder *builder, enum qdev_io_direction direction,
	       const struct qnn_node *node, const struct qnn_buffer *in,
	       const struct qnn_buffer *out)
{
	struct convert_step step = {
		{.run = run_convert}, in, out, .nb_elements = qnn_node_elements(node)};
	struct qdev_io_format format = {
		.type = node->type,
		.rounding = node->arithmetic.rounding,
		.scale = qnn_node_is_quantized(node) ? qnn_scale(node) : 1,
		.zero_point = qnn_node_is_quantized(node) ? qnn_zero_point(node) : 0,
	};

	if (qdev_io_converter_init(&step.converter, direction, &format, builder->isa) != 0)
		qnn_graph_fail(builder->graph, -ENOTSUP, "cannot convert %s with scale %g",
			       qdev_io_type_name(node->type), format.scale);
	qnn_builder_add_exact_step(builder, &step.step, sizeof(step));
}

static bool
is_quantized_byte(const struct qnn_node *node)
{
	return qnn_node_is_quantized(node) && qdev_io_type_size(node->type) == 1;
}

static void
add_requantize(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const struct qnn_limits from = qnn_type_limits(x->type), to = qnn_type_limits(node->type);
	const struct qnn_multiplier ratio =
		qnn_fixed_multiplier((double)qnn_scale(x) / qnn_scale(node));
	int8_t table[256];

	for (int32_t stored = (int32_t)from.min; stored <= from.max; stored++) {
		const int32_t value = stored - qnn_zero_point(x);

		if (node->arithmetic.is_fixed_point)
			table[(uint8_t)stored] = (int8_t)(int32_t)qnn_clamp(
				(double)qnn_fixed_apply(value, ratio) + qnn_zero_point(node),
				to.min, to.max);
		else
			table[(uint8_t)stored] = qnn_quantize(node, qnn_scale(x) * (float)value);
	}
	qnn_pack_lookup(builder, node, table);
}

static void
add_through_float32(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const struct qnn_buffer *in = qnn_builder_read(builder, x);
	const struct qnn_buffer *out = qnn_builder_write(builder, node);

	if (node->type == QDEV_IO_TYPE_FLOAT32) {
		add_conversion(builder, QDEV_IO_TO_FLOAT32, x, in, out);
		return;
	}
	if (x->type != QDEV_IO_TYPE_FLOAT32) {
		const struct qnn_buffer *floats =
			qnn_builder_temporary(builder, qnn_node_elements(x) * sizeof(float), 0);

		add_conversion(builder, QDEV_IO_TO_FLOAT32, x, in, floats);
		in = floats;
	}
	add_conversion(builder, QDEV_IO_FROM_FLOAT32, node, in, out);
}

/* Each unsigned type follows the signed one of its size. */
static enum qdev_io_type
signed_type(enum qdev_io_type type)
{
	return type - (qnn_type_limits(type).min == 0);
}

static qnn_plane_fn
cast_kernel(const struct qnn_builder *builder, enum qdev_io_type from, enum qdev_io_type to)
{
	if (qnn_type_is_integer(from) && qnn_type_is_integer(to)) {
		to = signed_type(to);
		from = from > to ? signed_type(from) : from;
	}
	return SIMD_TABLE(qnn_cast_kernels, builder->isa)->of[from][to];
}

/* A quantized number or a small float becomes a float32 first. */
static void
add_cast_through_float32(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const struct qnn_elementwise how = {0};
	struct qnn_buffer *floats =
		qnn_builder_temporary(builder, qnn_node_elements(x) * sizeof(float), 0);
	struct qnn_nest nest = {node->shape,
				.kernel = cast_kernel(builder, QDEV_IO_TYPE_FLOAT32, node->type),
				.params = &how, .params_size = sizeof(how)};

	add_conversion(builder, QDEV_IO_TO_FLOAT32, x, qnn_builder_read(builder, x), floats);
	nest.views[1] = qnn_view_broadcast(floats, &x->shape, sizeof(float), x->shape.rank);
	nest.views[0] = qnn_view_whole(qnn_builder_write(builder, node), node);
	qnn_nest_add(builder, &nest);
}

static void
add_cast(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];
	const struct qnn_elementwise how = {0};

	if (qnn_node_is_integer(x) && qnn_node_is_integer(node) &&
	    qnn_node_size(x) == qnn_node_size(node))
		qnn_builder_alias(builder, node, qnn_builder_view(builder, x));
	else if (qnn_node_is_integer(x) || x->type >= QDEV_IO_TYPE_FLOAT32)
		qnn_pack_map(
			builder, node,
			&(struct qnn_map){
				cast_kernel(builder, x->type, node->type), &how, sizeof(how), {x}});
	else
		add_cast_through_float32(builder, node);
}

void
qnn_pack_convert(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *x = node->inputs[0];

	/* Float32 would cut the digits of a wide integer on its way to float64. */
	if (qnn_node_is_integer(node) ||
	    (qnn_node_is_integer(x) &&
	     (node->type == QDEV_IO_TYPE_FLOAT64 ||
	      (node->type == QDEV_IO_TYPE_FLOAT32 && x->type == QDEV_IO_TYPE_INT32))))
		add_cast(builder, node);
	else if (is_quantized_byte(x) && is_quantized_byte(node))
		add_requantize(builder, node);
	else
		add_through_float32(builder, node);
}

static bool
is_float_binary(const struct qnn_node *node, enum qnn_binary kind)
{
	return node->op == QNN_OP_BINARY && node->binary == kind &&
	       node->type == QDEV_IO_TYPE_FLOAT32 && !node->range.is_set;
}

/* The cast of round(x / scale) + zero_point, where each sample may have its own parameters. */
bool
qnn_dynamic_quantize_applies(const struct qnn_builder *builder, struct qnn_match *match)
{
	const struct qnn_node *node = match->node, *sum = node->inputs[0];

	(void)builder;
	if (!qnn_node_is_integer(node) || node->type != QDEV_IO_TYPE_UINT8 ||
	    !is_float_binary(sum, QNN_BINARY_ADD))
		return false;

	const struct qnn_node *whole = sum->inputs[0];

	return whole->op == QNN_OP_UNARY && whole->unary.kind == QNN_UNARY_ROUND &&
	       !whole->range.is_set && whole != sum->inputs[1] &&
	       is_float_binary(whole->inputs[0], QNN_BINARY_DIV) &&
	       whole->inputs[0] != sum->inputs[1] && qnn_match_absorb(match, sum) &&
	       qnn_match_absorb(match, whole) && qnn_match_absorb(match, whole->inputs[0]);
}

void
qnn_pack_dynamic_quantize(struct qnn_builder *builder, const struct qnn_node *node)
{
	const struct qnn_node *sum = node->inputs[0], *quotient = sum->inputs[0]->inputs[0];
	const struct qnn_elementwise how = {0};

	qnn_pack_map(builder, node,
		     &(struct qnn_map){SIMD_TABLE(qnn_cast_kernels, builder->isa)->quantize_u8,
				       &how,
				       sizeof(how),
				       {quotient->inputs[0], quotient->inputs[1], sum->inputs[1]}});
}
