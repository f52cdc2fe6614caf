/* SPDX-License-Identifier: BSD-3-Clause */

/* Compares a model's results and ports with what its case expects. */

#include "compare.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static bool
is_float(enum qdev_io_type type)
{
	return type >= QDEV_IO_TYPE_FP8_E4M3;
}

/* A long double holds every value of every type. */
static long double
element(enum qdev_io_type type, const uint8_t *tensor, size_t index)
{
	size_t size = qdev_io_type_size(type);
	union {
		int64_t i64;
		uint64_t u64;
		double f64;
	} bits = {0};
	int unused_bits = 64 - 8 * (int)size;
	float value;

	memcpy(&bits, tensor + index * size, size);
	switch (type) {
	case QDEV_IO_TYPE_INT8:
	case QDEV_IO_TYPE_INT16:
	case QDEV_IO_TYPE_INT32:
	case QDEV_IO_TYPE_INT64:
		return (int64_t)(bits.u64 << unused_bits) >> unused_bits;
	case QDEV_IO_TYPE_FLOAT64:
		return bits.f64;
	default:
		if (!is_float(type))
			return bits.u64;
		qdev_io_convert(&(struct qdev_io_tensor){.type = type}, QDEV_IO_TO_FLOAT32, &bits,
				&value);
		return value;
	}
}

static double
largest_finite(const struct qnn_port *port, const uint8_t *tensor)
{
	double largest = 0;

	for (size_t i = 0; i < port->nb_elements; i++) {
		double value = fabs((double)element(port->type, tensor, i));

		if (isfinite(value))
			largest = fmax(largest, value);
	}
	return largest;
}

static bool
compare_tensor(struct test_case *test, const struct qnn_port *port, const uint8_t *got,
	       const uint8_t *want, double slack)
{
	const struct tolerance *tolerance = &test->tolerance;
	double fixed = tolerance->lsb, relative = 0;

	if (memcmp(got, want, port->size) == 0)
		return true;
	if (is_float(port->type)) {
		fixed = tolerance->absolute + tolerance->scaled * largest_finite(port, want);
		relative = tolerance->relative;
	}
	for (size_t i = 0; i < port->nb_elements; i++) {
		long double a = element(port->type, got, i), b = element(port->type, want, i);
		long double allowed = fixed + slack / port->scale + relative * fabsl(b);

		if (a == b || (isnan(a) && isnan(b)) || (isfinite(b) && fabsl(a - b) <= allowed))
			continue;
		return case_fail(test, "output '%s'[%zu] is %.9Lg, not %.9Lg within %.3Lg",
				 port->name, i, a, b, allowed);
	}
	return true;
}

bool
compare_outputs(struct test_case *test, const struct qnn_signature *signature, const uint8_t *got,
		const uint8_t *want, double slack)
{
	size_t at = 0;

	for (uint32_t t = 0; t < signature->nb_outputs; t++) {
		if (!compare_tensor(test, &signature->outputs[t], got + at, want + at, slack))
			return false;
		at += signature->outputs[t].size;
	}
	return true;
}

static void
print_ports(FILE *text, const char *kind, const struct qnn_port *ports, uint32_t count)
{
	for (const struct qnn_port *port = ports; port < ports + count; port++) {
		fprintf(text, "%s %s [", kind, qdev_io_type_name(port->type));
		for (uint32_t axis = 0; axis < port->shape.rank; axis++)
			fprintf(text, "%s%u", axis > 0 ? "," : "", port->shape.dim[axis]);
		fprintf(text, "] %.9g %d\n", port->scale, port->zero_point);
	}
}

static bool
compare_ports(struct test_case *test, const struct qnn_signature *signature)
{
	char ports[sizeof(test->ports)] = "";
	FILE *text = fmemopen(ports, sizeof(ports) - 1, "w");

	print_ports(text, "input", signature->inputs, signature->nb_inputs);
	print_ports(text, "output", signature->outputs, signature->nb_outputs);
	fclose(text);
	if (test->ports[0] == '\0' || strcmp(ports, test->ports) == 0)
		return true;
	return case_fail(test, "the ports are\n%sand not\n%s", ports, test->ports);
}

static bool
compare_names(struct test_case *test, const struct qnn_signature *signature)
{
	char names[sizeof(test->names)] = "";
	FILE *text = fmemopen(names, sizeof(names) - 1, "w");

	for (uint32_t i = 0; i < signature->nb_inputs; i++)
		fprintf(text, " %s", signature->inputs[i].name);
	for (uint32_t i = 0; i < signature->nb_outputs; i++)
		fprintf(text, " %s", signature->outputs[i].name);
	fclose(text);
	return test->names[0] == '\0' || strcmp(names + 1, test->names) == 0 ||
	       case_fail(test, "the names are%s, not %s", names, test->names);
}

static bool
compare_metadata(struct test_case *test, const struct qnn_signature *signature)
{
	char lines[sizeof(test->metadata)], *rest = memcpy(lines, test->metadata, sizeof(lines));

	while (rest != NULL && *rest != '\0') {
		char *want = strsep(&rest, "\n");
		const char *key = strsep(&want, " ");
		const char *got = qnn_signature_metadata(signature, key);

		if (got == NULL || want == NULL ? got != want : strcmp(got, want) != 0)
			return case_fail(test, "the metadata '%s' is %s, not %s", key,
					 got != NULL ? got : "absent",
					 want != NULL ? want : "absent");
	}
	return true;
}

bool
compare_signature(struct test_case *test, const struct qnn_signature *signature)
{
	return compare_ports(test, signature) && compare_names(test, signature) &&
	       compare_metadata(test, signature);
}
