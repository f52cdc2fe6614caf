/* SPDX-License-Identifier: BSD-3-Clause */

/* Parses and prints the device's arguments, both from one table. */

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <sched.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#include <rte_kvargs.h>

#include "engines/engine.h"
#include "qdev_args.h"

/* As long as ml/cnxk waits for an op. */
#define DEFAULT_TIMEOUT_US 5000000

#define REFUSE(message, ...) (snprintf(message, QDEV_ARGS_MESSAGE_SIZE, __VA_ARGS__), -EINVAL)

enum arg_kind {
	ARG_CHOICE,
	ARG_UINT32,
	ARG_UINT64,
	ARG_RATE,
	ARG_CPUS,
	ARG_DIM,
};

struct arg {
	const char *key;
	size_t offset;
	enum arg_kind kind;
	uint64_t max;
	const char *choices; /* In the order of the field's enum, with '|' between them. */
};

#define CHOICE(key, choices) \
	{ \
#key, offsetof(struct qdev_args, key), ARG_CHOICE, 0, choices \
	}
#define VALUE(key, path, kind, max) \
	{ \
#key, offsetof(struct qdev_args, path), kind, max, NULL \
	}

static const struct arg arg_table[] = {
	CHOICE(engine, "auto|native|onnxruntime|null"),
	CHOICE(precise, "0|1"),
	CHOICE(layout, "packed|split"),
	VALUE(workers, workers, ARG_UINT32, QDEV_MAX_WORKERS),
	VALUE(worker_cpus, worker_cpus, ARG_CPUS, CPU_SETSIZE - 1),
	CHOICE(profile, "none|cn10k"),
	VALUE(memory_kb, memory_kb, ARG_UINT32, UINT32_MAX),
	VALUE(latency_us, timing.latency_us, ARG_UINT32, UINT32_MAX),
	VALUE(jitter_us, timing.jitter_us, ARG_UINT32, UINT32_MAX),
	VALUE(sample_ns, timing.sample_ns, ARG_UINT32, UINT32_MAX),
	VALUE(hw_engines, timing.hw_engines, ARG_UINT32, RTE_PMD_QDEV_MAX_HW_ENGINES),
	VALUE(seed, faults.seed, ARG_UINT64, UINT64_MAX),
	VALUE(fail_every, faults.fail_every, ARG_UINT32, UINT32_MAX),
	VALUE(fail_rate, faults.fail_rate, ARG_RATE, 1),
	VALUE(timeout_rate, faults.timeout_rate, ARG_RATE, 1),
	VALUE(timeout_us, faults.timeout_us, ARG_UINT32, UINT32_MAX),
	VALUE(corrupt_rate, faults.corrupt_rate, ARG_RATE, 1),
	VALUE(refuse_rate, faults.refuse_rate, ARG_RATE, 1),
	VALUE(fail_loads, faults.fail_loads, ARG_UINT32, UINT32_MAX),
	VALUE(fail_starts, faults.fail_starts, ARG_UINT32, UINT32_MAX),
	CHOICE(simd_bits, "auto|64|128|256|512"),
	CHOICE(layer_stats, "0|1"),
	VALUE(dim, dim, ARG_DIM, INT32_MAX),
};

static_assert(RTE_DIM(arg_table) - 1 + QDEV_MAX_DIMS <= RTE_KVARGS_MAX,
	      "what qdev_args_print() writes must parse");

/* Returns the choice with this index and its length, or NULL past the last. */
static const char *
choice_at(const char *choices, uint32_t index, int *length)
{
	for (; index > 0; index--) {
		choices = strchr(choices, '|');
		if (choices == NULL)
			return NULL;
		choices++;
	}
	*length = strcspn(choices, "|");
	return choices;
}

static bool
parse_choice(const char *text, const char *choices, uint32_t *index)
{
	const char *choice;
	int length;

	for (*index = 0; (choice = choice_at(choices, *index, &length)) != NULL; (*index)++)
		if (strncmp(text, choice, length) == 0 && text[length] == '\0')
			return true;
	return false;
}

/* Reads a decimal or 0x number and moves past it. A leading zero does not mean octal. */
static bool
scan_number(const char **text, uint64_t max, uint64_t *value)
{
	char *end;

	if (!isdigit((unsigned char)**text))
		return false;
	errno = 0;
	*value = strtoull(*text, &end, strncasecmp(*text, "0x", 2) == 0 ? 16 : 10);
	*text = end;
	return errno == 0 && *value <= max;
}

static bool
parse_number(const char *text, uint64_t max, uint64_t *value)
{
	return scan_number(&text, max, value) && *text == '\0';
}

static bool
parse_rate(const char *text, double *rate)
{
	char *end;

	*rate = strtod(text, &end);
	return end != text && *end == '\0' && *rate >= 0 && *rate <= 1;
}

/* Reads "3", "2-5" or "[1,4-6]". */
static bool
parse_cpus(const char *text, uint64_t max, struct qdev_cpu_list *list)
{
	bool is_bracketed = *text == '[';

	list->count = 0;
	text += is_bracketed;
	for (;; text++) {
		uint64_t first, last;

		if (!scan_number(&text, max, &first))
			return false;
		last = first;
		if (*text == '-') {
			text++;
			if (!scan_number(&text, max, &last))
				return false;
		}
		if (last < first || last - first >= RTE_DIM(list->cpus) - list->count)
			return false;
		while (first <= last)
			list->cpus[list->count++] = first++;
		if (*text != ',')
			return strcmp(text, is_bracketed ? "]" : "") == 0;
	}
}

/* A name may hold colons, but nothing that rte_kvargs would take for its own. */
static bool
is_dim_name(const char *text, size_t length)
{
	for (size_t i = 0; i < length; i++)
		if (text[i] < ' ' || text[i] > '~' || strchr(",=[]", text[i]) != NULL)
			return false;
	return length > 0 && length < QDEV_DIM_NAME_SIZE;
}

/* Reads "NAME:N" into the list. A name that comes again takes its later size. */
static bool
parse_dim(const char *text, uint64_t max, struct qdev_dim_list *list)
{
	const char *colon = strrchr(text, ':');
	char name[QDEV_DIM_NAME_SIZE] = "";
	uint32_t index = 0;
	uint64_t size;

	if (colon == NULL || !is_dim_name(text, colon - text) ||
	    !parse_number(colon + 1, max, &size) || size == 0)
		return false;
	memcpy(name, text, colon - text);
	while (index < list->count && strcmp(list->dims[index].name, name) != 0)
		index++;
	if (index == RTE_DIM(list->dims))
		return false;
	memcpy(list->dims[index].name, name, sizeof(name));
	list->dims[index].size = size;
	list->count += index == list->count;
	return true;
}

static int
parse_value(const struct arg *arg, const char *text, void *field, char *message)
{
	char shown[64];
	uint64_t number;

	qdev_printable(shown, sizeof(shown), text);
	switch (arg->kind) {
	case ARG_CHOICE:
		if (parse_choice(text, arg->choices, field))
			return 0;
		return REFUSE(message, "%s=%s: allowed values are %s", arg->key, shown,
			      arg->choices);
	case ARG_RATE:
		if (parse_rate(text, field))
			return 0;
		return REFUSE(message, "%s=%s: allowed values are probabilities from 0 to 1",
			      arg->key, shown);
	case ARG_CPUS:
		if (parse_cpus(text, arg->max, field))
			return 0;
		return REFUSE(message,
			      "%s=%s: allowed values are up to %d CPUs, as 3, 2-5 or [1,4-6]",
			      arg->key, shown, QDEV_MAX_WORKERS);
	case ARG_DIM:
		if (parse_dim(text, arg->max, field))
			return 0;
		return REFUSE(message,
			      "%s=%s: allowed are up to %d of NAME:N or AXIS:N, with N from 1 to "
			      "%" PRIu64,
			      arg->key, shown, QDEV_MAX_DIMS, arg->max);
	default:
		if (!parse_number(text, arg->max, &number))
			return REFUSE(message,
				      "%s=%s: allowed values are integers from 0 to %" PRIu64,
				      arg->key, shown, arg->max);
		if (arg->kind == ARG_UINT32)
			*(uint32_t *)field = number;
		else
			*(uint64_t *)field = number;
		return 0;
	}
}

static int
parse_pair(struct qdev_args *args, const struct rte_kvargs_pair *pair, char *message)
{
	char shown[64];

	for (size_t i = 0; i < RTE_DIM(arg_table); i++) {
		const struct arg *arg = &arg_table[i];

		if (strcmp(pair->key, arg->key) == 0)
			return parse_value(arg, pair->value != NULL ? pair->value : "",
					   (char *)args + arg->offset, message);
	}
	return REFUSE(message, "unknown argument '%s'; allowed are " QDEV_ARGS_USAGE,
		      qdev_printable(shown, sizeof(shown), pair->key));
}

/* rte_kvargs drops the first value of "a=b=c" without a word. */
static bool
has_stray_equals(const char *text)
{
	bool is_in_list = false, has_value = false;

	for (; *text != '\0'; text++) {
		if (*text == '=' && has_value)
			return true;
		if (*text == '[' || *text == ']')
			is_in_list = *text == '[';
		if (*text == '=' || (*text == ',' && !is_in_list))
			has_value = *text == '=';
	}
	return false;
}

static int
check_combination(const struct qdev_args *args, char *message)
{
	if (qdev_engine_of(args->engine) == NULL)
		return REFUSE(message,
			      "engine=onnxruntime is not in this build; allowed values are "
			      "auto|native|null");
	if (args->precise && args->engine != QDEV_ENGINE_AUTO && args->engine != QDEV_ENGINE_NATIVE)
		return REFUSE(message, "precise=1 is allowed only with engine=auto|native");
	if (args->worker_cpus.count > 0 && args->workers == 0)
		return REFUSE(message, "worker_cpus is allowed only with workers=1 or more");
	return 0;
}

int
qdev_args_parse(struct qdev_args *args, const char *text, char message[QDEV_ARGS_MESSAGE_SIZE])
{
	struct rte_kvargs *list;
	int ret = 0;

	*args = (struct qdev_args){.timing.hw_engines = 1, .faults.timeout_us = DEFAULT_TIMEOUT_US};
	if (text == NULL)
		return 0;

	errno = 0;
	list = has_stray_equals(text) ? NULL : rte_kvargs_parse(text, NULL);
	if (list == NULL && errno == ENOMEM) {
		snprintf(message, QDEV_ARGS_MESSAGE_SIZE, "out of memory");
		return -ENOMEM;
	}
	if (list == NULL)
		return REFUSE(message,
			      "allowed are up to %d key=value pairs with commas between them",
			      RTE_KVARGS_MAX);
	for (unsigned int i = 0; i < list->count && ret == 0; i++)
		ret = parse_pair(args, &list->pairs[i], message);
	rte_kvargs_free(list);
	return ret != 0 ? ret : check_combination(args, message);
}

unsigned int
qdev_args_simd_bits(const struct qdev_args *args)
{
	return args->simd_bits != 0 ? 32u << args->simd_bits : UINT_MAX;
}

static void
print_value(const struct arg *arg, const void *field, FILE *file)
{
	const struct qdev_cpu_list *list = field;
	const struct qdev_dim_list *dims = field;
	const char *choice;
	int length = 0;

	switch (arg->kind) {
	case ARG_CHOICE:
		choice = choice_at(arg->choices, *(const uint32_t *)field, &length);
		fwrite(choice, 1, length, file);
		break;
	case ARG_UINT32:
		fprintf(file, "%" PRIu32, *(const uint32_t *)field);
		break;
	case ARG_UINT64:
		fprintf(file, "%" PRIu64, *(const uint64_t *)field);
		break;
	case ARG_RATE:
		fprintf(file, "%.15g", *(const double *)field);
		break;
	case ARG_CPUS:
		for (uint32_t i = 0; i < list->count; i++)
			fprintf(file, "%c%u", i == 0 ? '[' : ',', list->cpus[i]);
		fputc(']', file);
		break;
	case ARG_DIM:
		for (uint32_t i = 0; i < dims->count; i++)
			fprintf(file, "%s%s:%u", i == 0 ? "" : ",dim=", dims->dims[i].name,
				dims->dims[i].size);
		break;
	}
}

void
qdev_args_print(const struct qdev_args *args, FILE *file)
{
	for (size_t i = 0; i < RTE_DIM(arg_table); i++) {
		if ((arg_table[i].kind == ARG_CPUS && args->worker_cpus.count == 0) ||
		    (arg_table[i].kind == ARG_DIM && args->dim.count == 0))
			continue;
		fprintf(file, "%s%s=", i == 0 ? "" : ",", arg_table[i].key);
		print_value(&arg_table[i], (const char *)args + arg_table[i].offset, file);
	}
}
