/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Flags flows that are unlike those of a normal capture:
 *
 *     port -> parse -> flow table -> features -> quantize -> infer in bursts -> verdicts
 */

#include <getopt.h>
#include <inttypes.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_ethdev.h>

#include "detector.h"
#include "flow_table.h"
#include "port.h"
#include "require.h"
#include "signals.h"

#define RX_BURST 32
/* A flow is judged after each this many packets, and when it ends. */
#define PACKETS_PER_LOOK 16
/* train.py scales the score so that normal flows stay below this. */
#define DEFAULT_THRESHOLD 1.0F

static const char usage[] =
	"Usage: qdev-flow-watch EAL_OPTIONS -- [--model=FILE] [--threshold=X] [--features=FILE]\n"
	"  --model=FILE     flag odd flows with this model; SIGHUP loads the file again\n"
	"  --threshold=X    a score above this is odd (1)\n"
	"  --features=FILE  write each look at a flow as a line of CSV\n"
	"Without a model, it does all the work but inference.\n";

struct pipeline {
	struct port port;
	struct flow_table flows;
	struct detector detector;
	const char *model_path;
	float threshold;
	FILE *feature_file;

	/* The looks that wait for a full burst. A flow is freed after its last one. */
	float features[MAX_BURST][NB_FEATURES];
	struct look {
		struct flow *flow;
		bool is_last;
	} looks[MAX_BURST];
	uint16_t nb_looks;

	uint64_t packets[NB_PARSE_RESULTS];
	uint64_t nb_packets, nb_flows, nb_odd_flows, nb_inferences;
};

static void
give_verdict(struct pipeline *pipeline, struct flow *flow, float score)
{
	if (!(score > pipeline->threshold) || flow->flagged)
		return;
	flow->flagged = true;
	pipeline->nb_odd_flows++;
	flockfile(stdout); /* A reload prints from another thread. */
	printf("odd ");
	flow_key_print(stdout, &flow->key, flow->stats.initiator);
	printf(" score %.2f\n", score);
	funlockfile(stdout);
}

static void
write_features(FILE *file, const float *features)
{
	for (unsigned int i = 0; i < NB_FEATURES; i++)
		fprintf(file, "%.9g%c", features[i], i + 1 < NB_FEATURES ? ',' : '\n');
}

static void
judge_looks(struct pipeline *pipeline)
{
	float scores[MAX_BURST] = {0};

	if (pipeline->model_path != NULL) {
		REQUIRE(detector_score(&pipeline->detector, (float *)pipeline->features, scores,
				       pipeline->nb_looks) == 0,
			"Inference failed: %s\n", pipeline->detector.error.message);
		pipeline->nb_inferences += pipeline->nb_looks;
	}
	for (uint16_t i = 0; i < pipeline->nb_looks; i++) {
		if (pipeline->feature_file != NULL)
			write_features(pipeline->feature_file, pipeline->features[i]);
		if (pipeline->model_path != NULL)
			give_verdict(pipeline, pipeline->looks[i].flow, scores[i]);
		if (pipeline->looks[i].is_last)
			flow_free(&pipeline->flows, pipeline->looks[i].flow);
	}
	pipeline->nb_looks = 0;
}

static void
look_at(struct pipeline *pipeline, struct flow *flow, bool is_last)
{
	flow_features(&flow->key, &flow->stats, pipeline->features[pipeline->nb_looks]);
	pipeline->looks[pipeline->nb_looks++] = (struct look){flow, is_last};
	if (pipeline->nb_looks == MAX_BURST)
		judge_looks(pipeline);
}

static void
end_idle_flows(struct pipeline *pipeline, int64_t now_us)
{
	struct flow *flow;

	while ((flow = flow_table_expire(&pipeline->flows, now_us)) != NULL) {
		pipeline->nb_flows++;
		look_at(pipeline, flow, true);
	}
}

static void
handle_packet(struct pipeline *pipeline, const struct rte_mbuf *mbuf, int64_t now_us)
{
	struct packet packet;
	struct flow *flow;
	enum parse_result result = port_parse(&pipeline->port, mbuf, now_us, &packet);

	pipeline->packets[result]++;
	if (result != PARSED)
		return;
	end_idle_flows(pipeline, packet.time_us);
	flow = flow_table_add(&pipeline->flows, &packet);
	if (flow->stats.packets % PACKETS_PER_LOOK == 0)
		look_at(pipeline, flow, false);
}

/* Returns the seconds that it ran. */
static double
run(struct pipeline *pipeline)
{
	double us_per_cycle = US_PER_S / (double)rte_get_tsc_hz();
	uint64_t start = rte_get_tsc_cycles();
	struct rte_mbuf *mbufs[RX_BURST];

	while (!signals_want_end()) {
		uint16_t count = rte_eth_rx_burst(pipeline->port.id, 0, mbufs, RX_BURST);
		int64_t now_us = (int64_t)((double)(rte_get_tsc_cycles() - start) * us_per_cycle);

		if (count == 0 && pipeline->port.ends)
			break;
		if (count == 0) {
			end_idle_flows(pipeline, now_us);
			judge_looks(pipeline);
			fflush(stdout);
		}
		for (uint16_t i = 0; i < count; i++)
			handle_packet(pipeline, mbufs[i], now_us);
		rte_pktmbuf_free_bulk(mbufs, count);
		pipeline->nb_packets += count;
	}
	end_idle_flows(pipeline, INT64_MAX);
	judge_looks(pipeline);
	return (double)(rte_get_tsc_cycles() - start) * us_per_cycle / US_PER_S;
}

static void
print_summary(const struct pipeline *pipeline, double seconds)
{
	printf("%" PRIu64 " packets; skipped %" PRIu64 " not IP, %" PRIu64
	       " later fragments, %" PRIu64 " with a cut or bad header\n",
	       pipeline->nb_packets, pipeline->packets[NOT_IP], pipeline->packets[LATER_FRAGMENT],
	       pipeline->packets[BAD_HEADER]);
	printf("%" PRIu64 " flows, %" PRIu64 " odd, %" PRIu64 " inferences\n", pipeline->nb_flows,
	       pipeline->nb_odd_flows, pipeline->nb_inferences);
	printf("%.0f packets per second over %.3f s\n", (double)pipeline->nb_packets / seconds,
	       seconds);
}

static FILE *
create_feature_file(const char *path)
{
	FILE *file = fopen(path, "w");

	REQUIRE(file != NULL, "Cannot write %s: %m\n", path);
	for (unsigned int i = 0; i < NB_FEATURES; i++)
		fprintf(file, "%s%c", feature_names[i], i + 1 < NB_FEATURES ? ',' : '\n');
	return file;
}

static void
parse_options(struct pipeline *pipeline, int argc, char **argv)
{
	static const struct option options[] = {
		{"model", required_argument, NULL, 'm'},
		{"threshold", required_argument, NULL, 't'},
		{"features", required_argument, NULL, 'f'},
		{0},
	};
	int code;

	pipeline->threshold = DEFAULT_THRESHOLD;
	while ((code = getopt_long(argc, argv, "", options, NULL)) != -1) {
		REQUIRE(code != '?', "%s", usage);
		if (code == 'm')
			pipeline->model_path = optarg;
		else if (code == 't')
			pipeline->threshold = require_number(optarg);
		else
			pipeline->feature_file = create_feature_file(optarg);
	}
	REQUIRE(optind == argc, "%s", usage);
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
	if (pipeline.model_path != NULL) {
		detector_open(&pipeline.detector, pipeline.model_path);
		REQUIRE(pipeline.detector.nb_inputs == NB_FEATURES,
			"%s must turn %d features into one score: make it with train.py\n",
			pipeline.model_path, NB_FEATURES);
	}
	flow_table_init(&pipeline.flows, MAX_BURST);
	port_open(&pipeline.port);

	signals_start(pipeline.model_path, pipeline.detector.model.model_id);
	seconds = run(&pipeline);
	signals_stop();
	print_summary(&pipeline, seconds);

	port_close(&pipeline.port);
	flow_table_free(&pipeline.flows);
	if (pipeline.model_path != NULL)
		detector_close(&pipeline.detector);
	if (pipeline.feature_file != NULL)
		REQUIRE(!ferror(pipeline.feature_file) && fclose(pipeline.feature_file) == 0,
			"Cannot write the features: %m\n");
	return rte_eal_cleanup() != 0;
}
