/* SPDX-License-Identifier: BSD-3-Clause */

/* What each kind of BINARY node means for one pair of integers, or of real values. */

#include "graph/scalar.h"

#include <math.h>

#include "graph/fixed_point.h"

double
qnn_scalar_max(double a, double b)
{
	return a > b || isnan(a) ? a : b;
}

static double
real_min(double a, double b)
{
	return a < b || isnan(a) ? a : b;
}

bool
qnn_scalar_is_less(const struct qnn_node *operand, union qnn_value a, union qnn_value b)
{
	if (!qnn_node_is_integer(operand))
		return a.real < b.real;
	return operand->type == QDEV_IO_TYPE_UINT64 ? (uint64_t)a.integer < (uint64_t)b.integer :
						      a.integer < b.integer;
}

/* Rounded toward zero. The one quotient that overflows wraps, and dividing by zero gives zero. */
static int64_t
integer_quotient(const struct qnn_node *operand, int64_t a, int64_t b)
{
	if (b == 0)
		return 0;
	if (operand->type == QDEV_IO_TYPE_UINT64)
		return (int64_t)((uint64_t)a / (uint64_t)b);
	return b == -1 ? (int64_t)(0 - (uint64_t)a) : a / b;
}

static int64_t
integer_division(enum qnn_binary kind, const struct qnn_node *operand, int64_t a, int64_t b)
{
	int64_t quotient = integer_quotient(operand, a, b);
	int64_t rest = (int64_t)((uint64_t)a - (uint64_t)quotient * (uint64_t)b);
	bool was_rounded_up = operand->type != QDEV_IO_TYPE_UINT64 && b != 0 && rest != 0 &&
			      (rest < 0) != (b < 0);

	if (kind == QNN_BINARY_FLOOR_DIV)
		return quotient - was_rounded_up;
	if (kind == QNN_BINARY_FLOOR_MOD)
		return was_rounded_up ? rest + b : rest;
	return kind == QNN_BINARY_DIV ? quotient : rest;
}

/* A negative exponent gives a fraction, which is truncated to 0 unless the base is 1 or -1. */
static int64_t
integer_power(const struct qnn_node *operand, int64_t base, int64_t exponent)
{
	uint64_t result = 1, square = base;

	if (exponent < 0 && operand->type != QDEV_IO_TYPE_UINT64 && base != 1 && base != -1)
		return 0;
	for (uint64_t bits = exponent; bits != 0; bits >>= 1, square *= square)
		if (bits & 1)
			result *= square;
	return (int64_t)result;
}

/* Sums, differences and products wrap. */
static int64_t
integer_binary(enum qnn_binary kind, const struct qnn_node *operand, union qnn_value a,
	       union qnn_value b)
{
	uint64_t bits_a = a.integer, bits_b = b.integer;

	switch (kind) {
	case QNN_BINARY_ADD:
		return (int64_t)(bits_a + bits_b);
	case QNN_BINARY_SUB:
		return (int64_t)(bits_a - bits_b);
	case QNN_BINARY_MUL:
		return (int64_t)(bits_a * bits_b);
	case QNN_BINARY_LEAKY:
		return qnn_scalar_is_less(operand, a, (union qnn_value){0}) ?
			       (int64_t)(bits_a * bits_b) :
			       a.integer;
	case QNN_BINARY_FIXED_MULTIPLY:
		return qnn_fixed_multiply((int32_t)a.integer, (int32_t)b.integer);
	case QNN_BINARY_FIXED_SHIFT_RIGHT:
		return qnn_fixed_shift_right((int32_t)a.integer, (int)(b.integer & 31));
	case QNN_BINARY_POWER:
		return integer_power(operand, a.integer, b.integer);
	case QNN_BINARY_MAX:
		return qnn_scalar_is_less(operand, a, b) ? b.integer : a.integer;
	case QNN_BINARY_MIN:
		return qnn_scalar_is_less(operand, a, b) ? a.integer : b.integer;
	case QNN_BINARY_SQUARED_DIFFERENCE:
		return (int64_t)((bits_a - bits_b) * (bits_a - bits_b));
	case QNN_BINARY_EQUAL:
		return a.integer == b.integer;
	case QNN_BINARY_NOT_EQUAL:
		return a.integer != b.integer;
	case QNN_BINARY_LESS:
		return qnn_scalar_is_less(operand, a, b);
	case QNN_BINARY_LESS_EQUAL:
		return !qnn_scalar_is_less(operand, b, a);
	default:
		return integer_division(kind, operand, a.integer, b.integer);
	}
}

static double
floor_mod(double a, double b)
{
	double rest = fmod(a, b);

	return rest != 0 && (rest < 0) != (b < 0) ? rest + b : rest;
}

/* Frameworks round the quotient to the operands' type first: in float32, 1 over 0.1 is 10. */
static double
floor_div(const struct qnn_node *operand, double a, double b)
{
	return floor(operand->type == QDEV_IO_TYPE_FLOAT64 ? a / b : (float)(a / b));
}

static double
real_binary(enum qnn_binary kind, const struct qnn_node *operand, double a, double b)
{
	switch (kind) {
	case QNN_BINARY_ADD:
		return a + b;
	case QNN_BINARY_SUB:
		return a - b;
	case QNN_BINARY_MUL:
		return a * b;
	case QNN_BINARY_DIV:
		return a / b;
	case QNN_BINARY_MAX:
		return qnn_scalar_max(a, b);
	case QNN_BINARY_MIN:
		return real_min(a, b);
	case QNN_BINARY_SQUARED_DIFFERENCE:
		return (a - b) * (a - b);
	case QNN_BINARY_POWER:
		return pow(a, b);
	case QNN_BINARY_LEAKY:
		return a < 0 ? a * b : a;
	case QNN_BINARY_FLOOR_DIV:
		return floor_div(operand, a, b);
	case QNN_BINARY_FLOOR_MOD:
		return floor_mod(a, b);
	case QNN_BINARY_REMAINDER:
		return fmod(a, b);
	case QNN_BINARY_EQUAL:
		return a == b;
	case QNN_BINARY_NOT_EQUAL:
		return a != b;
	case QNN_BINARY_LESS:
		return a < b;
	default:
		return a <= b;
	}
}

union qnn_value
qnn_scalar_binary(enum qnn_binary kind, const struct qnn_node *operand, union qnn_value a,
		  union qnn_value b)
{
	if (qnn_node_is_integer(operand))
		return (union qnn_value){.integer = integer_binary(kind, operand, a, b)};
	return (union qnn_value){.real = real_binary(kind, operand, a.real, b.real)};
}
