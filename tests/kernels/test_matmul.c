/* SPDX-License-Identifier: BSD-3-Clause */

/* Products of two matrices against a naive loop: in every type, computed or not, and as views. */

#include <math.h>

#include "graph/compose.h"
#include "graph/value.h"
#include "layer_case.h"
#include "naive.h"

#define NB_SAMPLES 3

/* What the operands are. Those of SINGLES and DOUBLES are whole, so that their sums are exact. */
enum form {
	SINGLES,
	DOUBLES,
	QUANTIZED,
	CENTRED_BYTES,
	WIDE_32,
	WIDE_64,
	NB_FORMS
};

struct operand {
	uint32_t nb_matrices, rows, columns;
	bool is_constant, is_transposed, is_reversed; /* The last two say how it is stored. */
	float scale;
	int32_t zero_point;
	int64_t *values; /* As stored, for each sample. */
};

static const enum qdev_io_type types[] = {FLOAT32, QDEV_IO_TYPE_FLOAT64, INT8, INT8, INT32, INT64};

static size_t
count_values(const struct operand *x)
{
	return (size_t)x->nb_matrices * x->rows * x->columns;
}

static struct operand
random_operand(enum form form, uint32_t nb_matrices, uint32_t rows, uint32_t columns)
{
	/* Doubles need more digits than floats have, and wide integers wrap. */
	static const int64_t factors[] = {1, 4099, 1, 1, 1234567, 123456789012345};
	struct operand x = {one_in(3) ? 1 : nb_matrices,
			    rows,
			    columns,
			    .is_transposed = one_in(2),
			    .is_reversed = one_in(6),
			    .scale = random_scale(0.01, 0.1)};
	const int8_t *bytes = random_values(NB_SAMPLES * count_values(&x));

	if (form == QUANTIZED || form == CENTRED_BYTES)
		x.zero_point = one_in(3) ? INT8_MIN : random_int8();
	x.values = allocate(NB_SAMPLES * count_values(&x), sizeof(*x.values));
	for (size_t i = 0; i < NB_SAMPLES * count_values(&x); i++)
		x.values[i] = bytes[i] * factors[form];
	return x;
}

/* Less the zero point. */
static int64_t
element(const struct operand *x, size_t sample, size_t matrix, size_t row, size_t column)
{
	const size_t first =
		(x->is_constant ? 0 : sample) * x->nb_matrices + matrix % x->nb_matrices;

	if (x->is_reversed)
		row = x->rows - 1 - row;
	return x->values[first * x->rows * x->columns +
			 (x->is_transposed ? column * x->rows + row : row * x->columns + column)] -
	       x->zero_point;
}

static void *
in_type(enum qdev_io_type type, const int64_t *values, size_t count)
{
	const struct qnn_node format = {.type = type};
	void *bytes = allocate(count, qdev_io_type_size(type));

	for (size_t i = 0; i < count; i++) {
		union qnn_value value = {.integer = values[i]};

		if (!qnn_type_is_integer(type))
			value.real = (double)values[i];
		qnn_values_store(&format, &value, i, 1, bytes);
	}
	return bytes;
}

/* Appends the values of a computed operand to a list of inputs. */
static struct qnn_node *
build_operand(enum form form, const struct operand *x, const void ***inputs)
{
	const struct qnn_quant quant = {form == QUANTIZED, 0, &x->scale, &x->zero_point};
	const struct qnn_shape shape = x->is_transposed ?
					       SHAPE(x->nb_matrices, x->columns, x->rows) :
					       SHAPE(x->nb_matrices, x->rows, x->columns);
	const void *data = in_type(types[form], x->values, NB_SAMPLES * count_values(x));
	struct qnn_node *node = x->is_constant ? constant(types[form], quant, shape, data) :
						 typed_input(types[form], quant, shape);

	if (!x->is_constant)
		*(*inputs)++ = data;
	if (x->is_transposed)
		node = TRANSPOSE(node, 0, 2, 1);
	if (x->is_reversed)
		node = qnn_build_reverse(graph, node, 1U << 1);
	if (form != CENTRED_BYTES)
		return node;
	return BINARY(SUB, convert(node, INT32, PLAIN),
		      constant(INT32, PLAIN, SHAPE(1), &x->zero_point));
}

static int64_t *
multiply(const struct operand *a, const struct operand *b, size_t count)
{
	const size_t nb_matrices = QNN_MAX(a->nb_matrices, b->nb_matrices);
	uint64_t *sums = allocate(count, sizeof(*sums));

	for (size_t i = 0; i < count; i++) {
		const size_t row = i / b->columns, matrix = row / a->rows;

		for (size_t k = 0; k < a->columns; k++)
			sums[i] += (uint64_t)element(a, matrix / nb_matrices, matrix, row % a->rows,
						     k) *
				   element(b, matrix / nb_matrices, matrix, k, i % b->columns);
	}
	return (int64_t *)sums;
}

static void
check_product(uint32_t seed)
{
	const enum form form = seed % NB_FORMS;

	seed_random(seed);
	begin(form == QUANTIZED ? QNN_FORMAT_TFLITE : QNN_FORMAT_ONNX);

	const uint32_t nb_matrices = random_size(3), depth = random_size(90);
	struct operand a = random_operand(form, nb_matrices, random_size(40), depth);
	struct operand b = random_operand(form, nb_matrices, depth, random_size(80));
	const size_t count =
		(size_t)NB_SAMPLES * QNN_MAX(a.nb_matrices, b.nb_matrices) * a.rows * b.columns;
	const float scale = a.scale * b.scale * 100 * sqrtf((float)depth);
	const int32_t zero_point = random_int8();
	struct trial trial = {seed, .nb_samples = NB_SAMPLES};
	const void **inputs = trial.inputs;

	a.is_constant = one_in(4);
	b.is_constant = !a.is_constant && one_in(5);

	int64_t *results = multiply(&a, &b, count);
	struct qnn_node *operands[2];
	struct qnn_node product = {.op = QNN_OP_MATMUL, .nb_inputs = 2, .inputs = operands};

	operands[0] = build_operand(form, &a, &inputs);
	operands[1] = build_operand(form, &b, &inputs);
	if (form == QUANTIZED) {
		const struct naive_scales scales = {QNN_FORMAT_TFLITE, true, a.scale, b.scale,
						    scale};

		product.type = INT8;
		product.quant = (struct qnn_quant){1, 0, &scale, &zero_point};
		for (size_t i = 0; i < count; i++)
			results[i] = naive_store(naive_requantize(results[i], &scales), scale,
						 zero_point, (struct qnn_range){0});
	}
	finish(qnn_graph_add(graph, &product));
	trial.expected = in_type(graph->outputs[0]->type, results, count);
	assert_exact(&trial);
}

static void
test_random_products(void **state)
{
	(void)state;
	for (uint32_t seed = 0; seed < scaled(900); seed++)
		check_product(seed);
}

/* A slice of each row, which a dense layer reads where they lie. */
static void
test_dense_reads_a_view(void **state)
{
	const float x[] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, expected[] = {32, 65, 98, 131};

	(void)state;
	begin(QNN_FORMAT_ONNX);

	struct qnn_node *rows = qnn_build_slice(graph, input(SHAPE(2, 3)), 1, 1, 2);

	finish(ADD(DENSE, QNN_INPUTS(rows, FLOATS(SHAPE(1, 2), 1, 10))));
	assert_exact_by_any_algorithm(&(struct trial){0, {x}, expected, 2, 0});
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_random_products),
		GRAPH_TEST(test_dense_reads_a_view),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
