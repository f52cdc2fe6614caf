/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Every elementwise kernel and every reduction, in every type, against the float64 loops. Operands
 * are drawn from NaNs, infinities, subnormals and the ends of each type, and rows have every length
 * around the sizes of a vector.
 */

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "engine.h"
#include "graph/compose_math.h"
#include "graph/value.h"
#include "passes/passes.h"
#include "plan/plan.h"

#define NB_SAMPLES 3
#define ARITHMETIC_TYPES INT8, UINT8, INT16, INT32, QDEV_IO_TYPE_UINT32, INT64, FLOAT32, FLOAT64

struct check {
	/* An error may be this many units in the last place of the result, */
	double ulps;
	/* or, where terms can cancel, of the largest result or of 1. */
	bool may_cancel;
	bool has_no_negatives;
};

static double
random_real(enum qdev_io_type type, int mood)
{
	const double largest = type == FLOAT64 ? DBL_MAX : FLT_MAX;
	const double size =
		mood == 0 ? random_between(0, 4) :
		mood == 1 ? largest * random_between(0, 0x1p-10) :
		mood == 2 ? random_between(0, 0x1p20) / largest :
		one_in(2) ? pow(largest, random_between(-1, 1) * PICK(double, 1.1, 0.3, 0.05)) :
			    PICK(double, 0, 0.5, 1, 1.5, 2, 3, 17, 90, 127.5, 255.5, 0x1p31, 0x1p32,
				 0x1p63, 0x1p64, largest, INFINITY, NAN);

	return one_in(2) ? size : -size;
}

static int64_t
random_integer(enum qdev_io_type type, int mood)
{
	const uint64_t any = (uint64_t)random_below(UINT32_MAX) << 32 | random_below(UINT32_MAX);
	const uint64_t edge = UINT64_C(1) << (8 * qdev_io_type_size(type) - 1);

	if (mood == 0 || one_in(4))
		return (int64_t)random_below(9) - 4;
	if (mood == 1 || one_in(4))
		return (int64_t)(edge - random_below(2));
	return (int64_t)any >> random_below(64);
}

/* Each sample is ordinary, huge, tiny or a mixture, so that one NaN does not hide all else. */
static void
fill(const struct qnn_batch *batch, struct check check)
{
	for (uint32_t sample = 0; sample < batch->nb_samples; sample++) {
		const int mood = (int)random_below(5);

		for (uint32_t port = 0; port < graph->signature.nb_inputs; port++) {
			const struct qnn_node *x = graph->inputs[port];

			for (size_t i = 0; i < qnn_node_elements(x); i++) {
				const int now = mood == 4 && !one_in(30) ? 0 : mood;
				union qnn_value value = {.real = random_real(x->type, now)};

				if (qnn_node_is_integer(x))
					value.integer = random_integer(x->type, now);
				else if (check.has_no_negatives)
					value.real = fabs(value.real);
				qnn_values_store(x, &value, i, 1,
						 (void *)batch->inputs[port][sample]);
			}
		}
	}
}

static double
largest_finite(const struct qnn_node *node, const void *bytes)
{
	double size = 0;

	for (size_t i = 0; i < qnn_node_elements(node); i++) {
		union qnn_value value;

		qnn_values_load(node, bytes, i, 1, &value);
		size = isfinite(value.real) ? fmax(size, fabs(value.real)) : size;
	}
	return size;
}

static void
compare_sample(const struct qnn_node *y, const void *got, const void *exact, struct check check,
	       const char *what)
{
	const double unit = check.ulps * (y->type == FLOAT64 ? DBL_EPSILON : FLT_EPSILON);
	const double least = check.may_cancel && !qnn_node_is_integer(y) ?
				     largest_finite(y, exact) :
			     y->type == FLOAT64 ? DBL_MIN :
						  FLT_MIN;

	for (size_t i = 0; i < qnn_node_elements(y); i++) {
		union qnn_value a, b;

		qnn_values_load(y, got, i, 1, &a);
		qnn_values_load(y, exact, i, 1, &b);
		if (a.integer == b.integer)
			continue;
		if (qnn_node_is_integer(y) ||
		    !((isnan(a.real) && isnan(b.real)) ||
		      (isfinite(b.real) &&
		       fabs(a.real - b.real) <=
			       unit * fmax(fabs(b.real), fmax(least, check.may_cancel)))))
			fail_msg("%s (%s): element %zu of %zu is %.17g, not %.17g", what,
				 describe(), i, qnn_node_elements(y), qnn_value_real(y, a),
				 qnn_value_real(y, b));
	}
}

static void
check_node(struct qnn_node *y, int kind, struct check check)
{
	char what[QNN_NAME_SIZE];

	qnn_graph_mark_output(graph, y, "y");

	struct qnn_batch *batch = batch_create(NB_SAMPLES), *exact = batch_create(NB_SAMPLES);

	fill(batch, check);
	run_precise(&(struct qnn_batch){NB_SAMPLES, batch->inputs, exact->outputs});
	qnn_passes_lower(graph);
	assert_lowered();
	FOREACH_ISA(isa) {
		struct engine engine;

		snprintf(what, sizeof(what), "kind %d of %s on %s", kind,
			 qdev_io_type_name(graph->inputs[0]->type), simd_isa_name(isa));
		engine_init(&engine, isa);
		assert_int_equal(qnn_plan_run(engine.plan, engine.scratch, batch), 0);
		engine_free(&engine);
		for (uint32_t sample = 0; sample < NB_SAMPLES; sample++)
			compare_sample(y, batch->outputs[0][sample], exact->outputs[0][sample],
				       check, what);
	}
	batch_free(batch);
	batch_free(exact);
}

static struct qnn_node *
begin_with(enum qdev_io_type type)
{
	const uint32_t length = 1 + random_below(PICK(uint32_t, 4, 20, 70, 300));
	const uint32_t other = 1 + random_below(PICK(uint32_t, 2, 20));

	begin(QNN_FORMAT_ONNX);
	return typed_input(type, PLAIN, one_in(3) ? SHAPE(length, other) : SHAPE(other, length));
}

/* The same shape, or one that broadcasts. */
static struct qnn_node *
another(const struct qnn_node *x, enum qdev_io_type type)
{
	return typed_input(type, PLAIN,
			   SHAPE(one_in(4) ? 1 : x->shape.dim[0], one_in(4) ? 1 : x->shape.dim[1]));
}

static void
test_unary(void **state)
{
	(void)state;
	for (uint32_t trial = 0; trial < scaled(30) * QNN_UNARY_COUNT; trial++) {
		const enum qnn_unary kind = trial % QNN_UNARY_COUNT;
		const bool takes_integers = kind == QNN_UNARY_ABS || kind == QNN_UNARY_SIGN;
		struct qnn_node *x = begin_with(takes_integers ? PICK(int, ARITHMETIC_TYPES) :
								 PICK(int, FLOAT32, FLOAT64));
		/* A GELU's tail is an exponential, which magnifies the rounding of its argument. */
		const bool is_gelu = kind == QNN_UNARY_GELU || kind == QNN_UNARY_GELU_TANH;

		check_node(ADD(UNARY, QNN_INPUTS(x), .unary = {kind, 0.25f}), kind,
			   (struct check){.ulps = is_gelu ? 1500 : 6});
	}
}

static void
test_binary(void **state)
{
	(void)state;
	for (uint32_t trial = 0; trial < scaled(80) * QNN_BINARY_COUNT; trial++) {
		const enum qnn_binary kind = trial % QNN_BINARY_COUNT;
		const bool is_fixed_point =
			kind == QNN_BINARY_FIXED_MULTIPLY || kind == QNN_BINARY_FIXED_SHIFT_RIGHT;
		struct qnn_node *x =
			begin_with(is_fixed_point ? INT32 : PICK(int, ARITHMETIC_TYPES));
		const bool rounds_twice =
			kind == QNN_BINARY_POWER || kind == QNN_BINARY_SQUARED_DIFFERENCE;

		check_node(qnn_build_binary(graph, kind, x, another(x, x->type)), kind,
			   (struct check){.ulps = rounds_twice ? 2 : 0});
	}
}

static void
test_casts(void **state)
{
	static const enum qdev_io_type types[] = {ARITHMETIC_TYPES, QDEV_IO_TYPE_UINT16,
						  QDEV_IO_TYPE_UINT64};

	(void)state;
	for (uint32_t trial = 0; trial < scaled(10) * QNN_DIM(types) * QNN_DIM(types); trial++) {
		const enum qdev_io_type to = types[trial / QNN_DIM(types) % QNN_DIM(types)];

		/* The float64 loop rounds a 64-bit integer twice on its way to float32. */
		check_node(convert(begin_with(types[trial % QNN_DIM(types)]), to, PLAIN), to,
			   (struct check){.ulps = to == FLOAT32});
	}
}

static void
test_select(void **state)
{
	(void)state;
	for (uint32_t trial = 0; trial < scaled(400); trial++) {
		struct qnn_node *x = begin_with(one_in(2) ? FLOAT32 : PICK(int, ARITHMETIC_TYPES));
		struct qnn_node *other = another(x, x->type), *bound = another(x, x->type);
		struct qnn_node *condition =
			one_in(3) ?
				another(x, UINT8) :
				qnn_build_compare(graph, random_below(6), x, one_in(4) ? x : bound);

		check_node(one_in(2) ? qnn_build_where(graph, condition, x, other) :
				       qnn_build_where(graph, condition, other, x),
			   0, (struct check){0});
	}
}

static void
test_reductions(void **state)
{
	(void)state;
	for (uint32_t trial = 0; trial < scaled(150) * QNN_REDUCE_COUNT; trial++) {
		const enum qnn_reduce kind = trial % QNN_REDUCE_COUNT;
		const bool adds = kind == QNN_REDUCE_SUM || kind == QNN_REDUCE_MEAN;
		enum qdev_io_type type = one_in(2) ? FLOAT32 : PICK(int, ARITHMETIC_TYPES);

		/* Whether a long product of reals overflows on the way depends on its order. */
		if (kind == QNN_REDUCE_PRODUCT || kind == QNN_REDUCE_L2)
			type = kind == QNN_REDUCE_L2 ? PICK(int, FLOAT32, FLOAT64) :
						       PICK(int, INT8, INT32, INT64);

		struct qnn_node *x = begin_with(type);

		if (one_in(4))
			x = TRANSPOSE(x, 1, 0);
		check_node(qnn_build_reduce(graph, kind, x, 1 + random_below(3), true,
					    kind >= QNN_REDUCE_ARGMAX ? PICK(int, INT32, INT64) : 0,
					    NULL),
			   kind,
			   (struct check){.ulps = adds || kind == QNN_REDUCE_L2 ? 40 : 0,
					  .has_no_negatives = adds});
	}
}

static void
test_top_k(void **state)
{
	(void)state;
	for (uint32_t trial = 0; trial < scaled(400); trial++) {
		struct qnn_node *x = begin_with(PICK(int, ARITHMETIC_TYPES));

		check_node(qnn_build_top_k(graph, x, 1 + random_below(x->shape.dim[1]), one_in(2),
					   PICK(int, INT32, INT64), NULL),
			   0, (struct check){0});
	}
}

static void
test_rows(void **state)
{
	(void)state;
	for (uint32_t trial = 0; trial < scaled(600); trial++) {
		const enum qnn_norm norm = trial % (QNN_NORM_DEVIATION + 2);
		struct qnn_node *x = begin_with(FLOAT32);

		if (norm > QNN_NORM_DEVIATION)
			check_node(ADD(SOFTMAX, QNN_INPUTS(x), .softmax = {.beta = 1}), norm,
				   (struct check){.ulps = 100});
		else
			check_node(qnn_build_normalize(graph, x, norm, PICK(float, 0, 1e-5f)), norm,
				   (struct check){.ulps = norm == QNN_NORM_DEVIATION ? 1000 : 10,
						  .may_cancel = norm == QNN_NORM_DEVIATION});
	}
}

static void
test_max_pool(void **state)
{
	(void)state;
	for (uint32_t trial = 0; trial < scaled(200); trial++) {
		const uint32_t size = 2 + random_below(2), pad = random_below(2);
		const struct qnn_window window = {size, 1 + random_below(2), 1, pad, pad};

		begin(QNN_FORMAT_ONNX);

		struct qnn_node *x = input(SHAPE(1, 3 + random_below(6), 3 + random_below(24),
						 1 + random_below(PICK(uint32_t, 2, 40))));

		check_node(ADD(POOL, QNN_INPUTS(x), .pool = {window, window, QNN_POOL_MAX}), 0,
			   (struct check){0});
	}
}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		GRAPH_TEST(test_unary),	 GRAPH_TEST(test_binary),     GRAPH_TEST(test_casts),
		GRAPH_TEST(test_select), GRAPH_TEST(test_reductions), GRAPH_TEST(test_top_k),
		GRAPH_TEST(test_rows),	 GRAPH_TEST(test_max_pool),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
