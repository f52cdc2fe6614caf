/* SPDX-License-Identifier: BSD-3-Clause */

/* Chains random motifs into a graph, and tracks how far rounding may move each tensor. */

#include "random_graph.h"

#include <math.h>

#include "graph/value.h"
#include "random_motifs.h"

#define MAX_TRIES 24

/* Past this share of a tensor's size, its error bound would hide a fault. */
#define MAX_RELATIVE_ERROR 0.12

struct generator generator;

uint32_t
random_length(void)
{
	return 1 + random_below(PICK(uint32_t, 2, 5, 5, 9, 20, 70));
}

static struct qnn_shape
random_shape(void)
{
	struct qnn_shape shape = {.rank = PICK(uint32_t, 1, 2, 2, 3, 4, 4, 4, 4, 5)};

	do {
		for (uint32_t axis = 0; axis < shape.rank; axis++)
			shape.dim[axis] =
				axis == 0 && shape.rank > 1 && !one_in(4) ? 1 : random_length();
	} while (qnn_shape_span(&shape, 0, shape.rank) > MAX_ELEMENTS / 3);
	return shape;
}

struct qnn_quant
random_quant(enum qdev_io_type type, double size, uint32_t count, uint32_t axis)
{
	struct qnn_limits limits = qnn_type_limits(type);
	double half = (limits.max - limits.min + 1) / 2;
	float *scale = qnn_graph_alloc(graph, count, sizeof(*scale));
	int32_t *zero_point = qnn_graph_alloc(graph, count, sizeof(*zero_point));
	double spread = one_in(2) ? 0.3 : 0;

	for (uint32_t i = 0; i < count; i++) {
		scale[i] = (float)(qnn_clamp(size, 0.05, 3) * random_between(0.7, 1.3) / half);
		zero_point[i] =
			(int32_t)floor(limits.min + half * (1 + random_between(-spread, spread)));
	}
	return (struct qnn_quant){count, axis, scale, zero_point};
}

double
largest(const struct qnn_node *constant)
{
	double size = 0;

	for (size_t i = 0; i < qnn_node_elements(constant); i++)
		size = fmax(size, fabs(qnn_constant_real(constant, i)));
	return size;
}

struct tensor
stored(struct qnn_node *node, double size, double error)
{
	assert_built();
	if (qnn_node_is_integer(node))
		return (struct tensor){node, 1, 0};
	error += size * KERNEL_ERROR;
	if (node->type == FLOAT16 || node->type == QDEV_IO_TYPE_BFLOAT16)
		error += fmax(size, 1e-4) * (node->type == FLOAT16 ? 0x1p-10 : 0x1p-7);
	if (node->range.is_set)
		size = fmin(size, fmaxf(fabsf(node->range.min), fabsf(node->range.max)));
	if (qnn_node_is_quantized(node)) {
		struct qnn_limits limits = qnn_type_limits(node->type);
		double step = 0;

		for (uint32_t i = 0; i < node->quant.count; i++)
			step = fmax(step, node->quant.scale[i]);
		size = fmin(size + step, step * (limits.max - limits.min));
		error += step;
	}
	return (struct tensor){node, size, error};
}

struct tensor
converted(struct tensor x, enum qdev_io_type type, struct qnn_quant quant)
{
	return stored(convert(x.node, type, quant), x.size, x.error);
}

struct tensor
through_8_bits(struct tensor x)
{
	enum qdev_io_type type = one_in(3) ? UINT8 : INT8;

	return converted(converted(x, type, random_quant(type, x.size, 1, 0)), FLOAT32, PLAIN);
}

struct tensor
compute(struct qnn_node node, double size, double error)
{
	const struct qnn_node *x = node.inputs[0];
	bool takes_range = node.op == QNN_OP_DENSE || node.op == QNN_OP_CONV ||
			   node.op == QNN_OP_POOL || node.op == QNN_OP_BINARY ||
			   node.op == QNN_OP_SCALE;

	if (takes_range && one_in(4))
		node.range = PICK(struct qnn_range, RANGE(0, INFINITY), RANGE(0, 6), RANGE(-1, 1));
	if (qnn_node_is_quantized(x) && node.type == QDEV_IO_TYPE_UNKNOWN &&
	    !one_in(node.op == QNN_OP_POOL ? 1 + random_below(2) : 4)) {
		node.type = x->type;
		node.quant = random_quant(x->type, size, 1, 0);
	}

	struct tensor y = stored(qnn_graph_add(graph, &node), size, error);

	return generator.is_qdq && y.node->type == FLOAT32 && !one_in(4) ? through_8_bits(y) : y;
}

struct tensor
constant_like(const struct qnn_node *x, struct qnn_shape shape, double min, double max,
	      bool is_same)
{
	struct qnn_node *values = random_floats(shape, min, max);
	struct qnn_quant quant = x->quant;

	if (qnn_node_is_integer(x))
		values = BINARY(MUL, values, qnn_build_scalar(graph, 4));
	if (qnn_node_is_quantized(x) && !is_same)
		quant = random_quant(x->type, max, 1, 0);
	if (generator.is_qdq && x->type == FLOAT32 && !one_in(4))
		values = convert(values, INT8, random_quant(INT8, max, 1, 0));
	values = convert(values, x->type, quant);
	return (struct tensor){values, largest(values), 0};
}

struct tensor
new_input(enum qdev_io_type type, struct qnn_quant quant, struct qnn_shape shape)
{
	struct tensor x = {typed_input(type, quant, shape), 2.1, 0};

	return generator.is_qdq && type == FLOAT32 ? through_8_bits(x) : x;
}

struct tensor
operand_like(const struct qnn_node *x, struct qnn_shape shape, bool is_same)
{
	struct tensor earlier = generator.earlier[random_below(generator.nb_earlier)];

	if (qnn_shape_equal(&earlier.node->shape, &shape) && earlier.node->type == x->type &&
	    earlier.node->quant.count == x->quant.count &&
	    (!is_same || qnn_node_same_format(earlier.node, x)) && !one_in(3))
		return earlier;
	if (!one_in(3) || graph->signature.nb_inputs > 4)
		return constant_like(x, shape, -1.5, 1.5, is_same);
	return new_input(x->type,
			 qnn_node_is_quantized(x) && !is_same ? random_quant(x->type, 2, 1, 0) :
								x->quant,
			 shape);
}

struct qnn_shape
broadcastable(struct qnn_shape shape)
{
	struct qnn_shape result = {0};
	uint32_t kept = PICK(uint32_t, 0, UINT32_MAX, UINT32_MAX, 1u << (shape.rank - 1), 2,
			     random_below(32));

	for (uint32_t axis = 0; axis < shape.rank; axis++)
		if (result.rank > 0 || (kept >> axis & 1) != 0 || one_in(3))
			result.dim[result.rank++] = (kept >> axis & 1) != 0 ? shape.dim[axis] : 1;
	return result;
}

struct tensor
moved(struct tensor x, struct qnn_node *node)
{
	assert_built();
	return (struct tensor){node, x.size, x.error};
}

static const struct motif *
random_motif(void)
{
	static const struct motif *const families[] = {layer_motifs, math_motifs, move_motifs,
						       loop_motifs, tree_motifs};
	uint32_t total = 0;

	for (size_t family = 0; family < QNN_DIM(families); family++)
		for (const struct motif *motif = families[family]; motif->add != NULL; motif++)
			total += motif->weight;
	for (uint32_t left = random_below(total), family = 0;; family++)
		for (const struct motif *motif = families[family]; motif->add != NULL;
		     left -= motif++->weight)
			if (left < motif->weight)
				return motif;
}

static struct tensor
first_input(void)
{
	enum qdev_io_type type = PICK(int, FLOAT32, FLOAT32, FLOAT32, FLOAT32, INT8, INT8, INT8,
				      UINT8, FLOAT16, INT8 + random_below(QDEV_IO_TYPE_FLOAT64));
	bool is_quantized = type <= INT16 && !one_in(8);

	if (type >= QDEV_IO_TYPE_UINT64 && type < FLOAT16)
		type = INT64;
	generator.is_qdq =
		type == FLOAT32 && one_in(graph->signature.format == QNN_FORMAT_ONNX ? 2 : 10);
	return new_input(type, is_quantized ? random_quant(type, 2, 1, 0) : PLAIN, random_shape());
}

static void
mark_output(struct tensor y, double *tolerances)
{
	/* The exact result is rounded to the output's type as well. */
	tolerances[graph->signature.nb_outputs] =
		y.error > 0 ? stored(y.node, y.size, y.error).error : 0;
	qnn_graph_mark_output(graph, y.node, "y");
}

void
random_graph(uint64_t seed, double *tolerances)
{
	seed_random(seed);
	restart(one_in(3) ? QNN_FORMAT_TFLITE : QNN_FORMAT_ONNX, 1 << 20);

	uint32_t nb_motifs = 1 + random_below(MAX_MOTIFS);
	struct tensor x = first_input();

	generator.earlier[0] = x;
	generator.nb_earlier = 1;
	for (int i = 0; i < MAX_TRIES && generator.nb_earlier <= nb_motifs; i++) {
		const struct motif *motif = random_motif();

		if (qnn_node_is_integer(x.node) && !motif->takes_integers)
			continue;

		struct tensor y = motif->add(x);

		assert_built();
		if (y.node == NULL || qnn_node_elements(y.node) > MAX_ELEMENTS ||
		    y.error > MAX_RELATIVE_ERROR * fmin(y.size, 3))
			continue;
		if (one_in(12))
			mark_output(x, tolerances);
		x = generator.earlier[generator.nb_earlier++] = y;
	}
	mark_output(x, tolerances);
}
