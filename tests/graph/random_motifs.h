/* SPDX-License-Identifier: BSD-3-Clause */

/* A random graph is a chain of motifs of a few nodes each. Each family of operators has a file. */

#ifndef RANDOM_MOTIFS_H
#define RANDOM_MOTIFS_H

#include <math.h>

#include "graph/value.h"
#include "harness.h"

#define MAX_MOTIFS 8
#define MAX_ELEMENTS 3000

/* What float32 kernels may lose in one operator, relative to the size of its terms. */
#define KERNEL_ERROR 4e-6

/* A NULL node says that a motif does not apply. */
struct tensor {
	struct qnn_node *node;
	double size;  /* Bounds its values. */
	double error; /* Bounds how far rounding has moved them. */
};

extern struct generator {
	bool is_qdq; /* Float operators between conversions, as ONNX writes them. */
	uint32_t nb_earlier;
	struct tensor earlier[MAX_MOTIFS + 1];
} generator;

/* Adds some nodes that go on from a tensor. */
struct motif {
	struct tensor (*add)(struct tensor x);
	uint32_t weight; /* How often it is drawn. */
	bool takes_integers;
};

/* Each list ends with an empty entry. */
extern const struct motif layer_motifs[], math_motifs[], move_motifs[], loop_motifs[],
	tree_motifs[];

/* Mostly small, but also past one or two vectors of any instruction set. */
uint32_t random_length(void);

/* Covers about the given size, and so sometimes saturates. */
struct qnn_quant random_quant(enum qdev_io_type type, double size, uint32_t count, uint32_t axis);

double largest(const struct qnn_node *constant);

/* Adds the error of storing the node's result. */
struct tensor stored(struct qnn_node *node, double size, double error);

struct tensor converted(struct tensor x, enum qdev_io_type type, struct qnn_quant quant);

struct tensor through_8_bits(struct tensor x);

/* Adds an arithmetic node, in a new quantization if its operand has one. */
struct tensor compute(struct qnn_node node, double size, double error);

/* A constant of the type of x, in its quantization or in another. */
struct tensor constant_like(const struct qnn_node *x, struct qnn_shape shape, double min,
			    double max, bool is_same);

struct tensor new_input(enum qdev_io_type type, struct qnn_quant quant, struct qnn_shape shape);

/* An earlier tensor, a new input or a constant. */
struct tensor operand_like(const struct qnn_node *x, struct qnn_shape shape, bool is_same);

struct qnn_shape broadcastable(struct qnn_shape shape);

struct tensor moved(struct tensor x, struct qnn_node *node);

#endif /* RANDOM_MOTIFS_H */
