/* SPDX-License-Identifier: BSD-3-Clause */

/* Functions of one float32 or float64 element. */

#include "kernels/functions.h"
#include "kernels/math/functions_f64.h"
#include "kernels/math/map.h"

/* The same text serves both types, for the functions that need no approximation. */
#define DEFINE_SIMPLE_FUNCTIONS(name, vector, scalar) \
	VEC_INLINE vector name(enum qnn_unary kind, vector x, scalar alpha) \
	{ \
		const vector one = vector##_splat(1); \
		switch (kind) { \
		case QNN_UNARY_LEAKY_RELU: \
			return vector##_select(x < 0, x * alpha, x); \
		case QNN_UNARY_SQRT: \
			return vector##_sqrt(x); \
		case QNN_UNARY_ABS: \
			return vector##_abs(x); \
		case QNN_UNARY_FLOOR: \
			return vector##_round(x, VEC_DOWN); \
		case QNN_UNARY_CEIL: \
			return vector##_round(x, VEC_UP); \
		case QNN_UNARY_ROUND: \
			return vector##_round(x, VEC_TO_NEAREST); \
		case QNN_UNARY_SIGN: \
			return vector##_select(x > 0, one, vector##_select(x < 0, -one, x)); \
		default: \
			return x; \
		} \
	}

DEFINE_SIMPLE_FUNCTIONS(simple_f32, vec_f32, float)
DEFINE_SIMPLE_FUNCTIONS(simple_f64, vec_f64, double)

/* One step of the series of 1 / sqrt(1 - r) triples the digits of the estimate. */
VEC_INLINE vec_f32
rsqrt_f32(vec_f32 x)
{
	const vec_f32 y = vec_f32_rsqrt_estimate(x), r = vec_f32_fma(-x * y, y, vec_f32_splat(1));
	const vec_f32 refined =
		vec_f32_fma(y * r, vec_f32_fma(r, vec_f32_splat(0.375f), vec_f32_splat(0.5f)), y);

	if (__builtin_expect(!any_is_unusual(x), 1))
		return refined;
	return vec_f32_select((x >= FLT_MIN) & (x < INFINITY), refined, 1 / vec_f32_sqrt(x));
}

VEC_INLINE vec_f32
function_f32(enum qnn_unary kind, vec_f32 x, float alpha)
{
	switch (kind) {
	case QNN_UNARY_ELU:
		return vec_f32_fma(expm1_nonpositive(vec_f32_min(vec_f32_splat(0), x)),
				   vec_f32_splat(alpha), vec_f32_max(vec_f32_splat(0), x));
	case QNN_UNARY_HARD_SWISH:
		return x * (vec_f32_clamp(x + 3, vec_f32_splat(0), vec_f32_splat(6)) * (1.0f / 6));
	case QNN_UNARY_SIGMOID:
		return vec_sigmoid(x);
	case QNN_UNARY_TANH:
		return vec_tanh(x);
	case QNN_UNARY_EXP:
		return vec_exp(x);
	case QNN_UNARY_LOG:
		return vec_log(x);
	case QNN_UNARY_ERF:
		return vec_erf(x);
	case QNN_UNARY_RSQRT:
		return rsqrt_f32(x);
	case QNN_UNARY_GELU:
		return vec_gelu(x);
	case QNN_UNARY_GELU_TANH:
		/* (1 + tanh(y)) / 2 is sigmoid(2 * y). */
		return x *
		       vec_sigmoid(x * vec_f32_fma(x * x,
						   vec_f32_splat((float)(2 * QNN_GELU_CUBIC)),
						   vec_f32_splat((float)(2 * QNN_GELU_LINEAR))));
	case QNN_UNARY_SOFTPLUS:
		return vec_softplus(x);
	default:
		return simple_f32(kind, x, alpha);
	}
}

/* The error function of a double is rare enough to be left to the C library. */
VEC_INLINE vec_f64
lane_by_lane(double (*function)(double), vec_f64 x)
{
	for (int lane = 0; lane < VEC_F64_LANES; lane++)
		x[lane] = function(x[lane]);
	return x;
}

VEC_INLINE vec_f64
function_f64(enum qnn_unary kind, vec_f64 x, double alpha)
{
	switch (kind) {
	case QNN_UNARY_ELU:
		return vec_f64_select(x < 0, expm1_minus_abs_f64(x) * alpha, x);
	case QNN_UNARY_HARD_SWISH:
		return x * (vec_f64_clamp(x + 3, 0, 6) / 6);
	case QNN_UNARY_SIGMOID:
		return sigmoid_f64(x);
	case QNN_UNARY_TANH:
		return tanh_f64(x);
	case QNN_UNARY_EXP:
		return exp_f64(x);
	case QNN_UNARY_LOG:
		return log_f64(x);
	case QNN_UNARY_RSQRT:
		return 1 / vec_f64_sqrt(x);
	case QNN_UNARY_ERF:
		return lane_by_lane(erf, x);
	case QNN_UNARY_GELU:
		return vec_f64_clamp(x, -DBL_MAX, INFINITY) *
		       (lane_by_lane(erfc, -x * M_SQRT1_2) / 2);
	case QNN_UNARY_GELU_TANH:
		return x * sigmoid_f64(2 * x * (QNN_GELU_LINEAR + QNN_GELU_CUBIC * x * x));
	case QNN_UNARY_SOFTPLUS:
		return softplus_f64(x);
	default:
		return simple_f64(kind, x, alpha);
	}
}

VEC_INLINE vec_i32
compute(struct recipe recipe, const struct qnn_elementwise *how, vec_i32 a, vec_i32 b, vec_i32 c)
{
	(void)b;
	(void)c;

	const vec_i32 y = recipe.result == F32 ?
				  (vec_i32)function_f32(recipe.kind, (vec_f32)a, how->alpha) :
				  (vec_i32)function_f64(recipe.kind, (vec_f64)a, how->alpha);

	return recipe.kind == QNN_UNARY_CLIP ? within_range(recipe, how, y) : y;
}

/* Each function, and whether it is so little work that its loop gains from unrolling. */
/* clang-format off */
#define FOR_EACH_FUNCTION(X) \
	X(CLIP, true) X(LEAKY_RELU, true) X(ELU, false) X(HARD_SWISH, true) X(SIGMOID, false) \
	X(TANH, false) X(EXP, false) X(LOG, false) X(ERF, false) X(SQRT, false) X(RSQRT, false) \
	X(ABS, true) X(GELU, false) X(GELU_TANH, false) X(SOFTPLUS, false) X(FLOOR, true) \
	X(CEIL, true) X(ROUND, true) X(SIGN, true)
/* clang-format on */

#define DEFINE(KIND, is_light) \
	DEFINE_MAP(KIND##_f32, QNN_UNARY_##KIND, 4, is_light, F32, F32) \
	DEFINE_MAP(KIND##_f64, QNN_UNARY_##KIND, 8, false, F64, F64)
#define ENTRY(KIND, is_light) [QNN_UNARY_##KIND] = {[F32] = KIND##_f32, [F64] = KIND##_f64},

FOR_EACH_FUNCTION(DEFINE)

const struct qnn_unary_kernels SIMD_NAME(qnn_unary_kernels) = {{FOR_EACH_FUNCTION(ENTRY)}};
