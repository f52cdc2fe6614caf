/* SPDX-License-Identifier: BSD-3-Clause */

/* Attention: softmax(Q * K' * scale + mask) * V, for each head. */

#include <inttypes.h>
#include <math.h>

#include "graph/check.h"
#include "onnx/operator.h"

enum {
	INPUT_QUERIES,
	INPUT_KEYS,
	INPUT_VALUES,
	INPUT_MASK,
	INPUT_PAST_KEYS,
	INPUT_PAST_VALUES,
	INPUT_NB_KEYS,
	OUTPUT_SCORES = 3,
};

/* The axes of all three operands, once their heads are apart. */
enum {
	AXIS_BATCH,
	AXIS_HEAD,
	AXIS_STEP,
	AXIS_FEATURE
};

/* The scores on their way to the softmax, numbered as "qk_matmul_output_mode" does. */
enum stage {
	STAGE_PRODUCT,
	STAGE_CAPPED,
	STAGE_MASKED,
	STAGE_SOFTMAX,
	NB_STAGES
};

static struct qnn_node *
split_heads(const struct onnx_call *call, uint32_t input, const char *count_name)
{
	struct qnn_node *x = call->inputs[input];
	int64_t nb_heads = qnn_onnx_int(call, count_name, 0);
	struct qnn_graph *graph = call->graph;

	if (x->shape.rank == 4)
		return x;
	if (!QNN_VALID(graph, x->shape.rank == 3 && nb_heads > 0,
		       "input %u needs rank 4, or rank 3 and '%s'", input, count_name))
		return NULL;
	x = ONNX_RESHAPE(graph, x, x->shape.dim[0], x->shape.dim[1], nb_heads, -1);
	return qnn_build_move_axis(graph, x, AXIS_STEP, AXIS_HEAD);
}

/* The keys or the values, after those of the past, with one head for each of the queries'. */
static struct qnn_node *
read_memory(const struct onnx_call *call, uint32_t input, uint32_t past_input, uint32_t nb_heads)
{
	struct qnn_node *parts[] = {qnn_onnx_input(call, past_input),
				    split_heads(call, input, "kv_num_heads")};
	struct qnn_graph *graph = call->graph;
	struct qnn_node *x =
		parts[0] != NULL ? qnn_build_concat(graph, parts, 2, AXIS_STEP) : parts[1];

	qnn_onnx_set_output(call, input, x);
	if (graph->status != 0)
		return NULL;

	struct qnn_shape shape = x->shape;
	uint32_t nb_groups = shape.dim[AXIS_HEAD];

	if (!QNN_VALID(graph, nb_groups > 0 && nb_heads % nb_groups == 0,
		       "%u heads cannot share %u", nb_heads, nb_groups))
		return NULL;
	if (nb_groups == 1 || nb_groups == nb_heads)
		return x;
	shape.dim[AXIS_HEAD] = nb_heads;
	return qnn_build_reshape(
		graph, qnn_build_tile(graph, x, (const int64_t[]){1, 1, nb_heads / nb_groups, 1}),
		&shape);
}

/* 0 where a key may be seen, and minus infinity elsewhere. */
static struct qnn_node *
to_bias(struct qnn_graph *graph, struct qnn_node *is_seen, const struct qnn_node *scores)
{
	return qnn_build_where(graph, is_seen, qnn_build_like(graph, scores, 0),
			       qnn_build_like(graph, scores, -INFINITY));
}

/* A mask that is too short hides the keys after its end. */
static struct qnn_node *
mask_bias(struct qnn_graph *graph, struct qnn_node *mask, const struct qnn_node *scores)
{
	uint32_t last = qnn_build_axis(graph, -1, mask->shape.rank);
	uint32_t length = mask->shape.dim[last], nb_keys = scores->shape.dim[3];
	struct qnn_node *bias = onnx_is_float(mask) ? mask : to_bias(graph, mask, scores);
	struct qnn_node pad = {.op = QNN_OP_PAD,
			       QNN_INPUTS(bias, qnn_build_like(graph, bias, -INFINITY))};

	if (length >= nb_keys)
		return bias;
	pad.pad.after[last] = nb_keys - length;
	return qnn_graph_add(graph, &pad);
}

static struct qnn_node *
apply_masks(const struct onnx_call *call, struct qnn_node *scores)
{
	struct qnn_node *mask = qnn_onnx_input(call, INPUT_MASK),
			*past = qnn_onnx_input(call, INPUT_PAST_KEYS);
	struct qnn_node *nb_keys = qnn_onnx_input(call, INPUT_NB_KEYS), *masked = scores;
	struct qnn_graph *graph = call->graph;

	if (graph->status != 0)
		return NULL;

	struct qnn_node *keys = qnn_build_positions(graph, scores->shape.dim[3], 0);

	if (mask != NULL)
		masked = ONNX_BINARY(graph, ADD, masked, mask_bias(graph, mask, scores));
	if (qnn_onnx_int(call, "is_causal", 0) != 0) {
		struct qnn_shape column = {2, {scores->shape.dim[AXIS_STEP], 1}};
		struct qnn_node *ends = qnn_build_sequence(
			graph, &column, 1 + (past != NULL ? past->shape.dim[AXIS_STEP] : 0), 1);

		masked = ONNX_BINARY(graph, ADD, masked,
				     to_bias(graph, ONNX_BINARY(graph, LESS, keys, ends), scores));
	}
	if (nb_keys == NULL)
		return masked;
	nb_keys = ONNX_RESHAPE(graph, nb_keys, -1, 1, 1, 1);
	return ONNX_BINARY(graph, ADD, masked,
			   to_bias(graph, ONNX_BINARY(graph, LESS, keys, nb_keys), scores));
}

static struct qnn_node *
read_attention(struct onnx_call *call)
{
	struct qnn_node *queries = split_heads(call, INPUT_QUERIES, "q_num_heads"),
			*scores[NB_STAGES], *y;
	int64_t shown = qnn_onnx_int(call, "qk_matmul_output_mode", STAGE_PRODUCT);
	float cap = qnn_onnx_float(call, "softcap", 0);
	struct qnn_graph *graph = call->graph;

	if (queries == NULL || !QNN_VALID(graph, shown >= 0 && shown < NB_STAGES,
					  "'qk_matmul_output_mode' is %" PRId64, shown))
		return NULL;

	const uint32_t *dim = queries->shape.dim;
	struct qnn_node *keys = read_memory(call, INPUT_KEYS, INPUT_PAST_KEYS, dim[AXIS_HEAD]);
	struct qnn_node *values =
		read_memory(call, INPUT_VALUES, INPUT_PAST_VALUES, dim[AXIS_HEAD]);

	y = qnn_onnx_affine(graph, queries,
			    qnn_onnx_float(call, "scale", 1 / sqrtf((float)dim[AXIS_FEATURE])), 0);
	y = scores[STAGE_PRODUCT] =
		qnn_build_matmul(graph, y, qnn_build_swap_last_axes(graph, keys));
	if (cap > 0)
		y = qnn_onnx_affine(graph, ONNX_UNARY(graph, TANH, ONNX_WITH(graph, DIV, y, cap)),
				    cap, 0);
	scores[STAGE_CAPPED] = y;
	scores[STAGE_MASKED] = apply_masks(call, y);
	scores[STAGE_SOFTMAX] = qnn_onnx_softmax(graph, scores[STAGE_MASKED], false);
	qnn_onnx_set_output(call, OUTPUT_SCORES, scores[shown]);
	y = qnn_build_matmul(graph, scores[STAGE_SOFTMAX], values);
	if (call->inputs[INPUT_QUERIES]->shape.rank == 4)
		return y;
	return ONNX_RESHAPE(graph, qnn_build_move_axis(graph, y, AXIS_HEAD, AXIS_STEP),
			    dim[AXIS_BATCH], dim[AXIS_STEP], -1);
}

const struct onnx_operator qnn_onnx_attention_operators[] = {
	{"Attention", read_attention, 3, ONNX_WIDENS | ONNX_NARROWS_ALL, 0},
	{0},
};
