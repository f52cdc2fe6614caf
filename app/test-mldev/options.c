/* SPDX-License-Identifier: BSD-3-Clause */

/* The tool's command line: its help, and the parsers of its numbers and lists. */

#include <ctype.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <rte_common.h>
#include <rte_memory.h>

#include "options.h"
#include "report.h"

#define DEFAULT_SHOWN_SAMPLES 3
#define NOT_AN_OPTION 1 /* From getopt_long(). */
#define MAX_SECONDS 1e7
#define MAX_REPETITIONS (UINT64_C(1) << 40)

static const char help[] =
	"Usage: qdev-test-mldev [EAL options] -- --test=NAME [options]\n"
	"\n"
	"Without EAL options it runs on an ml_qdev device and needs no hugepages.\n"
	"\n"
	"Tests:\n"
	"  info                   a model's inputs, outputs, batch range and metadata\n"
	"  perf                   ops per second and latency for each burst size\n"
	"  profile                the time of each of a model's steps\n"
	"  compare                errors and changed verdicts against a second device or model\n"
	"  inference_ordered      run and validate one model after another\n"
	"  inference_interleave   the same, with all models sharing the queues\n"
	"  model_ops              load, start, stop and unload in four orders\n"
	"  device_ops             configure and reconfigure the device (the default)\n"
	"\n"
	"Files, raw float32, .npy or CSV, with any number of samples:\n"
	"  --models=M[,M...]      models to run on generated inputs\n"
	"  --filelist=MODEL,INPUT[,OUTPUT[,REFERENCE]]\n"
	"                         a model with its files; repeat it for more models\n"
	"  --ref_model=FILE       compare: the model taken as right (the same one)\n"
	"  --only_output=NAME|N   validate, compare, show and write only this output\n"
	"  --quantized_io         the files hold the model's own types, not float32\n"
	"  --samples=N            how many inputs to generate\n"
	"\n"
	"Device:\n"
	"  --dev_id=N             the device under test (0)\n"
	"  --ref_dev_id=N         compare: the device taken as right (the next one, or\n"
	"                         with --ref_model the same)\n"
	"  --socket_id=N          where to allocate memory (any)\n"
	"  --queue_pairs=N        (1)\n"
	"  --queue_size=N         ops that a queue pair holds (1; perf: 256)\n"
	"  --burst_size=N[,N...]  ops per call (1; perf: 1,8,32,128; profile: 32)\n"
	"  --timeout=SECONDS      fail when no op completes for this long (10)\n"
	"\n"
	"Validation, within the sum of both tolerances:\n"
	"  --repetitions=N        runs of each sample (1); perf: ops to time\n"
	"  --tolerance=PERCENT    of each reference value (0)\n"
	"  --abs_tolerance=X      (0)\n"
	"\n"
	"Performance:\n"
	"  --duration=SECONDS     for each burst size (0.5)\n"
	"  --warmup=SECONDS       before each (0.1)\n"
	"  --rate=OPS             offer this many ops per second, not as many as fit\n"
	"\n"
	"Output:\n"
	"  --show[=N]             print the first N samples' inputs and outputs (3)\n"
	"  --json=FILE            write the results as JSON; - is standard output\n"
	"  --stats                print the device's and the models' counters\n"
	"  --debug                dump the device, and save an output that fails\n"
	"\n"
	"Examples:\n"
	"  qdev-test-mldev -- --test=info --models=m.onnx\n"
	"  qdev-test-mldev -- --test=perf --models=m.onnx --show\n"
	"  qdev-test-mldev -- --test=perf --models=m.onnx --burst_size=32 --rate=100k\n"
	"  qdev-test-mldev -- --test=compare --filelist=m.onnx,x.npy\n"
	"  qdev-test-mldev -- --test=compare --filelist=int8.onnx,x.csv --ref_model=m.onnx\n"
	"  qdev-test-mldev --vdev=ml_qdev,workers=1 -- --test=inference_ordered \\\n"
	"      --filelist=m.onnx,x.npy,out.npy,y.npy --tolerance=0.01 --abs_tolerance=1e-6\n";

static const struct option long_options[] = {
	{"abs_tolerance", required_argument, NULL, 'A'},
	{"burst_size", required_argument, NULL, 'b'},
	{"debug", no_argument, NULL, 'g'},
	{"dev_id", required_argument, NULL, 'd'},
	{"duration", required_argument, NULL, 'u'},
	{"filelist", required_argument, NULL, 'f'},
	{"help", no_argument, NULL, 'h'},
	{"json", required_argument, NULL, 'j'},
	{"models", required_argument, NULL, 'm'},
	{"only_output", required_argument, NULL, 'O'},
	{"quantized_io", no_argument, NULL, 'z'},
	{"queue_pairs", required_argument, NULL, 'p'},
	{"queue_size", required_argument, NULL, 'q'},
	{"rate", required_argument, NULL, 'R'},
	{"ref_dev_id", required_argument, NULL, 'D'},
	{"ref_model", required_argument, NULL, 'M'},
	{"repetitions", required_argument, NULL, 'r'},
	{"samples", required_argument, NULL, 'n'},
	{"show", optional_argument, NULL, 'S'},
	{"socket_id", required_argument, NULL, 'k'},
	{"stats", no_argument, NULL, 's'},
	{"test", required_argument, NULL, 't'},
	{"timeout", required_argument, NULL, 'o'},
	{"tolerance", required_argument, NULL, 'T'},
	{"warmup", required_argument, NULL, 'w'},
	{0},
};

static char *
trim(char *text)
{
	size_t length = strlen(text);

	while (length > 0 && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	while (isspace((unsigned char)*text))
		text++;
	return text;
}

/* The parsers of numbers report a bad one and return min; options_parse() sees the error. */

/* As in dpdk-test-mldev, the suffixes k, M, G and T are powers of 1024. */
static int64_t
parse_integer(const char *name, const char *text, int64_t min, int64_t max)
{
	static const char suffixes[] = "KMGT";
	const char *suffix;
	int64_t value;
	char *end;

	value = strtoll(text, &end, 10);
	suffix = *end != '\0' ? strchr(suffixes, *end == 'k' ? 'K' : *end) : NULL;
	if (end != text && end[suffix != NULL] == '\0' &&
	    !__builtin_mul_overflow(
		    value, suffix != NULL ? INT64_C(1024) << (10 * (suffix - suffixes)) : 1,
		    &value) &&
	    value >= min && value <= max)
		return value;
	report_error("--%s: expected a whole number from %" PRId64 " to %" PRId64 ", found '%s'",
		     name, min, max, text);
	return min;
}

struct unit {
	const char *suffix;
	double factor;
};

struct quantity {
	const char *description;
	double min;
	double max;
	struct unit units[5];
};

static const struct quantity percentage = {"a percentage such as 0.5", 0, 1e300, {{"%", 1}}};
static const struct quantity difference = {"a difference such as 1e-6", 0, 1e300, {{0}}};
static const struct quantity pause = {
	"seconds, such as 0.5", 0, MAX_SECONDS, {{"s", 1}, {"ms", 1e-3}}};
static const struct quantity period = {
	"seconds above zero, such as 0.5", 1e-6, MAX_SECONDS, {{"s", 1}, {"ms", 1e-3}}};
static const struct quantity op_rate = {"ops per second, such as 2500 or 1.5M",
					1e-3,
					1e12,
					{{"k", 1e3}, {"K", 1e3}, {"M", 1e6}, {"G", 1e9}}};

static double
parse_real(const char *name, const char *text, const struct quantity *quantity)
{
	char *end;
	double value = strtod(text, &end);
	bool is_number = end != text;

	end = trim(end);
	for (const struct unit *unit = quantity->units; unit->suffix != NULL; unit++) {
		if (strcmp(end, unit->suffix) == 0) {
			value *= unit->factor;
			end += strlen(end);
		}
	}
	if (is_number && *end == '\0' && value >= quantity->min && value <= quantity->max)
		return value;
	report_error("--%s: expected %s, found '%s'", name, quantity->description, text);
	return quantity->min;
}

/* The next item of a comma-separated list, or NULL if that is empty or missing. */
static char *
next_item(char **list)
{
	char *item = strsep(list, ",");

	if (item != NULL)
		item = trim(item);
	return item != NULL && *item != '\0' ? item : NULL;
}

static void
add_model(struct options *options, struct filelist files)
{
	if (options->nb_models == MAX_MODELS)
		report_error("more than %d models", MAX_MODELS);
	else
		options->files[options->nb_models++] = files;
}

static void
parse_models(struct options *options, char *list)
{
	while (list != NULL) {
		const char *model = next_item(&list);

		if (model != NULL)
			add_model(options, (struct filelist){.model = model});
	}
}

static void
parse_filelist(struct options *options, char *list)
{
	struct filelist files;

	files.model = next_item(&list);
	files.input = next_item(&list);
	files.output = next_item(&list);
	files.reference = next_item(&list);
	if (files.model == NULL || (files.input == NULL && files.reference != NULL) ||
	    (list != NULL && *list != '\0'))
		report_error("--filelist: expected MODEL,INPUT[,OUTPUT[,REFERENCE]]");
	else
		add_model(options, files);
}

static void
parse_burst_sizes(struct options *options, char *list)
{
	options->nb_burst_sizes = 0;
	while (list != NULL && options->nb_burst_sizes < MAX_BURST_SIZES)
		options->burst_sizes[options->nb_burst_sizes++] =
			parse_integer("burst_size", trim(strsep(&list, ",")), 1, MAX_BURST);
	if (list != NULL)
		report_error("--burst_size: more than %d sizes", MAX_BURST_SIZES);
}

static void
apply(struct options *options, int code, const char *name, char *value)
{
	switch (code) {
	case 'A':
		options->tolerance.absolute = parse_real(name, value, &difference);
		options->tolerance.given = true;
		break;
	case 'T':
		options->tolerance.percent = parse_real(name, value, &percentage);
		options->tolerance.given = true;
		break;
	case 'R':
		options->rate = parse_real(name, value, &op_rate);
		break;
	case 'u':
		options->duration = parse_real(name, value, &period);
		break;
	case 'o':
		options->timeout = parse_real(name, value, &period);
		break;
	case 'w':
		options->warmup = parse_real(name, value, &pause);
		break;
	case 'd':
		options->dev_id = (int16_t)parse_integer(name, value, 0, INT16_MAX - 1);
		break;
	case 'D':
		options->ref_dev_id = (int16_t)parse_integer(name, value, 0, INT16_MAX);
		break;
	case 'k':
		options->socket_id =
			(int)parse_integer(name, value, SOCKET_ID_ANY, RTE_MAX_NUMA_NODES - 1);
		break;
	case 'p':
		options->queue_pairs = parse_integer(name, value, 1, UINT16_MAX);
		break;
	case 'q':
		options->queue_size = parse_integer(name, value, 1, UINT16_MAX);
		break;
	case 'r':
		options->repetitions = parse_integer(name, value, 1, MAX_REPETITIONS);
		break;
	case 'n':
		options->samples = parse_integer(name, value, 1, INT32_MAX);
		break;
	case 'S':
		options->show = *value != '\0' ? parse_integer(name, value, 0, INT32_MAX) :
						 DEFAULT_SHOWN_SAMPLES;
		break;
	case 'b':
		parse_burst_sizes(options, value);
		break;
	case 'f':
		parse_filelist(options, value);
		break;
	case 'm':
		parse_models(options, value);
		break;
	case 't':
		options->test = value;
		break;
	case 'M':
		options->ref_model = value;
		break;
	case 'O':
		options->only_output = value;
		break;
	case 'j':
		if (*value == '\0')
			report_error("--json needs a file name");
		else
			options->json = value;
		break;
	default:
		options->quantized_io |= code == 'z';
		options->stats |= code == 's';
		options->debug |= code == 'g';
		options->help |= code == 'h';
	}
}

/*
 * Rejoins a list that the shell has split at a space after a comma, as in one example of DPDK's
 * guide. The result lives as long as the options.
 */
static char *
whole_value(int argc, char **argv)
{
	static char storage[1 << 18];
	static size_t used;
	char *value = storage + used;
	const char *part = optarg != NULL ? optarg : "";

	for (;; part = argv[optind++]) {
		size_t length = strlen(part);

		if (length >= sizeof(storage) - used - 1) {
			report_error("the options are too long");
			return value;
		}
		memcpy(storage + used, part, length + 1);
		used += length;
		if (length == 0 || part[length - 1] != ',' || optind == argc ||
		    argv[optind][0] == '-')
			break;
	}
	used++;
	return trim(value);
}

int
options_parse(struct options *options, int argc, char **argv)
{
	int code, index = 0;

	*options = (struct options){
		.test = "device_ops",
		.ref_dev_id = -1,
		.socket_id = SOCKET_ID_ANY,
		.queue_pairs = 1,
		.warmup = 0.1,
		.timeout = 10,
	};
	/* Going on after a bad option finds --json, whose file must tell of the failure. */
	while ((code = getopt_long(argc, argv, "-:h", long_options, &index)) != -1) {
		if (code == ':')
			report_error("%s needs a value", argv[optind - 1]);
		else if (code == '?')
			report_error("invalid option '%s'; see --help", argv[optind - 1]);
		else if (code == NOT_AN_OPTION)
			report_error("unexpected argument '%s'; see --help", optarg);
		else
			apply(options, code, long_options[index].name, whole_value(argc, argv));
	}
	if (optind < argc)
		return FAIL("unexpected argument '%s'; see --help", argv[optind]);
	if (options->ref_dev_id < 0)
		options->ref_dev_id = (int16_t)(options->dev_id + (options->ref_model == NULL));
	return report_first_error() != NULL ? -1 : 0;
}

bool
options_include(const char *argument)
{
	size_t length = strcspn(argument, "=");

	for (const struct option *option = long_options; option->name != NULL; option++) {
		if (length == strlen(option->name) + 2 && strncmp(argument, "--", 2) == 0 &&
		    strncmp(argument + 2, option->name, length - 2) == 0)
			return true;
	}
	return strcmp(argument, "-h") == 0;
}

void
options_print_help(void)
{
	fputs(help, stdout);
}
