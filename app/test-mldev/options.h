/* SPDX-License-Identifier: BSD-3-Clause */

/* What the user asked for on the command line. */

#ifndef TEST_MLDEV_OPTIONS_H
#define TEST_MLDEV_OPTIONS_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_MODELS 64
#define MAX_BURST_SIZES 16
#define MAX_BURST 4096

/* All but the model may be NULL. */
struct filelist {
	const char *model;
	const char *input;
	const char *output;
	const char *reference;
};

/* A value passes within absolute + percent / 100 * |reference| of its reference. */
struct tolerance {
	double percent;
	double absolute;
	bool given;
};

/* Zero stands for "not given" wherever zero is not a legal value. */
struct options {
	const char *test;
	const char *json;
	const char *ref_model;
	const char *only_output;
	struct filelist files[MAX_MODELS];
	unsigned int nb_models;
	int16_t dev_id;
	int16_t ref_dev_id;
	int socket_id;
	uint16_t queue_pairs;
	uint16_t queue_size;
	uint16_t burst_sizes[MAX_BURST_SIZES];
	unsigned int nb_burst_sizes;
	uint64_t repetitions;
	uint64_t samples;
	uint64_t show;
	struct tolerance tolerance;
	double rate;	 /* Ops per second. */
	double duration; /* Seconds, as are the next two. */
	double warmup;
	double timeout;
	bool quantized_io;
	bool stats;
	bool debug;
	bool help;
};

/* Parses what follows argv[0], and keeps pointers into it. Returns 0, or -1 with a message. */
int options_parse(struct options *options, int argc, char **argv);

/* Whether the argument is one of the tool's own options. */
bool options_include(const char *argument);

void options_print_help(void);

#endif /* TEST_MLDEV_OPTIONS_H */
