/* SPDX-License-Identifier: BSD-3-Clause */

/*
 * Several layers in one kernel, with a sample in each lane. The samples of one vector are a team.
 *
 * A tensor is then a vector for each word of one sample. No lane is idle, however few channels a
 * layer has, and a window, a pooling or a flattening is only a matter of addresses. A pixel of int8
 * channels takes a whole number of words.
 */

#ifndef QNN_KERNELS_LAYERS_NETWORK_H
#define QNN_KERNELS_LAYERS_NETWORK_H

#include "kernels/layers/product.h"

/* A layer that only ever has one vector of sums for each channel may have blocks this large. */
#define QNN_MAX_LONE_CHANNELS 8

/* Offsets and sizes are in bytes of a team's work area. */
struct qnn_network_layer {
	/*
	 * The channels go in blocks. A block's constants are a header of single words for each of
	 * its channels, and then for each term one word of weights for each channel.
	 */
	const char *constants;
	/* Runs of equal blocks, up to one with a count of 0. There are three sizes at most. */
	struct qnn_network_blocks {
		uint32_t count, nb_channels;
	} blocks[4];
	/*
	 * A float sum that the product kernel would split is split here too, so that both round
	 * alike. A list of terms has the number in each of those parts, and then the offsets of
	 * all.
	 */
	uint32_t split;
	const uint32_t *terms;
	/* If set, each block has a list of its own, without the terms that it gives no weight. */
	bool is_pruned;

	uint32_t nb_pixels, nb_pooled;
	uint32_t band_pixels;	 /* All blocks finish this many pixels before the next. */
	const uint32_t *windows; /* For each pixel, where each of its pooled windows starts. */
	size_t out, out_pixel_size;
	size_t before, after; /* The next layer's padding around the result. */
	struct qnn_finish finish;
};

struct qnn_network {
	const struct qnn_network_layer *layers;
	uint32_t nb_layers;
	uint32_t max_teams; /* That go through a layer together: 1 or 2. */
	size_t work_size;   /* For each of those. */

	/*
	 * The input is turned to the start of the work area. A window of int8 operands may start
	 * inside a word, so that is done once for each such phase, from a later byte.
	 */
	size_t in_size;
	uint32_t nb_phases;
	size_t phase_bytes;	/* Of a sample's input, from one phase to the next. */
	size_t phase_size;	/* In the work area. */
	bool reads_exactly;	/* If so, in_size is at least 16, and makes whole words. */
	bool widens;		/* The input is int8, and operands have 16 bits. */
	uint8_t in_flip;	/* XORed into each byte of the input, */
	uint8_t out_flip;	/* and of the result. */
	size_t out_pixel_bytes; /* Of one sample's result. */
};

struct qnn_network_kernels {
	uint32_t max_channels; /* Of a block of floats, */
	uint32_t max_words;    /* and words that the channels of an int8 block fill. */
	/* Sample s is at rows[s]. Results follow one another. */
	void (*run)(const struct qnn_network *network, const void *const *rows, size_t nb_samples,
		    char *work, char *out);
};

SIMD_DECLARE_TABLE(qnn_network_kernels);

#endif /* QNN_KERNELS_LAYERS_NETWORK_H */
