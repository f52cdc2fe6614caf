/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * The int8 form of UNIDIRECTIONAL_SEQUENCE_LSTM, in TFLite's own integer arithmetic so that the
 * results are the same bit for bit.
 *
 * Inputs, outputs and weights have 8 bits. A gate's sum is Q3.12 and its value Q0.15. The memory
 * has 16 bits and a scale that is a power of two. All are held in plain int32 here.
 */

#include <math.h>

#include "graph/check.h"
#include "graph/fixed_point.h"
#include "tflite/fixed16.h"
#include "tflite/op_lstm.h"

#define SUM_INTEGER_BITS 3
#define VALUE_BITS 15
#define MAX_MEMORY_INTEGER_BITS 6
/* The intermediate tensor that holds the quantization of the cell's output. */
#define INTERMEDIATE_HIDDEN 4
/* This many products of a weight and a value less its zero point add up exactly in float32. */
#define EXACT_DEPTH 512

#define BINARY(kind, a, b) qnn_build_binary(graph, QNN_BINARY_##kind, a, b)

/* Multipliers as constants with an element for each unit; see qnn_fixed_apply(). */
struct rescaling {
	struct qnn_node *widening; /* Or NULL. */
	struct qnn_node *value;
	struct qnn_node *right_shift;
};

/* The weights of all gates for one operand, and what takes their sums to Q3.12. */
struct product {
	struct qnn_node *weights; /* The stored values, in float32. */
	int32_t zero_point;	  /* Of the operand. */
	struct qnn_node *bias;	  /* Or NULL. */
	struct rescaling rescaling;
};

struct int8_lstm {
	uint32_t size;
	struct product from_input, from_output;
	struct qnn_node *sigmoid, *tanh, *memory_tanh; /* Tables, from the lowest operand on. */
	int memory_integer_bits;
	int32_t memory_limit; /* Or 0. */
	struct rescaling to_output;
	int32_t output_zero_point;
};

static struct qnn_node *
to_type(struct qnn_graph *graph, struct qnn_node *x, enum qdev_io_type type)
{
	return qnn_build_convert(graph, x, type, NULL);
}

/* A constant of rank 0 in the type of x. */
static struct qnn_node *
number(struct qnn_graph *graph, const struct qnn_node *x, int64_t value)
{
	return x != NULL ?
		       to_type(graph, qnn_build_sequence(graph, &(struct qnn_shape){0}, value, 0),
			       x->type) :
		       NULL;
}

static struct qnn_node *
with(struct qnn_graph *graph, enum qnn_binary kind, struct qnn_node *x, int64_t value)
{
	return qnn_build_binary(graph, kind, x, number(graph, x, value));
}

static struct qnn_node *
clamp(struct qnn_graph *graph, struct qnn_node *x, int32_t min, int32_t max)
{
	return with(graph, QNN_BINARY_MIN, with(graph, QNN_BINARY_MAX, x, min), max);
}

static struct qnn_node *
rescale(struct qnn_graph *graph, struct qnn_node *x, const struct rescaling *by)
{
	if (by->widening != NULL)
		x = BINARY(MUL, x, by->widening);
	return BINARY(FIXED_SHIFT_RIGHT, BINARY(FIXED_MULTIPLY, x, by->value), by->right_shift);
}

/* What all gates get from one operand, in Q3.12. */
static struct qnn_node *
sum_products(struct qnn_graph *graph, const struct product *product, struct qnn_node *x)
{
	uint32_t depth = product->weights->shape.dim[1];
	struct qnn_node *sums = product->bias;

	x = with(graph, QNN_BINARY_SUB, to_type(graph, x, QDEV_IO_TYPE_FLOAT32),
		 product->zero_point);
	for (uint32_t first = 0; first < depth && graph->status == 0; first += EXACT_DEPTH) {
		uint32_t count = QNN_MIN(depth - first, EXACT_DEPTH);
		struct qnn_node *weights =
			qnn_build_slice(graph, product->weights, 1, first, count);
		struct qnn_node *part =
			count < depth ? qnn_build_slice(graph, x, 1, first, count) : x;

		part = to_type(graph, qnn_build_projection(graph, part, weights, NULL),
			       QDEV_IO_TYPE_INT32);
		sums = sums != NULL ? BINARY(ADD, part, sums) : part;
	}
	return rescale(graph, sums, &product->rescaling);
}

/* The operand must be within 16 bits. */
static struct qnn_node *
look_up(struct qnn_graph *graph, struct qnn_node *table, struct qnn_node *x)
{
	x = qnn_build_gather(graph, table, with(graph, QNN_BINARY_SUB, x, INT16_MIN), 0);
	return to_type(graph, x, QDEV_IO_TYPE_INT32);
}

static void
build_cell(struct qnn_graph *graph, const void *cell, struct qnn_node *x, struct qnn_node **states)
{
	const struct int8_lstm *lstm = cell;
	struct qnn_node *sums =
		clamp(graph, sum_products(graph, &lstm->from_input, x), INT16_MIN, INT16_MAX);
	struct qnn_node *gates[QNN_LSTM_NB_GATES], *kept, *added, *memory, *output;

	sums = BINARY(ADD, sums, sum_products(graph, &lstm->from_output, states[0]));
	sums = clamp(graph, sums, INT16_MIN, INT16_MAX);
	for (uint32_t i = 0; i < QNN_LSTM_NB_GATES; i++)
		gates[i] = look_up(graph, i == QNN_LSTM_CANDIDATE ? lstm->tanh : lstm->sigmoid,
				   qnn_build_slice(graph, sums, 1, i * lstm->size, lstm->size));
	kept = with(graph, QNN_BINARY_FIXED_SHIFT_RIGHT,
		    BINARY(MUL, gates[QNN_LSTM_FORGET], states[1]), VALUE_BITS);
	added = with(graph, QNN_BINARY_FIXED_SHIFT_RIGHT,
		     BINARY(MUL, gates[QNN_LSTM_INPUT], gates[QNN_LSTM_CANDIDATE]),
		     VALUE_BITS + lstm->memory_integer_bits);
	memory = clamp(graph, BINARY(ADD, kept, added),
		       lstm->memory_limit > 0 ? -lstm->memory_limit : INT16_MIN,
		       lstm->memory_limit > 0 ? lstm->memory_limit : INT16_MAX);
	output = rescale(
		graph,
		BINARY(MUL, gates[QNN_LSTM_OUTPUT], look_up(graph, lstm->memory_tanh, memory)),
		&lstm->to_output);
	states[0] = clamp(graph, with(graph, QNN_BINARY_ADD, output, lstm->output_zero_point),
			  INT8_MIN, INT8_MAX);
	states[1] = memory;
}

static struct qnn_node *
make_table(struct qnn_graph *graph, int32_t (*function)(int32_t, int), int integer_bits)
{
	const struct qnn_shape shape = {1, {UINT16_MAX + 1}};
	int16_t *table = qnn_graph_alloc(graph, shape.dim[0], sizeof(*table));

	/* An entry takes some dozens of operations. */
	if (!qnn_graph_spend(graph, (uint64_t)shape.dim[0] * 16))
		return NULL;
	for (int32_t x = INT16_MIN; x <= INT16_MAX; x++)
		table[x - INT16_MIN] = (int16_t)function(x, integer_bits);
	return qnn_build_constant(graph, QDEV_IO_TYPE_INT16, &shape, table);
}

/* Each multiplier serves a run of units. */
static struct rescaling
make_rescaling(struct qnn_graph *graph, const struct qnn_multiplier *multipliers, uint32_t count,
	       uint32_t run)
{
	struct qnn_shape shape = {1, {count * run}};
	int32_t *widening, *value, *right_shift;
	struct rescaling rescaling = {qnn_tflite_new_ints(graph, &shape, &widening),
				      qnn_tflite_new_ints(graph, &shape, &value),
				      qnn_tflite_new_ints(graph, &shape, &right_shift)};
	bool widens = false;

	for (uint32_t i = 0; i < shape.dim[0] && graph->status == 0; i++) {
		struct qnn_multiplier multiplier = multipliers[i / run];

		widening[i] = (int32_t)(UINT32_C(1) << multiplier.left_shift);
		value[i] = multiplier.value;
		right_shift[i] = multiplier.right_shift;
		widens |= multiplier.left_shift > 0;
	}
	if (!widens)
		rescaling.widening = NULL;
	return rescaling;
}

static struct qnn_node *
stack_stored(const struct tflite_call *call, uint32_t first, enum qdev_io_type type)
{
	struct qnn_node *gates[QNN_LSTM_NB_GATES];

	for (uint32_t i = 0; i < QNN_LSTM_NB_GATES; i++)
		gates[i] = to_type(call->graph,
				   qnn_build_relabel(call->graph, call->inputs[first + i], NULL),
				   type);
	return qnn_build_concat(call->graph, gates, QNN_LSTM_NB_GATES, 0);
}

static void
read_product(const struct tflite_call *call, uint32_t first, const struct qnn_quant *operand,
	     struct product *product)
{
	struct qnn_multiplier multipliers[QNN_LSTM_NB_GATES];

	product->zero_point = operand->zero_point[0];
	for (uint32_t i = 0; i < QNN_LSTM_NB_GATES; i++) {
		const struct qnn_node *weights = call->inputs[first + i];

		if (!QNN_SUPPORTED(call->graph,
				   weights->type == QDEV_IO_TYPE_INT8 && weights->quant.count == 1,
				   "input %u is not int8 with one scale", first + i))
			return;
		multipliers[i] =
			qnn_fixed_multiplier(ldexpf(weights->quant.scale[0] * operand->scale[0],
						    VALUE_BITS - SUM_INTEGER_BITS));
	}
	product->rescaling = make_rescaling(call->graph, multipliers, QNN_LSTM_NB_GATES,
					    call->inputs[first]->shape.dim[0]);
	product->weights = stack_stored(call, first, QDEV_IO_TYPE_FLOAT32);
}

/* The quantization of one of the tensors in a list of the operator's. */
static bool
read_quant(const struct tflite_call *call, uint32_t list, uint32_t index, struct qnn_quant *quant)
{
	struct tflite_tensor tensor;

	if (!qnn_tflite_tensor_describe(
		    call->tensors, qnn_fb_i32_at(qnn_fb_list(call->table, list), index), &tensor))
		return false;
	*quant = tensor.quant;
	return QNN_VALID(call->graph, quant->count == 1 && quant->scale[0] > 0,
			 "tensor '%s' needs one scale", tensor.name);
}

static bool
is_plain_lstm(const struct tflite_call *call)
{
	struct qnn_node *const *inputs = call->inputs;

	return inputs[0]->type == QDEV_IO_TYPE_INT8 && inputs[0]->quant.count == 1 &&
	       inputs[TFLITE_LSTM_WEIGHTS + QNN_LSTM_INPUT] != NULL &&
	       inputs[TFLITE_LSTM_PEEPHOLES + 1] == NULL &&
	       inputs[TFLITE_LSTM_PROJECTION] == NULL &&
	       qnn_fb_u8(call->options, TFLITE_LSTM_ACTIVATION) == TFLITE_ACTIVATION_TANH;
}

struct qnn_node *
qnn_tflite_run_int8_lstm(const struct tflite_call *call, struct qnn_node *x)
{
	const struct qnn_shape *recurrent =
		&call->inputs[TFLITE_LSTM_RECURRENT_WEIGHTS + QNN_LSTM_OUTPUT]->shape;
	struct int8_lstm lstm = {.size = recurrent->dim[0]};
	struct qnn_recurrence recurrence = {build_cell, &lstm, .nb_states = 2};
	struct qnn_shape state = {2, {x->shape.dim[1], lstm.size}};
	struct qnn_graph *graph = call->graph;
	struct qnn_quant output, memory, hidden;
	struct qnn_multiplier to_output;

	if (!QNN_SUPPORTED(graph, is_plain_lstm(call),
			   "a quantized LSTM must be int8, with tanh and an input gate, and "
			   "without peepholes or a projection") ||
	    !QNN_VALID(graph,
		       recurrent->dim[1] == lstm.size &&
			       call->inputs[TFLITE_LSTM_WEIGHTS]->shape.dim[0] == lstm.size &&
			       call->inputs[TFLITE_LSTM_WEIGHTS]->shape.dim[1] == x->shape.dim[2],
		       "its weights do not fit its input") ||
	    !read_quant(call, TFLITE_OPERATOR_INPUTS, TFLITE_LSTM_OUTPUT_STATE, &output) ||
	    !read_quant(call, TFLITE_OPERATOR_INPUTS, TFLITE_LSTM_MEMORY_STATE, &memory) ||
	    !read_quant(call, TFLITE_OPERATOR_INTERMEDIATES, INTERMEDIATE_HIDDEN, &hidden))
		return NULL;

	float exponent = log2f(memory.scale[0]),
	      limit = qnn_fb_f32(call->options, TFLITE_LSTM_MEMORY_LIMIT);

	lstm.memory_integer_bits = VALUE_BITS + (int)roundf(exponent);
	if (!QNN_VALID(graph,
		       fabsf(exponent - roundf(exponent)) < 1e-3F &&
			       lstm.memory_integer_bits >= 0 &&
			       lstm.memory_integer_bits <= MAX_MEMORY_INTEGER_BITS,
		       "the scale %g of its memory is not a power of two from 2^-15 to 2^-9",
		       memory.scale[0]))
		return NULL;
	lstm.memory_limit = limit > 0 ? (int32_t)fminf(limit / memory.scale[0], INT16_MAX) : 0;
	to_output = qnn_fixed_multiplier((float)ldexp(1.0 / hidden.scale[0], -2 * VALUE_BITS));
	lstm.to_output = make_rescaling(graph, &to_output, 1, 1);
	lstm.output_zero_point = hidden.zero_point[0];
	read_product(call, TFLITE_LSTM_WEIGHTS, &x->quant, &lstm.from_input);
	read_product(call, TFLITE_LSTM_RECURRENT_WEIGHTS, &output, &lstm.from_output);
	lstm.from_input.bias = stack_stored(call, TFLITE_LSTM_BIASES, QDEV_IO_TYPE_INT32);
	lstm.sigmoid = make_table(graph, qnn_fixed16_sigmoid, SUM_INTEGER_BITS);
	lstm.tanh = make_table(graph, qnn_fixed16_tanh, SUM_INTEGER_BITS);
	lstm.memory_tanh = make_table(graph, qnn_fixed16_tanh, lstm.memory_integer_bits);
	recurrence.states[0] = qnn_build_expand(
		graph, number(graph, lstm.from_input.bias, output.zero_point[0]), &state);
	recurrence.states[1] =
		qnn_build_expand(graph, number(graph, lstm.from_input.bias, 0), &state);
	return to_type(graph,
		       qnn_build_recurrence(graph, &recurrence, qnn_build_relabel(graph, x, NULL)),
		       QDEV_IO_TYPE_INT8);
}
