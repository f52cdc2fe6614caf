/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Flags flows that are unlike those of a normal capture:
 *
 *     port -> parse -> flow table -> features -> quantize -> infer in bursts -> verdicts
 */

#include <getopt.h>
#include <inttypes.h>
#include <signal.h>

#include <rte_cycles.h>
#include <rte_eal.h>
#include <rte_ethdev.h>

#include "detector.h"
#include "flow_table.h"
#include "port.h"
#include "require.h"

#define RX_BURST 32
/* A flow is judged after each this many packets, and when it ends. */
#define PACKETS_PER_LOOK 16
/* train.py scales the score so that normal flows stay below this. */
#define ODD_SCORE 1.0F

static const char usage[] =
	"Usage: qdev-flow-watch EAL_OPTIONS -- [--model=FILE] [--features=FILE]\n"
	"  --model=FILE     flag odd flows with a model from train.py\n"
	"  --features=FILE  write each look at a flow as a line of CSV\n"
	"With neither, it does all the work but inference.\n";

struct pipeline {
	struct port port;
	struct flow_table flows;
	struct detector detector;
	const char *model_path;
	FILE *feature_file;

	/* The looks that wait for a full burst. A flow is freed after its last one. */
	float features[DETECTOR_BURST][NB_FEATURES];
	struct look {
		struct flow *flow;
		bool is_last;
	} looks[DETECTOR_BURST];
	uint16_t nb_looks;

	uint64_t packets[NB_PARSE_RESULTS];
	uint64_t nb_packets, nb_flows, nb_odd_flows, nb_inferences;
};

static volatile sig_atomic_t interrupted;

static void
interrupt(int signal_number __rte_unused)
{
	interrupted = 1;
}

static void
give_verdict(struct pipeline *pipeline, struct flow *flow, float score)
{
	if (score <= ODD_SCORE || flow->flagged)
		return;
	flow->flagged = true;
	pipeline->nb_odd_flows++;
	printf("odd ");
	flow_print(stdout, flow);
	printf(" score %.2f\n", score);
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
	float scores[DETECTOR_BURST] = {0};

	if (pipeline->model_path != NULL) {
		detector_score(&pipeline->detector, pipeline->features, scores, pipeline->nb_looks);
		pipeline->nb_inferences += pipeline->nb_looks;
	}
	for (uint16_t i = 0; i < pipeline->nb_looks; i++) {
		if (pipeline->feature_file != NULL)
			write_features(pipeline->feature_file, pipeline->features[i]);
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
	if (pipeline->nb_looks == DETECTOR_BURST)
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
	enum parse_result result = packet_parse(rte_pktmbuf_mtod(mbuf, uint8_t *), mbuf->data_len,
						mbuf->pkt_len, pipeline->port.link, &packet);

	pipeline->packets[result]++;
	if (result != PARSED)
		return;
	packet.time_us = port_packet_time(&pipeline->port, mbuf, now_us);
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

	while (!interrupted) {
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
		{"features", required_argument, NULL, 'f'},
		{0},
	};
	int code;

	while ((code = getopt_long(argc, argv, "", options, NULL)) != -1) {
		REQUIRE(code != '?', "%s", usage);
		if (code == 'm')
			pipeline->model_path = optarg;
		else
			pipeline->feature_file = create_feature_file(optarg);
	}
	REQUIRE(optind == argc, "%s", usage);
}

int
main(int argc, char **argv)
{
	int used = rte_eal_init(argc, argv);
	static struct pipeline pipeline;
	uint64_t nb_missed;

	REQUIRE(used >= 0, "%s", usage);
	parse_options(&pipeline, argc - used, argv + used);
	if (pipeline.model_path != NULL)
		detector_open(&pipeline.detector, pipeline.model_path);
	flow_table_init(&pipeline.flows, DETECTOR_BURST);
	port_open(&pipeline.port);
	signal(SIGINT, interrupt);
	signal(SIGTERM, interrupt);

	print_summary(&pipeline, run(&pipeline));

	nb_missed = port_close(&pipeline.port);
	if (nb_missed > 0)
		fprintf(stderr, "The port missed or could not read %" PRIu64 " packets\n",
			nb_missed);
	flow_table_free(&pipeline.flows);
	if (pipeline.model_path != NULL)
		detector_close(&pipeline.detector);
	if (pipeline.feature_file != NULL)
		REQUIRE(!ferror(pipeline.feature_file) && fclose(pipeline.feature_file) == 0,
			"Cannot write the features: %m\n");
	return rte_eal_cleanup() != 0;
}
