/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Scores the HTTP request targets and DNS query names in packets with a sequence model:
 *
 *     port -> parse -> find the text -> pad -> infer in bursts -> alerts
 */

#include <getopt.h>
#include <inttypes.h>
#include <string.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_ethdev.h>
#include <rte_malloc.h>

#include "detector.h"
#include "port.h"
#include "require.h"
#include "signals.h"
#include "text.h"

#define RX_BURST 32
#define DEFAULT_THRESHOLD 0.5F
/* Texts may be rare among the packets, so a burst that is not full runs after this many polls. */
#define MAX_WAITING_POLLS 64

static const char usage[] =
	"Usage: qdev-payload-watch EAL_OPTIONS -- --model=FILE [OPTION]...\n"
	"  --model=FILE      a model that takes one number for each byte; SIGHUP loads it again\n"
	"  --threshold=X     report scores above this (0.5)\n"
	"  --only=http|dns   judge one kind of text\n"
	"  --pad=left|right  where the zeros go (left)\n"
	"  --alphabet=TEXT   number its characters from 1 and all others 0, not by their bytes\n";

struct pipeline {
	struct port port;
	struct detector detector;
	const char *model_path;
	float threshold;
	bool ignores[NB_TEXT_KINDS];
	bool pads_right;
	float symbols[UINT8_MAX + 1]; /* What the model calls each byte. */

	/* The texts that wait for a full burst, and a row of the model's input for each. */
	struct finding {
		struct flow_key key;
		unsigned int sender;
		struct text text;
	} findings[MAX_BURST];
	float *rows;
	uint16_t nb_findings;

	uint64_t nb_packets, nb_texts[NB_TEXT_KINDS], nb_alerts, nb_failed;
};

static void
print_alert(const struct finding *finding, float score)
{
	flockfile(stdout); /* A reload prints from another thread. */
	printf("alert ");
	flow_key_print(stdout, &finding->key, finding->sender);
	printf(" score %.4f %s ", score, text_kind_names[finding->text.kind]);
	text_print(stdout, &finding->text);
	printf("\n");
	funlockfile(stdout);
}

/* Packets choose the symbols, so one that the model rejects must not end the program. */
static void
judge_findings(struct pipeline *pipeline)
{
	float scores[MAX_BURST];

	pipeline->nb_failed +=
		detector_score(&pipeline->detector, pipeline->rows, scores, pipeline->nb_findings);
	for (uint16_t i = 0; i < pipeline->nb_findings; i++) {
		if (scores[i] > pipeline->threshold) {
			print_alert(&pipeline->findings[i], scores[i]);
			pipeline->nb_alerts++;
		}
	}
	pipeline->nb_findings = 0;
	fflush(stdout);
}

/* A text that is longer than the row loses its end. */
static void
fill_row(const struct pipeline *pipeline, const struct text *text, float *row)
{
	uint32_t length = pipeline->detector.nb_inputs, size = RTE_MIN(text->size, length);
	float *start = pipeline->pads_right ? row : row + length - size;

	memset(row, 0, length * sizeof(*row));
	for (uint32_t i = 0; i < size; i++)
		start[i] = pipeline->symbols[text->bytes[i]];
}

static void
handle_packet(struct pipeline *pipeline, const struct rte_mbuf *mbuf)
{
	struct finding *finding = &pipeline->findings[pipeline->nb_findings];
	struct packet packet;

	if (port_parse(&pipeline->port, mbuf, 0, &packet) != PARSED ||
	    !text_find(&packet, &finding->text) || pipeline->ignores[finding->text.kind])
		return;
	finding->key = packet.key;
	finding->sender = packet.sender;
	fill_row(pipeline, &finding->text,
		 pipeline->rows + (size_t)pipeline->nb_findings * pipeline->detector.nb_inputs);
	pipeline->nb_texts[finding->text.kind]++;
	if (++pipeline->nb_findings == MAX_BURST)
		judge_findings(pipeline);
}

/* Returns the seconds that it ran. */
static double
run(struct pipeline *pipeline)
{
	uint64_t start = rte_get_tsc_cycles();
	struct rte_mbuf *mbufs[RX_BURST];

	for (uint64_t polls = 1; !signals_want_end(); polls++) {
		uint16_t count = rte_eth_rx_burst(pipeline->port.id, 0, mbufs, RX_BURST);

		if (count == 0 && pipeline->port.ends)
			break;
		for (uint16_t i = 0; i < count; i++)
			handle_packet(pipeline, mbufs[i]);
		rte_pktmbuf_free_bulk(mbufs, count);
		pipeline->nb_packets += count;
		if (polls % MAX_WAITING_POLLS == 0)
			judge_findings(pipeline);
	}
	judge_findings(pipeline);
	return (double)(rte_get_tsc_cycles() - start) / (double)rte_get_tsc_hz();
}

static void
print_summary(const struct pipeline *pipeline, double seconds)
{
	const uint64_t *texts = pipeline->nb_texts;

	printf("%" PRIu64 " packets, %" PRIu64 " HTTP targets, %" PRIu64 " DNS names, %" PRIu64
	       " alerts\n",
	       pipeline->nb_packets, texts[TEXT_HTTP], texts[TEXT_DNS], pipeline->nb_alerts);
	if (pipeline->nb_failed > 0)
		printf("%" PRIu64 " texts got no score; the last because %s\n", pipeline->nb_failed,
		       pipeline->detector.error.message);
	printf("%.0f packets and %.0f texts per second over %.3f s\n",
	       (double)pipeline->nb_packets / seconds,
	       (double)(texts[TEXT_HTTP] + texts[TEXT_DNS]) / seconds, seconds);
}

/* Returns whether the option's value is the second of its two words. */
static bool
is_second(const char *first, const char *second)
{
	REQUIRE(strcmp(optarg, first) == 0 || strcmp(optarg, second) == 0, "%s", usage);
	return strcmp(optarg, second) == 0;
}

static void
number_symbols(struct pipeline *pipeline, const char *alphabet)
{
	for (unsigned int byte = 0; byte <= UINT8_MAX; byte++)
		pipeline->symbols[byte] = alphabet == NULL ? byte : 0;
	for (unsigned int i = 0; alphabet != NULL && alphabet[i] != '\0'; i++)
		pipeline->symbols[(uint8_t)alphabet[i]] = i + 1;
}

static void
parse_options(struct pipeline *pipeline, int argc, char **argv)
{
	static const struct option options[] = {
		{"model", required_argument, NULL, 'm'},
		{"threshold", required_argument, NULL, 't'},
		{"only", required_argument, NULL, 'o'},
		{"pad", required_argument, NULL, 'p'},
		{"alphabet", required_argument, NULL, 'a'},
		{0},
	};
	const char *alphabet = NULL;
	int code;

	pipeline->threshold = DEFAULT_THRESHOLD;
	while ((code = getopt_long(argc, argv, "", options, NULL)) != -1) {
		REQUIRE(code != '?', "%s", usage);
		if (code == 'm')
			pipeline->model_path = optarg;
		else if (code == 't')
			pipeline->threshold = require_number(optarg);
		else if (code == 'o')
			pipeline->ignores[is_second("http", "dns") ? TEXT_HTTP : TEXT_DNS] = true;
		else if (code == 'p')
			pipeline->pads_right = is_second("left", "right");
		else
			alphabet = optarg;
	}
	REQUIRE(optind == argc && pipeline->model_path != NULL, "%s", usage);
	number_symbols(pipeline, alphabet);
}

int
main(int argc, char **argv)
{
	static struct pipeline pipeline;
	double seconds;
	int used;

	signals_block();
	used = rte_eal_init(argc, argv);
	REQUIRE(used >= 0, "%s", usage);
	parse_options(&pipeline, argc - used, argv + used);
	detector_open(&pipeline.detector, pipeline.model_path);
	REQUIRE(pipeline.detector.model.nb_inputs == 1, "%s must have one input\n",
		pipeline.model_path);
	pipeline.rows = rte_calloc(NULL, MAX_BURST, pipeline.detector.nb_inputs * sizeof(float), 0);
	REQUIRE(pipeline.rows != NULL, "No memory for inputs: raise EAL's -m\n");
	port_open(&pipeline.port);

	signals_start(pipeline.model_path, pipeline.detector.model.model_id);
	seconds = run(&pipeline);
	signals_stop();
	print_summary(&pipeline, seconds);

	port_close(&pipeline.port);
	detector_close(&pipeline.detector);
	rte_free(pipeline.rows);
	return rte_eal_cleanup() != 0;
}
