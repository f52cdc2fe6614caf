/* SPDX-License-Identifier: BSD-3-Clause */

/* The elementary functions against the C library's in float64, over the whole range of floats. */

#include <float.h>
#include <math.h>
#include <string.h>

#include "engine.h"

#define LENGTH 1000

struct function {
	enum qnn_unary kind;
	double (*exact)(double x);
	double max_ulps;
	double floor; /* An error below this is no error. */
};

static double
sigmoid(double x)
{
	return 1 / (1 + exp(-x));
}

static double
elu(double x)
{
	return x < 0 ? expm1(x) : x;
}

static float
random_float(size_t index)
{
	static const float specials[] = {
		0,	  FLT_TRUE_MIN, FLT_MIN / 2, FLT_MIN, 1,	87.3365f,
		88.7228f, 88.7229f,	103.97f,     FLT_MAX, INFINITY, NAN,
	};
	const uint32_t bits = random_below(UINT32_MAX);
	float any;

	memcpy(&any, &bits, sizeof(any));
	if (index < 2 * QNN_DIM(specials))
		return index % 2 ? -specials[index / 2] : specials[index / 2];
	return index % 3 == 0 ? any : (float)(random_between(-1, 1) * (index % 3 == 1 ? 4 : 110));
}

static bool
is_close(const struct function *function, float result, double exact)
{
	if (isnan(exact))
		return isnan(result);
	if (isinf((float)exact))
		return result == (float)exact;

	const double ulp = ldexp(FLT_EPSILON, ilogb(fmax(fabs(exact), FLT_MIN)));

	return fabs(result - exact) <= fmax(function->max_ulps * ulp, function->floor);
}

static void
test_function(void **state)
{
	const struct function *function = *state;
	const size_t nb_samples = scaled(300), count = nb_samples * LENGTH;

	seed_random(function->kind);
	begin(QNN_FORMAT_ONNX);

	float *in = allocate(count, sizeof(*in)), *out = allocate(count, sizeof(*out));
	double *exact = allocate(count, sizeof(*exact));

	for (size_t i = 0; i < count; i++) {
		in[i] = random_float(i);
		exact[i] = function->exact(in[i]);
	}
	finish(ADD(UNARY, QNN_INPUTS(input(SHAPE(1, LENGTH))), .unary = {function->kind, 1}));
	FOREACH_ISA(isa) {
		struct engine engine;

		engine_init(&engine, isa);
		engine_run(&engine, (const void *[]){in}, out, nb_samples, QNN_MAX_BATCH);
		engine_free(&engine);
		for (size_t i = 0; i < count; i++) {
			if (!is_close(function, out[i], exact[i]))
				fail_msg("on %s, %.9g gives %.9g, not %.9g", simd_isa_name(isa),
					 in[i], out[i], exact[i]);
		}
	}
}

#define FUNCTION_TEST(KIND, exact, max_ulps, floor) \
	{ \
#exact, test_function, NULL, graph_tear_down, &(struct function) \
		{ \
			QNN_UNARY_##KIND, exact, max_ulps, floor \
		} \
	}

int
main(int argc, char **argv)
{
	const struct CMUnitTest tests[] = {
		FUNCTION_TEST(EXP, exp, 2, 0),
		FUNCTION_TEST(LOG, log, 4, 0),
		FUNCTION_TEST(TANH, tanh, 4, 0),
		FUNCTION_TEST(ELU, elu, 2, 0),
		FUNCTION_TEST(SQRT, sqrt, 0.5, 0),
		FUNCTION_TEST(SIGMOID, sigmoid, 4, 0),
		/* The approximation itself is off by up to 1.5e-7, which is 2.5 units. */
		FUNCTION_TEST(ERF, erf, 6, 0),
	};

	return run_kernel_tests(argc, argv, tests, QNN_DIM(tests));
}
