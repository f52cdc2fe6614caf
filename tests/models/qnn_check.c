/* SPDX-License-Identifier: BSD-3-Clause */

/* Checks case folders on every instruction set that the CPU has, and in precise mode. */

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "compare.h"
#include "odd_buffer.h"
#include "run.h"

#define USAGE \
	"Usage: qnn-check [--expect LINES] FOLDER...\n" \
	"LINES add to the expect.txt of the folders after them; see tests/models/cases.py.\n"

/* A larger model takes seconds for each batch in precise mode or under an emulator. */
#define SMALL_MODEL_BYTES 16384
/* And a larger one than this takes seconds for each sample. */
#define LARGE_MODEL_BYTES (2 << 20)

enum verdict {
	PASSED,
	REFUSED,
	FAILED,
};

/* One model on its way through a case's samples. */
struct trial {
	struct test_case *test;
	const struct qnn_model *model;
	const struct qnn_signature *signature;
	size_t input_size, output_size; /* Of a sample. */
	size_t nb_samples;
	uint8_t *alone; /* The result of each sample in a batch of its own. */
	char step[64];	/* What is being checked. */
};

static bool
must_fail(const struct trial *trial, size_t sample)
{
	return sample < QNN_MAX_BATCH && (trial->test->failing_samples >> sample & 1);
}

static bool
is_quantized(const struct qnn_port *ports, uint32_t count)
{
	for (uint32_t i = 0; i < count; i++)
		if (ports[i].scale != 1 || ports[i].zero_point != 0)
			return true;
	return false;
}

/* A quantized model's reference rounds between layers, which precise mode does not. */
static bool
has_precise_reference(const struct trial *trial)
{
	const struct qnn_signature *signature = trial->signature;

	if (trial->test->precise != PRECISE_UNLESS_QUANTIZED)
		return trial->test->precise == PRECISE_OWN_TOLERANCE;
	return !is_quantized(signature->inputs, signature->nb_inputs) &&
	       !is_quantized(signature->outputs, signature->nb_outputs);
}

static bool
check_alone(struct trial *trial, size_t sample, bool precise)
{
	struct test_case *test = trial->test;
	const uint8_t *input = test->inputs.bytes + sample * trial->input_size;
	size_t at = sample * trial->output_size;
	bool failed = run_samples(trial->model, &input, 1, trial->alone + at, POISON) != 0;

	snprintf(trial->step, sizeof(trial->step), "sample %zu", sample);
	if (failed != must_fail(trial, sample))
		return case_fail(test, "it %s", failed ? "failed" : "did not fail");
	if (failed || (precise && !has_precise_reference(trial)))
		return true;
	return compare_outputs(test, trial->signature, trial->alone + at, test->outputs.bytes + at,
			       precise ? test->precise_slack : 0);
}

/* The batch starts at a sample, and the scratch holds a byte, that both vary with its size. */
static bool
check_batch(struct trial *trial, uint32_t count)
{
	uint8_t *outputs = odd_buffer_new(count * trial->output_size);
	const uint8_t *inputs[QNN_MAX_BATCH];
	uint32_t s;

	for (s = 0; s < count; s++)
		inputs[s] = trial->test->inputs.bytes +
			    (count + s) % trial->nb_samples * trial->input_size;

	uint64_t failed = run_samples(trial->model, inputs, count, outputs, (uint8_t)(count * 37));

	for (s = 0; s < count; s++) {
		size_t sample = (count + s) % trial->nb_samples, size = trial->output_size;

		if ((failed >> s & 1) != must_fail(trial, sample) ||
		    (!must_fail(trial, sample) &&
		     memcmp(outputs + s * size, trial->alone + sample * size, size) != 0))
			break;
	}
	odd_buffer_free(outputs);
	snprintf(trial->step, sizeof(trial->step), "batch of %u", count);
	return s == count || case_fail(trial->test, "place %u differs from its sample alone", s);
}

static bool
check_samples(struct trial *trial, const struct qnn_config *config)
{
	/* Around the lane counts. The first is for every model, the rest for fast ones. */
	static const uint32_t counts[] = {3, 2, 8, 17, 32, 47, QNN_MAX_BATCH};
	bool is_small = trial->test->model.size + trial->input_size <= SMALL_MODEL_BYTES;
	bool is_large = trial->test->model.size > LARGE_MODEL_BYTES;
	bool is_fast =
		!config->precise && !is_large && (is_small || config->isa != SIMD_ISA_GENERIC);
	size_t nb_counts = is_fast ? sizeof(counts) / sizeof(counts[0]) : 1;

	if (config->precise && !is_small && trial->nb_samples > 2)
		trial->nb_samples = 2;
	if (config->precise && is_large) {
		trial->nb_samples = 1;
		nb_counts = 0;
	}
	for (size_t sample = 0; sample < trial->nb_samples; sample++)
		if (!check_alone(trial, sample, config->precise))
			return false;
	for (size_t i = 0; i < nb_counts; i++)
		if (!check_batch(trial, counts[i]))
			return false;
	return true;
}

static bool
count_samples(struct trial *trial)
{
	const struct qnn_signature *signature = trial->signature;
	struct test_case *test = trial->test;

	trial->input_size = sample_size(signature->inputs, signature->nb_inputs);
	trial->output_size = sample_size(signature->outputs, signature->nb_outputs);
	trial->nb_samples = trial->output_size > 0 ? test->outputs.size / trial->output_size : 0;
	if (trial->nb_samples > 0 && test->inputs.size == trial->nb_samples * trial->input_size &&
	    test->outputs.size == trial->nb_samples * trial->output_size)
		return true;
	return case_fail(test, "files of %zu and %zu bytes do not hold samples of %zu and %zu",
			 test->inputs.size, test->outputs.size, trial->input_size,
			 trial->output_size);
}

/* A tolerance is for the reference: integer results still agree between instruction sets. */
static bool
check_same_integers(struct trial *trial, uint8_t **generic)
{
	const struct qnn_signature *signature = trial->signature;
	bool is_integer = trial->test->failing_samples == 0 &&
			  signature->format == QNN_FORMAT_TFLITE && trial->test->tolerance.lsb > 0;

	for (uint32_t t = 0; t < signature->nb_inputs; t++)
		is_integer &= qdev_io_type_size(signature->inputs[t].type) == 1;
	for (uint32_t t = 0; t < signature->nb_outputs; t++)
		is_integer &= qdev_io_type_size(signature->outputs[t].type) == 1;
	if (*generic == NULL)
		*generic = memcpy(odd_buffer_new(trial->test->outputs.size), trial->alone,
				  trial->test->outputs.size);
	snprintf(trial->step, sizeof(trial->step), "all samples");
	return !is_integer || memcmp(*generic, trial->alone, trial->test->outputs.size) == 0 ||
	       case_fail(trial->test, "the results differ from those of the generic kernels");
}

static enum verdict
judge_refusal(struct test_case *test, int status, const struct qnn_error *error)
{
	bool is_expected = status == test->refusal && strstr(error->text, test->message) != NULL;

	if (status == 0)
		case_fail(test, "it loads, but should be refused");
	else
		case_fail(test, "refused with %d: %s", status, error->text);
	return is_expected || (status == -ENOTSUP && test->may_be_unsupported) ? REFUSED : FAILED;
}

static enum verdict
check_config(struct test_case *test, struct qnn_config config, uint8_t **generic)
{
	struct qnn_error error = {""};
	struct qnn_model *model = NULL;
	int status = qnn_model_load(test->model.bytes, test->model.size, &config, &model, &error);

	if (status == 0 && test->refusal != 0)
		qnn_model_free(model);
	if (status != 0 || test->refusal != 0)
		return judge_refusal(test, status, &error);

	struct trial trial = {test, model, qnn_model_signature(model), .step = "load"};
	bool passed;

	trial.alone = odd_buffer_new(test->outputs.size);
	passed = compare_signature(test, trial.signature) && count_samples(&trial) &&
		 check_samples(&trial, &config) &&
		 (config.precise || check_same_integers(&trial, generic));
	if (!passed) {
		size_t used = strlen(test->problem);

		snprintf(test->problem + used, sizeof(test->problem) - used, " (%s, %s)",
			 config.precise ? "precise" : simd_isa_name(config.isa), trial.step);
	}
	odd_buffer_free(trial.alone);
	qnn_model_free(model);
	return passed ? PASSED : FAILED;
}

static struct qnn_config
config_of(const struct test_case *test, enum simd_isa isa, bool precise)
{
	return (struct qnn_config){
		.isa = isa, .precise = precise, .nb_dims = test->nb_dims, .dims = test->dims};
}

static bool
check_signature(struct test_case *test)
{
	const struct qnn_config config = config_of(test, SIMD_ISA_GENERIC, false);
	struct qnn_model *model;
	struct qnn_error error;

	if (test->ports[0] == '\0' && test->names[0] == '\0' && test->metadata[0] == '\0')
		return true;
	if (qnn_model_inspect(test->model.bytes, test->model.size, &config, &model, &error) != 0)
		return case_fail(test, "the signature is unreadable: %s", error.text);

	bool agree = compare_signature(test, qnn_model_signature(model));

	qnn_model_free(model);
	return agree;
}

static enum verdict
check_case(struct test_case *test)
{
	enum verdict verdict = check_signature(test) ? PASSED : FAILED;
	uint8_t *generic = NULL;

	for (int isa = 0; isa < SIMD_ISA_COUNT && verdict == PASSED; isa++)
		if (simd_isa_is_supported(isa))
			verdict = check_config(test, config_of(test, isa, false), &generic);
	if (verdict == PASSED)
		verdict = check_config(test, config_of(test, SIMD_ISA_GENERIC, true), &generic);
	odd_buffer_free(generic);
	return verdict;
}

int
main(int argc, char **argv)
{
	static const char *const labels[] = {"PASS", "REFUSED", "FAIL"};
	unsigned int counts[FAILED + 1] = {0};
	const char *extra = NULL;
	struct test_case test;

	setlinebuf(stdout);
	for (int isa = 0; isa < SIMD_ISA_COUNT; isa++)
		if (!simd_isa_is_supported(isa))
			printf("Skipping %s, which this CPU lacks\n", simd_isa_name(isa));
	for (int i = 1; i < argc; i++) {
		if (strcmp(argv[i], "--expect") == 0 && i + 1 < argc) {
			extra = argv[++i];
			continue;
		}

		enum verdict verdict =
			case_open(&test, argv[i], extra) ? check_case(&test) : FAILED;

		printf("%s %s%s%s\n", labels[verdict], argv[i], verdict == PASSED ? "" : ": ",
		       verdict == PASSED ? "" : test.problem);
		counts[verdict]++;
		case_close(&test);
	}
	if (counts[PASSED] + counts[REFUSED] + counts[FAILED] == 0) {
		fputs(USAGE, stderr);
		return EXIT_FAILURE;
	}
	printf("%u passed, %u refused, %u failed\n", counts[PASSED], counts[REFUSED],
	       counts[FAILED]);
	return counts[FAILED] == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
