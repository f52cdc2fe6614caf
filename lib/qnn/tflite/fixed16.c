/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * TFLite takes these functions from gemmlowp, whose results are a few steps from the nearest. Its
 * order of operations is kept here, since every rounding shows in a model's output.
 */

#include "tflite/fixed16.h"

#include <math.h>
#include <stdlib.h>

#include "graph/fixed_point.h"

#define BITS 15
#define ONE INT16_MAX /* The nearest that Q0.15 has. */

static int32_t
saturate(int32_t x)
{
	return QNN_MAX(QNN_MIN(x, INT16_MAX), INT16_MIN);
}

static int32_t
constant(double value, int integer_bits)
{
	return (int32_t)lround(ldexp(value, BITS - integer_bits));
}

/* The integer bits of the operands add up. */
static int32_t
multiply(int32_t a, int32_t b)
{
	return saturate((a * b + (1 << (BITS - 1))) >> BITS);
}

/* For x in [-1/4, 0), in Q0.15: Taylor's series around -1/8, to the fourth power. */
static int32_t
exp_near_zero(int32_t x)
{
	const int32_t centre = constant(exp(-0.125), 0), d = x + constant(0.125, 0);
	const int32_t square = multiply(d, d), cube = multiply(square, d);
	int32_t tail = qnn_fixed_shift_right(multiply(square, square), 2) + cube;

	tail = qnn_fixed_shift_right(multiply(tail, constant(1.0 / 3, 0)) + square, 1);
	return saturate(centre + multiply(centre, d + tail));
}

/* For x up to 0. Each bit of x from a quarter upwards is one more constant factor. */
static int32_t
exp_of_negative(int32_t x, int integer_bits)
{
	const int fraction_bits = BITS - integer_bits;
	const int32_t quarter = 1 << (fraction_bits - 2);
	const int32_t rest = (x & (quarter - 1)) - quarter, quarters = rest - x;
	int32_t result = exp_near_zero(rest * (1 << integer_bits));

	if (x == 0)
		return ONE;
	if (x < -(32 << fraction_bits))
		return 0;
	for (int power = -2; power < QNN_MIN(integer_bits, 5); power++)
		if ((quarters >> (fraction_bits + power) & 1) != 0)
			result = multiply(result, constant(exp(-ldexp(1, power)), 0));
	return result;
}

/* 2 / (1 + x) in Q2.13 for x in [0, 1], by three Newton steps from a linear guess. */
static int32_t
two_over_one_plus(int32_t x)
{
	const int32_t half = (x + ONE + 1) / 2;
	int32_t y = constant(48.0 / 17, 2) + multiply(half, constant(-32.0 / 17, 2));

	for (int i = 0; i < 3; i++)
		y += saturate(multiply(y, constant(1, 2) - multiply(half, y)) * 4);
	return y;
}

int32_t
qnn_fixed16_sigmoid(int32_t x, int integer_bits)
{
	int32_t of_size = saturate(two_over_one_plus(exp_of_negative(-abs(x), integer_bits)) * 2);

	return x > 0 ? of_size : x < 0 ? ONE - of_size : constant(0.5, 0);
}

int32_t
qnn_fixed16_tanh(int32_t x, int integer_bits)
{
	/* One more integer bit doubles x. */
	int32_t of_size = saturate(
		(two_over_one_plus(exp_of_negative(-abs(x), integer_bits + 1)) - constant(1, 2)) *
		4);

	return x > 0 ? of_size : x < 0 ? -of_size : 0;
}
